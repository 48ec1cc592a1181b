// For test_dialect.c. Each kernel compares what it gets with values worked out by hand, and prints
// the line of any that differs. Its one output is the number of comparisons that held.
#define EXPECT(condition)                                                                          \
    if (condition)                                                                                 \
        ++*held;                                                                                   \
    else                                                                                           \
        printf("line %d\n", __LINE__)
#define EXPECT_ALL(a, ...) EXPECT(all((a) == (__VA_ARGS__)))

static int twice(int x) {
    return 2 * x;
}
static int doubled(int x) __attribute__((alias("twice")));

__attribute__((mppa_native)) long divide_in_c(int dividend, int divisor);
float8 round_in_c(float8 values, short4 shifts, float2 scales);
long loads_counted_in_c(__global int *x);

// x counts from 0. As an image it is 5 wide, and as a volume 5 x 4 x 3.
__kernel void copies(__global int *x, __global int *back, __global int *held) {
    __local int tile[12], cube[8], rows[6], slab[4];
    int own[4];
    event_t event = async_work_group_copy_block_2D2D(tile, x, 1, (int2)(2, 2), (int4)(1, 1, 4, 3),
                                                     (int4)(2, 3, 5, 12), 0);
    async_work_group_copy_block_3D3D(cube, x, 1, (int3)(2, 2, 2), (int8)(0, 0, 0, 2, 2, 2, 0, 0),
                                     (int8)(3, 1, 1, 5, 4, 3, 0, 0), event);
    async_work_group_copy_2D2D(rows, x + 1, 2, 2, 3, 1, event);
    async_work_group_copy_3D3D(slab, x, 1, 2, 4, 0, 2, 10, 0, event);
    wait_group_events(1, &event);
    EXPECT(tile[5] == 17 && tile[6] == 18 && tile[9] == 22 && tile[10] == 23);
    EXPECT_ALL(vload8(0, cube), (int8)(28, 29, 33, 34, 48, 49, 53, 54));
    EXPECT(rows[0] == 1 && rows[1] == 2 && rows[3] == 6 && rows[4] == 7);
    EXPECT_ALL(vload4(0, slab), (int4)(0, 5, 20, 25));

    // Pixels of two numbers, from the second plane of a volume of 5 x 2 x 3 of them.
    event = async_work_item_copy_block_3D2D(own, x, 2, (int2)(1, 2), (int4)(0, 0, 1, 2),
                                            (int8)(1, 0, 1, 5, 2, 3, 0, 0), 0);
    wait_item_events(1, &event);
    EXPECT_ALL(vload4(0, own), (int4)(22, 23, 32, 33));

    // The local point comes first on the way out too.
    event = async_work_group_copy_block_2D2D(back, tile, 1, (int2)(1, 2), (int4)(2, 1, 4, 3),
                                             (int4)(1, 0, 2, 2), 0);
    wait_group_events(1, &event);
    EXPECT_ALL(vload4(0, back), (int4)(0, 18, 0, 23));
}

// `one` keeps the compiler from working the results out.
__kernel void builtins(int one, __global int *held) {
    float4 x = (float4)(1.5f, -2.5f, 3, 0.25f) * one, y = (float4)(2, 4, -1, 16) * one;
    int4 n = (int4)(INT_MAX, -7, 16777217, 6) * one, m = (int4)(1, 4, -1, 3) * one;
    short4 h = convert_short4((int4)(300, -200, 5, -1) * one);
    EXPECT_ALL(__builtin_kvx_fminwq(x, y), (float4)(1.5f, -2.5f, -1, 0.25f));
    EXPECT_ALL(__builtin_kvx_fsbfwq(x, y, ".rn.s"), (float4)(0.5f, 6.5f, -4, 15.75f));
    EXPECT_ALL(__builtin_kvx_ffmswq(x, y, y, ""), (float4)(-1, 14, 2, 12));
    EXPECT(__builtin_kvx_frsrw(y.w, ".rn") == 0.25f && __builtin_kvx_frecw(y.y) == 0.25f);
    EXPECT(__builtin_kvx_ffmad(x.x, 2, 1, 0) == 4 && __builtin_kvx_fwidenwd(x.w) == 0.25);
    // (1.5 - 2.5i)(2 + 4i), and the same with the first conjugated.
    EXPECT_ALL(__builtin_kvx_fmulwc(x.xy, y.xy, ""), (float2)(13, 1));
    EXPECT_ALL(__builtin_kvx_ffmawc(x.xy, y.xy, y.zw, ".c.rn"), (float2)(-8, 27));
    EXPECT_ALL(__builtin_kvx_fixedwq(x, 0, ".rn"), (int4)(2, -2, 3, 0));
    EXPECT_ALL(__builtin_kvx_fixedwq(x, 0, ".rd"), (int4)(1, -3, 3, 0));
    EXPECT_ALL(__builtin_kvx_fixedwq(x, 2, ".rz"), (int4)(6, -10, 12, 1));
    EXPECT_ALL(__builtin_kvx_floatwq(n, 1, ".ru"), (float4)(0x1p30f, -3.5f, 8388609, 3));
    EXPECT(__builtin_kvx_fixedw(2.5f, 0, ".ru") == 3);
    EXPECT_ALL(__builtin_kvx_addwq(n, m, ".s"), (int4)(INT_MAX, -3, 16777216, 9));
    EXPECT_ALL(__builtin_kvx_abdwq(n, m, ""), (int4)(INT_MAX - 1, 11, 16777218, 3));
    EXPECT_ALL(__builtin_kvx_avgwq(n, m, ".r"), (int4)(1 << 30, -1, 8388608, 5));
    EXPECT_ALL(__builtin_kvx_selectwq(n, m, n, ".ltz"), (int4)(1, -7, -1, 3));
    EXPECT(__builtin_kvx_selectw(1, 2, (long)one << 32, ".wnez") == 2);
    EXPECT_ALL(__builtin_kvx_shrwqs(m, one, ".a"), (int4)(0, 2, -1, 1));
    EXPECT_ALL(__builtin_kvx_shlhqs(h, 7 * one, ".s"), (short4)(32767, -25600, 640, -128));
    EXPECT_ALL(as_uchar4(__builtin_kvx_narrowhbq(h, ".us")), (uchar4)(255, 0, 5, 0));
    EXPECT_ALL(__builtin_kvx_widenhwq(h, ".z"), (int4)(300, 65336, 5, 65535));
    EXPECT_ALL(__builtin_kvx_maddxhwq(h, h, m, ""), (int4)(90001, 40004, 24, 4));
    EXPECT(__builtin_kvx_sbmm8(0x44332211L * one, 0x0008000400020001) == 0x0044003300220011);
    EXPECT(__builtin_kvx_bitcntw(40 * one, ".tz") == 3 && __builtin_kvx_clzw(one) == 31);
    EXPECT(doubled(21 * one) == 42);
}

__kernel void calls_c(__global int *x, __global int *held) {
    EXPECT(divide_in_c(-17 - x[0], 5) == -3 * 1000 - 2 * 100 + 3 * 10 + 2);
    float8 values = (float8)(0.5f, 1.5f, 2.5f, -1, 9, 8, 7, 300) + x[0];
    EXPECT_ALL(round_in_c(values, (short4)(0, 0, 0, 1), (float2)(0, 2)),
               (float8)(1, 5, 5, -1, 19, 17, 15, 201));
    EXPECT(loads_counted_in_c(x) == 10);
}

// x is 64 words, which are four of the cache's lines.
__kernel void counts(__global int *x, int count, __global int *held) {
    int set = PAPI_NULL, sum = 0;
    long values[5] = {0}, start = PAPI_get_real_cyc();
    int made = PAPI_create_eventset(&set), empty = PAPI_start(set);
    int unknown = PAPI_add_named_event(set, "NONE");
    PAPI_add_named_event(set, "DCLHE");
    PAPI_add_named_event(set, "DCLME");
    PAPI_add_named_event(set, "DARSC");
    PAPI_add_event(set, PAPI_TOT_CYC);
    int unsimulated = PAPI_add_named_event(set, "ICME");
    PAPI_start(set);
    for (int i = 0; i < count; i++)
        sum += x[i];
    int again = PAPI_start(set);
    PAPI_stop(set, values);
    long cycles = PAPI_get_real_cyc(), microseconds = PAPI_get_real_usec();
    EXPECT(sum == 63 * 32 && made == PAPI_OK && empty == PAPI_EINVAL && again == PAPI_EISRUN);
    EXPECT(unknown == PAPI_ENOEVNT && unsimulated == PAPI_OK && values[4] == 0);
    EXPECT(values[0] == 60 && values[1] == 4);
    EXPECT(values[2] > 0 && values[3] >= values[2] + count && values[3] <= cycles - start);
    // The clock is 1 MHz.
    EXPECT(microseconds >= cycles && microseconds < cycles + 100);
    EXPECT(PAPI_stop(set, values) == PAPI_ENOTRUN && PAPI_destroy_eventset(&set) == PAPI_EINVAL);
    EXPECT(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
    EXPECT(set == PAPI_NULL && PAPI_start(set) == PAPI_ENOEVST);
}
