// The integer built-ins.

#define W JOIN(WIDE, N)
#define HIGHEST ((S)((SU)~0UL >> IS_SIGNED))
#define LOWEST ((S)~HIGHEST)

#if IS_SIGNED
BUILTIN T saturated_sum(T, T) INTRINSIC(sadd.sat);
BUILTIN T saturated_difference(T, T) INTRINSIC(ssub.sat);

BUILTIN int any(T x) {
    S bits = 0;
    LANES bits |= LANE(x);
    return bits < 0;
}

BUILTIN int all(T x) {
    return !any((T)~x);
}
#else
BUILTIN T saturated_sum(T, T) INTRINSIC(uadd.sat);
BUILTIN T saturated_difference(T, T) INTRINSIC(usub.sat);
#endif
BUILTIN T leading_zeros(T, bool) INTRINSIC(ctlz);
BUILTIN T set_bits(T) INTRINSIC(ctpop);
BUILTIN T funnel_left(T, T, T) INTRINSIC(fshl);

BUILTIN U abs_diff(T x, T y) {
    return AS(U, max(x, y)) - AS(U, min(x, y));
}

BUILTIN U abs(T x) {
    return x < (T)0 ? (U)-AS(U, x) : AS(U, x);
}

BUILTIN T add_sat(T x, T y) {
    return saturated_sum(x, y);
}

BUILTIN T sub_sat(T x, T y) {
    return saturated_difference(x, y);
}

BUILTIN T hadd(T x, T y) {
    return (x & y) + ((x ^ y) >> (T)1);
}

BUILTIN T rhadd(T x, T y) {
    return (x | y) - ((x ^ y) >> (T)1);
}

BUILTIN T clamp(T x, T low, T high) {
    return min(max(x, low), high);
}

BUILTIN T clz(T x) {
    return leading_zeros(x, false);
}

BUILTIN T popcount(T x) {
    return set_bits(x);
}

BUILTIN T rotate(T x, T count) {
    return funnel_left(x, x, count);
}

BUILTIN T mad_hi(T a, T b, T c) {
    return AS(T, (U)(AS(U, mul_hi(a, b)) + AS(U, c)));
}

#if BITS < 64
BUILTIN T mul_hi(T x, T y) {
    return TO(T, (W)(TO(W, x) * TO(W, y) >> (W)BITS));
}

BUILTIN T mad_sat(T a, T b, T c) {
    return TO(T, clamp((W)(TO(W, a) * TO(W, b) + TO(W, c)), (W)LOWEST, (W)HIGHEST));
}

BUILTIN W upsample(T high, U low) {
    return TO(W, high) << (W)BITS | TO(W, low);
}
#else
#if IS_SIGNED
#define HUGE_INTEGER _BitInt(128)
#else
#define HUGE_INTEGER unsigned _BitInt(128)
#endif

BUILTIN T mul_hi(T x, T y) {
    LANES LANE(x) = (HUGE_INTEGER)LANE(x) * LANE(y) >> 64;
    return x;
}

BUILTIN T mad_sat(T a, T b, T c) {
    LANES {
        HUGE_INTEGER sum = (HUGE_INTEGER)LANE(a) * LANE(b) + LANE(c);
        LANE(a) = sum > HIGHEST ? HIGHEST : sum < LOWEST ? LOWEST : (S)sum;
    }
    return a;
}
#undef HUGE_INTEGER
#endif

#if BITS == 32
BUILTIN T mul24(T x, T y) {
    return AS(T, AS(U, x) * AS(U, y));
}

BUILTIN T mad24(T x, T y, T z) {
    return AS(T, AS(U, x) * AS(U, y) + AS(U, z));
}
#endif

#undef W
#undef HIGHEST
#undef LOWEST
