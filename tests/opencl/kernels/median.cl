// A private array that is sorted in place, and that lives across a barrier.
//: problem:
//:   global: [12, 8]
//:   args: {image: {shape: [8, 12], fill: random, high: 256}, result: {shape: [8, 12]}}
//: mapping: {local: [4, 4]}
void insert(uchar *sorted, int count, uchar value) {
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

__kernel void median(__global const uchar *image, __global uchar *result) {
    const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    __local int brightest[4][4];
    uchar window[9] = {0};
    const float weights[3] = {0.25f, 0.5f, 2.5f};
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            if (x + dx < 0 || x + dx >= width || (uint)(y + dy) >= get_global_size(1))
                continue;
            insert(window, count++, image[(y + dy) * width + x + dx]);
        }
    brightest[y & 3][x & 3] = window[count - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    result[y * width + x] = convert_uchar_sat_rte(window[count / 2] * weights[x % 3]) ^ brightest[x & 3][y & 3];
}
