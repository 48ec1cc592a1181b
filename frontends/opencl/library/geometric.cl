// The geometric built-ins: a part of real.cl.

#if WIDTH <= 4
BUILTIN S dot(T p, T q) {
    S sum;
    LANES sum = i ? sum + LANE(p) * LANE(q) : LANE(p) * LANE(q);
    return sum;
}

#if BITS == 16
// The squares of halves neither overflow nor vanish as floats.
DEFINE(S, length, (T p), sqrt(dot(TO(FLOATS, p), TO(FLOATS, p))))
DEFINE(T, normalize, (T p), TO(T, normalize(TO(FLOATS, p))))
#else
// A power of two by which the squares neither overflow nor vanish.
static BUILTIN S safe_scale(T p) {
    S square = dot(p, p), large = BITS == 32 ? 0x1p90 : 0x1p600;
    return isinf(square) ? 1 / large : square < 1 / large ? large : 1;
}

BUILTIN S length(T p) {
    S scale = safe_scale(p);
    return scale == 1 ? sqrt(dot(p, p)) : sqrt(dot(p * scale, p * scale)) / scale;
}

BUILTIN T normalize(T p) {
    S scale = safe_scale(p);
    if (scale != 1)
        p = isinf(dot(p * scale, p * scale)) ? copysign(isinf(p) ? (T)1 : (T)0, p) : p * scale;
    return dot(p, p) == 0 ? p : p * rsqrt(dot(p, p));
}
#endif

DEFINE(S, distance, (T p, T q), length(p - q))

#if BITS == 32
DEFINE(S, fast_length, (T p), sqrt(dot(p, p)))
DEFINE(S, fast_distance, (T p, T q), fast_length(p - q))
DEFINE(T, fast_normalize, (T p), dot(p, p) == 0 ? p : p * rsqrt(dot(p, p)))
#endif
#endif

#if WIDTH == 3
DEFINE(T, cross, (T p, T q), p.yzx * q.zxy - p.zxy * q.yzx)
#elif WIDTH == 4
DEFINE(T, cross, (T p, T q), (T)(cross(p.xyz, q.xyz), 0))
#endif
