// Each math, common, geometric and relational built-in.
//: problem:
//:   global: [12]
//:   args: {in: {shape: [12, 3, 2], fill: random, low: -3, high: 3}, out: {shape: [12, 128, 2]}}
#define PUT(x) *out++ = convert_float2(x);
#define ONE(f) PUT(f(x))
#define UNIT(f) PUT(f(x / 3))
#define POSITIVE(f) PUT(f(fabs(x) + 1))
#define TWO(f) PUT(f(x, y))
#define BOTH(f, second) PUT(f) PUT(second)

__kernel void reals(__global const float2 *in, __global float2 *out) {
    in += 3 * get_global_id(0);
    out += 128 * get_global_id(0);
    float2 x = in[0], y = in[1], z = in[2], part;
    int2 n = convert_int2(z * 2), whole;
    UNIT(acos) UNIT(acospi) UNIT(asin) UNIT(asinpi) UNIT(atanh) POSITIVE(acosh)
    ONE(asinh) ONE(atan) ONE(atanpi) ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(cospi) ONE(erf) ONE(erfc)
    ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(fabs) ONE(floor) ONE(ilogb) ONE(lgamma) ONE(log) ONE(logb)
    POSITIVE(log2) POSITIVE(log10) POSITIVE(log1p) ONE(rint) ONE(round) POSITIVE(rsqrt) ONE(sin) ONE(sinh)
    ONE(sinpi) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) ONE(trunc)
    TWO(atan2) TWO(atan2pi) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(maxmag)
    TWO(minmag) TWO(pow) TWO(powr) TWO(remainder) PUT(as_int2(nextafter(x, y)) - as_int2(x))
    PUT(fma(x, y, z)) PUT(mad(x, y, z)) PUT(ldexp(x, n)) PUT(pown(x, n)) PUT(rootn(x, n | 1))
    BOTH(fract(x, &part), part) BOTH(modf(x, &part), part) BOTH(sincos(x, &part), part)
    BOTH(frexp(x, &whole), whole) BOTH(remquo(x, y, &whole), whole % 8) PUT(nan(as_uint2(n)))
    BOTH(lgamma_r(fabs(x), &whole), whole)
    ONE(native_cos) ONE(half_exp) POSITIVE(native_log2) POSITIVE(half_sqrt) TWO(native_divide) ONE(half_recip)
    PUT(clamp(x, -1.0f, 1.0f)) ONE(degrees) ONE(radians) TWO(max) TWO(min) PUT(mix(x, y, 0.25f)) TWO(step)
    PUT(smoothstep(-1.0f, 2.0f, x)) ONE(sign)
    ONE(normalize) ONE(fast_normalize) PUT((float2)(dot(x, y), length(x))) PUT((float2)(distance(x, y), fast_length(y)))
    PUT(cross((float4)(x, y), (float4)(z, x)).xz)
    TWO(isequal) TWO(isnotequal) TWO(isgreater) TWO(isgreaterequal) TWO(isless) TWO(islessequal) TWO(islessgreater)
    PUT(isordered(x, log(y))) PUT(isunordered(x, log(y))) PUT(isfinite(x / trunc(y))) PUT(isinf(x / trunc(y)))
    PUT(isnan(sqrt(x))) PUT(isnormal(trunc(x))) ONE(signbit) PUT((int2)(isless(x.x, y.x), signbit(x.y)))
}
