// Prices of European options, in doubles and in vectors of floats.
//: problem:
//:   global: [24]
//:   args: {spot: {shape: [24, 8], fill: random, low: 0.5, high: 2}, rate: 0.02,
//:          calls: {shape: [24, 8]}, exact: {shape: [24]}}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

float8 normal(float8 x) {
    float8 t = native_recip(1.0f + 0.2316419f * fabs(x));
    float8 tail = 0.39894228f * exp(-0.5f * x * x) * t * (0.31938153f + t * (-0.35656378f + t * 1.7814779f));
    return select(tail, 1.0f - tail, isgreater(x, (float8)0));
}

__kernel void price(__global const float *spot, double rate, __global float *calls, __global double *exact) {
    size_t i = get_global_id(0);
    float8 s = vload8(i, spot), d = (log(s) + (float)rate) / sqrt(s.s76543210);
    vstore8(s * normal(d) - pow(M_E_F, (float)-rate) * normal(d - 0.3f), i, calls);
    exact[i] = 0.5 * erfc(-log((double)s.s3) * M_SQRT1_2) * exp(-rate) + pown(rate, 2);
}
