// A little work for each of the PE's units and library functions.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__kernel void every_unit(__global const float *x, __global float *y, __global uchar8 *bytes,
                         int n) {
    __local float near[16];
    int i = get_global_id(0);
    float v = x[i];
    near[i] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += near[k & 15] * x[k * 64];
    for (int k = 0, power = i; k < n; k++, power *= n)
        y[i] = power;
    sum += exp(v) + log(v) + sin(v) + pow(v, sum) + tanh(v) + hypot(v, sum) + floor(v);
    sum += native_exp(sum) + native_log(sum) + native_sin(sum) + native_powr(sum, v);
    sum = native_sqrt(native_divide(v, sum)) + (float)(i * n * n / (n + i));
    half narrow = (half)sum;
    sum = narrow * narrow + narrow;
    uchar8 packed = bytes[i];
    packed.s3 = convert_uchar_sat(sum);
    bytes[i] = packed;
    y[i] = sum;
}
