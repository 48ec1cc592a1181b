// Conversions with saturation and each rounding.
//: problem:
//:   global: [32]
//:   args: {reals: {shape: [32, 2], fill: random, low: -400, high: 400},
//:          longs: {shape: [32, 2], fill: random, low: -1e11, high: 1e11}, out: {shape: [32, 32, 2]}}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PUT(x) *out++ = convert_long2(x);
#define ROUNDED(mode)                                                                              \
    PUT(as_int2(convert_float2##mode(l))) PUT(as_int2(convert_float2##mode(convert_double2(f) / 3)))

__kernel void convert(__global const float2 *reals, __global const long2 *longs, __global long2 *out) {
    float2 f = reals[get_global_id(0)];
    long2 l = longs[get_global_id(0)];
    out += 32 * get_global_id(0);
    ROUNDED(_rte) ROUNDED(_rtz) ROUNDED(_rtp) ROUNDED(_rtn)
    PUT(convert_int2(f)) PUT(convert_int2_rte(f)) PUT(convert_char2_sat_rte(f))
    PUT(convert_uchar2_sat(f)) PUT(convert_int2_sat(f * 1e7f)) PUT(convert_uint2_sat(f * 2e7f))
    PUT(convert_int2_sat(l / 30)) PUT(convert_uint2_sat(l / 20)) PUT(convert_ulong2_sat(l))
    PUT(convert_short2(l)) PUT(convert_ushort2(l)) PUT(convert_char2_sat(convert_uchar2(l)))
    PUT(convert_ushort2_sat(convert_char2(l))) PUT(convert_long2_sat(as_ulong2(l)))
    PUT(convert_float2(convert_uint2(l))) PUT(convert_double2(convert_short2(l)))
}
