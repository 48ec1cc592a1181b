// A tree reduction through a local argument, with a grid-stride loop and a type from the options.
//: problem:
//:   global: [256]
//:   options: -D REAL=double -cl-mad-enable
//:   args: {n: 1000, x: {shape: [1000], fill: random}, partial: {local: 512}, sums: {shape: [4]}}
//: mapping: {local: [64]}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void reduce(__global const REAL *restrict x, __global REAL *sums, volatile __local REAL *partial,
                     const unsigned int n) {
    const unsigned int me = get_local_id(0);
    partial[me] = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        partial[me] += x[i];
    for (unsigned int half_size = get_local_size(0) / 2; half_size > 0; half_size >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < half_size)
            partial[me] += partial[me + half_size];
    }
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}
