// A sorting network, with barriers in nested loops.
//: problem: {global: [96], args: {keys: {shape: [192], fill: random, low: -30000, high: 30000}}}
//: mapping: {local: [32]}
#define SIZE 64

void order(__local short *a, __local short *b, bool ascending) {
    if ((*a > *b) == ascending) {
        short spare = *a;
        *a = *b;
        *b = spare;
    }
}

__kernel void sort(__global short *keys) {
    __local short row[SIZE];
    const uint me = get_local_id(0);
    keys += get_group_id(0) * SIZE;
    vstore2(vload2(me, keys), me, row);
    for (uint size = 2; size <= SIZE; size <<= 1)
        for (uint stride = size / 2; stride; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint at = 2 * me - (me & (stride - 1));
            order(&row[at], &row[at + stride], !(me & size / 2));
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    ((__global short2 *)keys)[me] = ((__local short2 *)row)[me];
}
