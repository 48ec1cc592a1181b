// Local and global atomics on bytes, and a float sum by compare-and-exchange.
//: problem:
//:   global: [128]
//:   args: {pixels: {shape: [512, 4], fill: random, high: 256}, bins: {shape: [32]}, total: [0],
//:          ends: [999, -999, -1, 0, 0, 5000, 5000], wide: [1, 0]}
//: mapping: {local: [16]}
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

void add_float(volatile __global float *sum, float term) {
    union { unsigned bits; float value; } old, next;
    do {
        old.value = *sum;
        next.value = old.value + term;
    } while (atomic_cmpxchg((volatile __global unsigned *)sum, old.bits, next.bits) != old.bits);
}

__kernel void histogram(__global const uchar4 *pixels, __global uint *bins, __global float *total,
                        __global int *ends, __global ulong *wide) {
    __local uint counts[32];
    for (int i = get_local_id(0); i < 32; i += get_local_size(0))
        atomic_xchg(&counts[i], 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < 512; i += get_global_size(0)) {
        uchar4 p = pixels[i];
        atom_inc(counts + (p.x >> 3));
        atomic_add(&counts[p.y / 8], 2);
        atomic_min(&ends[0], p.z - 100), atomic_max(&ends[1], p.z - 300);
        atomic_and(&ends[2], ~(1 << p.w % 20)), atomic_or(&ends[3], p.w << 8);
        atomic_xor(&ends[4], i * p.x), atomic_sub(&ends[5], p.y), atomic_dec(&ends[6]);
        atom_add(wide, (ulong)p.x << 40), atom_max(wide + 1, (ulong)p.y << 56);
    }
    add_float(total, get_global_id(0));
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 32; i += get_local_size(0))
        atomic_add(&bins[i], counts[i]);
}
