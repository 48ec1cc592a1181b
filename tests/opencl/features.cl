// Kernels for test_launch.c and test_extensions.c.

__kernel void ids(__global int4 *out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    out[y * get_global_size(0) + x] = (int4)(get_global_id(0), get_global_id(1), get_group_id(0), get_local_size(3));
}

typedef struct { char small; double real; ushort2 pair; } Record;

__kernel void values(__global Record *records, Record more, long wide, __global long *out) {
    __constant char *words[] = {"north", "east"};
    records[1].real += more.real * more.small + records[0].pair.y;
    long answers[] = {wide + 1, sizeof(Record), convert_int_rtp(-(float)more.real), convert_int_rtn(-(float)more.real),
                      max((int2)(1, 9), more.small).x, min((int2)(1, 9), more.small).y, 0 * (7 / (wide & 0))};
    for (int i = 0; i < 7; i++)
        out[i] = answers[i];
    printf("%s %+05d %.1f %v2hu %#lx %c %hhd 100%%\n", words[wide & 1], more.small, more.real, more.pair, wide, 'x', 255);
}

__kernel void gather(__global const float *x, __global float *y, int stride) {
    tracepoint("gather_ENTER", get_global_id(0));
    float value = x[get_global_id(0) * stride];
    tracepoint("gather_EXIT", 0);
    y[get_global_id(0)] += 2 * value;
}

// x is [3][4][5]. The group moves its middle [2][2][3], and then each item one row of that.
__kernel void copies(__global const short *x, __global short *y) {
    __local short box[2][2][3];
    short row[3];
    int me = get_local_id(0);
    async_work_group_copy_3D3D(box, 0, x, 26, sizeof(short), 3, 2, 2, 5, 20, 3, 6, 0);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_copy_2D2D(y, 0, box, 0, sizeof(short), 3, 4, 3, 4, 0);
    wait_group_events(1, &copy);
    copy = async_work_item_copy(row, y + 4 * me, 3, 0);
    wait_item_events(1, &copy);
    row[0] += row[1] + row[2];
    async_work_item_strided_copy(y + 4 * me + 3, row, 1, 4, 0);
    async_work_item_copy_fence(CLK_GLOBAL_MEM_FENCE);
}

int count_primes(int below, __global int *last);

__kernel void calls_c(__global int *out) {
    out[0] = count_primes(30, out + 1);
}

static void square(long index, void *context) {
    (*(__global int **)context)[index] = index * index;
}

__kernel void forks(__global int *out) {
    out += 20 * get_global_id(0);
    parallel_for(20, square, &out);
}
