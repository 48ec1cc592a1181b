// The kernels that the driver's tests launch.

__kernel void scale(__global int *to, __global const int *from, int factor) {
    to[get_global_id(0)] = factor * from[get_global_id(0)];
}

__kernel void spin(__global int *out, int turns) {
    int value = get_global_id(0);
    for (int i = 0; i < turns; i++)
        value = value * 3 + 1;
    out[get_global_id(0)] = value;
}

// Each group reverses its part, which DMA brings in.
__kernel void reverse(__global int *values, __local int *part) {
    int size = get_local_size(0), first = get_group_id(0) * size;
    event_t copy = async_work_group_copy(part, values + first, size, 0);
    wait_group_events(1, &copy);
    barrier(CLK_GLOBAL_MEM_FENCE);
    values[get_global_id(0)] = part[size - 1 - get_local_id(0)];
}

// It faults while a long copy to `out` is under way.
__kernel void abandon(__global int *out, __global int *small, int count) {
    __local int part[65536];
    event_t copy = async_work_group_copy(out, part, count, 0);
    small[count] = 1;
    wait_group_events(1, &copy);
}

typedef struct {
    char tag;
    double weight;
} Pair;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
inspect(__global int *out, __global const int *restrict other, __global int *same, int3 three,
        Pair pair) {
    out[0] = other == 0;
    out[1] = same == out;
    out[2] = three.x + three.z;
    out[3] = pair.tag * pair.weight;
    out[4] = get_global_offset(0);
}
