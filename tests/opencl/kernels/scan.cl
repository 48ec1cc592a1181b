// A prefix sum, with barriers in a helper that is called twice, and local pointers that swap.
//: problem: {global: [48], args: {x: {shape: [48, 4], fill: random}, y: {shape: [48, 4]}}}
//: mapping: {local: [16]}
inline uint scan_group(uint value, __local uint *from, __local uint *to) {
    int me = get_local_id(0);
    from[me] = value;
    for (int reach = 1; reach < get_local_size(0); reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[me] = me >= reach ? from[me] + from[me - reach] : from[me];
        __local uint *spare = from;
        from = to;
        to = spare;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return from[me] - value;
}

kernel __attribute__((reqd_work_group_size(16, 1, 1))) void scan(global uint4 *x, global uint4 *y) {
    local uint front[16], back[16];
    uint4 v = x[get_global_id(0)];
    v.y += v.x, v.z += v.y, v.w += v.z;
    v += scan_group(v.w, front, back);
    v.s0 ^= scan_group(v.s1 & 1, back, front) << 16;
    y[get_global_id(0)] = v;
}
