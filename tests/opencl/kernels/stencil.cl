// Seven points over a range of three dimensions, with a header and a table of constants.
//: problem:
//:   global: [8, 6, 4]
//:   args: {field: {shape: [4, 6, 8], fill: random}, next: {shape: [4, 6, 8]}, size: [8, 6, 4, 1]}
//: mapping: {local: [4, 2, 2]}
#include "stencil.clh"

__kernel void stencil(const __global float *field, __global float *next, int4 size) {
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    float sum = get_work_dim() + get_group_id(2) * get_num_groups(1) + get_local_id(1) + get_global_offset(0);
    for (int i = 0; i < sizeof taps / sizeof *taps; i++)
        sum = mad(taps[i].weight, field[INDEX(clamp(at + taps[i].step, (int4)0, size - 1))], sum);
    next[INDEX(at)] = sum;
}
