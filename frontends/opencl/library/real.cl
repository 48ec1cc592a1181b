// The math, common and relational built-ins of half, float and double.

#define DEFINE(result, name, parameters, ...)                                                      \
    BUILTIN result name parameters {                                                               \
        return __VA_ARGS__;                                                                        \
    }
#define BY_LANE(result, name, parameters, ...)                                                     \
    BUILTIN result name parameters {                                                               \
        result lanes;                                                                              \
        LANES LANE(lanes) = __VA_ARGS__;                                                           \
        return lanes;                                                                              \
    }
#define INSTRUCTION(name, intrinsic, parameters, ...)                                              \
    BUILTIN T llvm_##intrinsic parameters INTRINSIC(intrinsic);                                    \
    DEFINE(T, name, parameters, llvm_##intrinsic(__VA_ARGS__))
#define LEAST_NORMAL (S)(BITS == 16 ? HALF_MIN : BITS == 32 ? FLT_MIN : DBL_MIN)
#define FROM_HOST_1(name) BY_LANE(T, name, (T x), host_##name(LANE(x)))
#define FROM_HOST_2(name) BY_LANE(T, name, (T x, T y), host_##name(LANE(x), LANE(y)))
#define WITH_INT(name, host)                                                                       \
    BY_LANE(T, name, (T x, INT n), host(LANE(x), LANE(n)))

INSTRUCTION(ceil, ceil, (T x), x)
INSTRUCTION(fabs, fabs, (T x), x)
INSTRUCTION(floor, floor, (T x), x)
INSTRUCTION(rint, rint, (T x), x)
INSTRUCTION(round, round, (T x), x)
INSTRUCTION(sqrt, sqrt, (T x), x)
INSTRUCTION(trunc, trunc, (T x), x)
INSTRUCTION(copysign, copysign, (T x, T y), x, y)
INSTRUCTION(fmax, maxnum, (T x, T y), x, y)
INSTRUCTION(fmin, minnum, (T x, T y), x, y)
INSTRUCTION(fma, fma, (T a, T b, T c), a, b, c)

EACH_HOST_1(FROM_HOST_1)
EACH_HOST_2(FROM_HOST_2)
FROM_HOST_1(sinpi)
FROM_HOST_1(cospi)
FROM_HOST_1(tanpi)
FROM_HOST_2(powr)
WITH_INT(ldexp, host_ldexp)
WITH_INT(pown, host_pow)
#if BITS < 64
WITH_INT(rootn, host_rootn)
#else
WITH_INT(rootn, corrected_rootn)
#endif
BY_LANE(T, acospi, (T x), host_acos(LANE(x)) / M_PI)
BY_LANE(T, asinpi, (T x), host_asin(LANE(x)) / M_PI)
BY_LANE(T, atanpi, (T x), host_atan(LANE(x)) / M_PI)
BY_LANE(T, atan2pi, (T y, T x), host_atan2(LANE(y), LANE(x)) / M_PI)
BY_LANE(INT, ilogb, (T x), isnan(LANE(x)) ? FP_ILOGBNAN : host_ilogb(LANE(x)))

// A second rounding would take a half past the error that it is allowed.
#if BITS == 16
#define FLOATS JOIN(float, N)
DEFINE(T, rsqrt, (T x), TO(T, rsqrt(TO(FLOATS, x))))
#else
DEFINE(T, rsqrt, (T x), 1 / sqrt(x))
#endif
DEFINE(T, mad, (T a, T b, T c), a * b + c)
DEFINE(T, fdim, (T x, T y), x <= y ? (T)0 : x - y)
DEFINE(T, maxmag, (T x, T y), fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
DEFINE(T, minmag, (T x, T y), fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))
DEFINE(T, nan, (U code), AS(T, (U)(code | AS(U, (T)NAN))))

BUILTIN T nextafter(T x, T y) {
    T next = AS(T, (I)(AS(I, x) + ((x < y) == (x > 0) ? (I)1 : (I)-1)));
    return isunordered(x, y) ? x + y : x == y ? y : x == 0 ? copysign(AS(T, (I)1), y) : next;
}

// Those with a second result.
#define WITH_POINTER(space)                                                                        \
    BUILTIN T fract(T x, space T *whole) {                                                         \
        *whole = floor(x);                                                                         \
        T part = fmin(x - floor(x), AS(T, (I)(AS(I, (T)1) - (I)1)));                               \
        return isnan(x) || x == 0 ? x : isinf(x) ? copysign((T)0, x) : part;                       \
    }                                                                                              \
    BUILTIN T modf(T x, space T *whole) {                                                          \
        *whole = trunc(x);                                                                         \
        return copysign(isinf(x) ? (T)0 : x - trunc(x), x);                                        \
    }                                                                                              \
    BUILTIN T sincos(T x, space T *cosine) {                                                       \
        *cosine = cos(x);                                                                          \
        return sin(x);                                                                             \
    }                                                                                              \
    BUILTIN T frexp(T x, space INT *exponent) {                                                    \
        INT power;                                                                                 \
        LANES LANE(power) = LANE(x) != 0 && isfinite(LANE(x)) ? ilogb(LANE(x)) + 1 : 0;            \
        *exponent = power;                                                                         \
        return ldexp(x, -power);                                                                   \
    }                                                                                              \
    BUILTIN T lgamma_r(T x, space INT *sign) {                                                     \
        TRUTH is_pole = x <= 0 && x == floor(x);                                                   \
        TRUTH is_negative = x < 0 && floor(floor(x) / 2) * 2 != floor(x);                          \
        *sign = TO(INT, is_pole ? (I)0 : is_negative ? (I)-1 : (I)1);                              \
        return lgamma(x);                                                                          \
    }                                                                                              \
    BUILTIN T remquo(T x, T y, space INT *quotient) {                                              \
        INT bits;                                                                                  \
        LANES LANE(bits) = quotient_bits(LANE(x), LANE(y));                                        \
        *quotient = bits;                                                                          \
        return remainder(x, y);                                                                    \
    }
EACH_WRITABLE_SPACE(WITH_POINTER)

DEFINE(T, clamp, (T x, T low, T high), fmin(fmax(x, low), high))
DEFINE(T, degrees, (T x), x * (S)(180 / M_PI))
DEFINE(T, radians, (T x), x * (S)(M_PI / 180))
DEFINE(T, mix, (T x, T y, T a), x + (y - x) * a)
DEFINE(T, step, (T edge, T x), x < edge ? (T)0 : (T)1)
DEFINE(T, sign, (T x), x > 0 ? (T)1 : x < 0 ? (T)-1 : x == 0 ? x : (T)0)

BUILTIN T smoothstep(T low, T high, T x) {
    T t = clamp((x - low) / (high - low), (T)0, (T)1);
    return t * t * (3 - 2 * t);
}

#if WIDTH > 1
DEFINE(T, fmax, (T x, S y), fmax(x, (T)y))
DEFINE(T, fmin, (T x, S y), fmin(x, (T)y))
DEFINE(T, ldexp, (T x, int n), ldexp(x, (INT)n))
DEFINE(T, mix, (T x, T y, S a), mix(x, y, (T)a))
DEFINE(T, step, (S edge, T x), step((T)edge, x))
DEFINE(T, smoothstep, (S low, S high, T x), smoothstep((T)low, (T)high, x))
#endif

DEFINE(TRUTH, isequal, (T x, T y), x == y)
DEFINE(TRUTH, isnotequal, (T x, T y), x != y)
DEFINE(TRUTH, isgreater, (T x, T y), x > y)
DEFINE(TRUTH, isgreaterequal, (T x, T y), x >= y)
DEFINE(TRUTH, isless, (T x, T y), x < y)
DEFINE(TRUTH, islessequal, (T x, T y), x <= y)
DEFINE(TRUTH, islessgreater, (T x, T y), (x < y) | (x > y))
DEFINE(TRUTH, isordered, (T x, T y), (x == x) & (y == y))
DEFINE(TRUTH, isunordered, (T x, T y), (x != x) | (y != y))
DEFINE(TRUTH, isfinite, (T x), fabs(x) < (S)INFINITY)
DEFINE(TRUTH, isinf, (T x), fabs(x) == (S)INFINITY)
DEFINE(TRUTH, isnan, (T x), x != x)
DEFINE(TRUTH, isnormal, (T x), isfinite(x) & (fabs(x) >= LEAST_NORMAL))
DEFINE(TRUTH, signbit, (T x), AS(I, x) < (I)0)

// The quick forms are as exact as the others.
#if BITS == 32
#define QUICK(name, parameters, ...)                                                               \
    DEFINE(T, half_##name, parameters, __VA_ARGS__)                                                \
    DEFINE(T, native_##name, parameters, __VA_ARGS__)
#define QUICK_1(name) QUICK(name, (T x), name(x))
QUICK_1(cos) QUICK_1(exp) QUICK_1(exp2) QUICK_1(exp10) QUICK_1(log) QUICK_1(log2) QUICK_1(log10)
QUICK_1(rsqrt) QUICK_1(sin) QUICK_1(sqrt) QUICK_1(tan)
QUICK(divide, (T x, T y), x / y)
QUICK(powr, (T x, T y), powr(x, y))
QUICK(recip, (T x), 1 / x)
#endif

#include "geometric.cl"
#if BITS > 16
#include "half.cl"
#endif
