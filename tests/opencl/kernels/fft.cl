// Stockham transforms of 32 points in local memory, brought and returned by asynchronous copies.
//: problem: {global: [48], args: {x: {shape: [3, 32, 2], fill: random}, y: {shape: [32, 3, 2]}}}
//: mapping: {local: [16]}
typedef float2 complex_t;
#define TIMES(a, b) (complex_t)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x)

__kernel void fft(__global const complex_t *x, __global complex_t *y) {
    __local complex_t rows[2][32];
    int me = get_local_id(0), now = 0;
    event_t copy = async_work_group_copy(rows[0], x + 32 * get_group_id(0), 20, 0);
    copy = async_work_group_copy(rows[0] + 20, x + 32 * get_group_id(0) + 20, 12, copy);
    wait_group_events(1, &copy);
    for (int span = 1; span < 32; span *= 2, now ^= 1) {
        int k = me % span;
        float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
        complex_t a = rows[now][me], b = TIMES(rows[now][me + 16], (complex_t)(cosine, sine));
        rows[!now][2 * me - k] = a + b;
        rows[!now][2 * me - k + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    copy = async_work_group_strided_copy(y + get_group_id(0), rows[now], 32, get_num_groups(0), (event_t)0);
    wait_group_events(1, &copy);
}
