// What the templates do one element at a time. Mathematics is the host's, in double precision.

#define HOST_1(name) PURE double host_##name(double) __asm__(#name);
#define HOST_2(name) PURE double host_##name(double, double) __asm__(#name);
#define EACH_HOST_1(X)                                                                             \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(erf) X(erfc)       \
    X(exp) X(exp2) X(exp10) X(expm1) X(lgamma) X(log) X(log2) X(log10) X(log1p) X(logb) X(sin)     \
    X(sinh) X(tan) X(tanh) X(tgamma)
#define EACH_HOST_2(X) X(atan2) X(fmod) X(hypot) X(pow) X(remainder)
EACH_HOST_1(HOST_1)
EACH_HOST_2(HOST_2)
PURE double host_ldexp(double, int) __asm__("ldexp");
PURE int host_ilogb(double) __asm__("ilogb");

// The argument is reduced first, which is exact, so whole numbers give exact zeros.
static double host_sinpi(double x) {
    double turn = x - 2 * rint(x / 2);
    turn = fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn;
    return turn == 0 ? copysign(0.0, x) : host_sin(M_PI * turn);
}

static double host_cospi(double x) {
    double turn = fabs(x - 2 * rint(x / 2));
    return turn < 0.25 ? host_cos(M_PI * turn) : host_sin(M_PI * (0.5 - turn));
}

static double host_tanpi(double x) {
    return host_sinpi(x) / host_cospi(x);
}

static double host_powr(double x, double y) {
    bool is_undefined = x < 0 || x != x || y != y || ((x == 0 || isinf(x)) && y == 0) ||
                        (x == 1 && isinf(y));
    return is_undefined ? NAN : host_pow(fabs(x), y);
}

static double host_rootn(double x, int n) {
    double root = host_pow(fabs(x), 1.0 / n);
    return n == 0 || (x < 0 && n % 2 == 0) ? NAN : n % 2 ? copysign(root, x) : root;
}

// 1.0 / n is rounded, and pow multiplies that error by log(x), which a double would show.
static double corrected_rootn(double x, int n) {
    double root = host_rootn(x, n);
    double lost = fma(-1.0 / n, (double)n, 1.0) / n;
    return isfinite(root) && root != 0 ? fma(root, lost * M_LN2 * host_logb(x), root) : root;
}

// The low seven bits of the quotient that goes with remainder(x, y), and its sign.
static int quotient_bits(double x, double y) {
    double part = host_fmod(x, 128 * y);
    int quotient = convert_int_rte(part / y - host_remainder(x, y) / y);
    return quotient % 128;
}
