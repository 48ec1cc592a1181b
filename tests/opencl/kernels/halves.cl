// Loads and stores of 16-bit floats and of vectors of three, and shuffles.
//: problem:
//:   global: [16]
//:   args: {x: {shape: [16, 4], fill: random, low: -70000, high: 70000}, bits: {shape: [16, 16]},
//:          y: {shape: [16, 12]}, mask: {shape: [16, 4], fill: random}}
__kernel void halves(__global const float4 *x, __global ushort *bits, __global float *y, __global const uint4 *mask) {
    size_t i = get_global_id(0);
    __global half *own = (__global half *)(bits + 16 * i);
    float4 v = x[i];
    vstore_half4(v, 0, own);
    vstore_half4_rtz(v * 1e-9f, 1, own);
    vstore_half2_rtp(v.lo, 4, own);
    vstore_half_rtn(v.z, 10, own);
    vstorea_half3(v.wzy / 64, 3, own);
    vstore4(vload_half4(1, own) * 1e9f, 3 * i, y);
    vstore3(vloada_half3(3, own) + vload3(1, (__global const float *)x), 0, y + 12 * i + 4);
    y[12 * i + 7] = vload_half(10, own) + vec_step(v);
    vstore4(shuffle2(v, shuffle(v.hi, mask[i].wzyx), mask[i]), 3 * i + 2, y);
}
