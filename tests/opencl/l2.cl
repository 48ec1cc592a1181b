// The kernel of test_l2.c. `room` only takes up local memory.
__kernel void gather(__global const float *x, __global float *y, int stride, __local float *room) {
    y[get_global_id(0)] = x[get_global_id(0) * stride] + (stride < 0 ? room[0] : 0);
}
