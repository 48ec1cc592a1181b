// Kernels for test_halves.c.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CHECK(condition) if (!(condition)) printf("line %d\n", __LINE__)

typedef struct {
    char tag;
    half weight;
    half3 place;
} Mixed;

__constant half table[] = {0.25h, -HALF_MAX, HALF_EPSILON};

// x counts from 0, one is 1, and pair is (3, 4).
__kernel void uses(half one, half2 pair, Mixed mixed, __global half *x) {
    __local half4 shared[2];
    int me = get_local_id(0);
    half kept = one / 3 + me;
    event_t event = async_work_group_copy(shared, (__global half4 *)x, 2, 0);
    wait_group_events(1, &event);
    CHECK(as_ushort(kept) == (me ? 0x3d55 : 0x3555));
    half8 eight = (half8)(shared[0], shared[1]);
    CHECK(all(shuffle(eight, (ushort2)(7, 9)) == (half2)(7, 1)));
    CHECK(all(shuffle2(pair, eight.s67, (ushort4)(3, 0, 2, 1)) == (half4)(7, 3, 6, 4)));
    CHECK(all(vload3(1, x) == (half3)(3, 4, 5)));
    CHECK(table[(int)one] == -65504 && vloada_half(2, table) == 0x1p-10F);

    CHECK(dot(pair, pair) == 25 && distance(pair, -pair) == 10);
    CHECK(length(pair * 4096) == 20480 && length(pair * 0x1p-24h) == 0x5p-24h);
    CHECK(all(normalize(pair * 4096) == (half2)(0.6h, 0.8h)));
    CHECK(all(cross(eight.s123, eight.s456) == (half3)(-3, 6, -3)));
    CHECK(mix(pair.x, pair.y, 0.25h) == 3.25h && smoothstep(0.0h, 2.0h, one) == 0.5h);
    int quotient;
    CHECK(remquo(7 * one, 2.0h, &quotient) == -1 && quotient == 4 && ilogb(one / 4096) == -12);

    // Each sum is rounded, so the ones are lost once it is 2048.
    half sum = 2040;
    for (int i = 0; i < 20 * one; i++)
        switch (i) {
        case 1:
        case 5:
            break;
        default:
            sum += one;
        }
    CHECK(sum == 2048);
    // Moves and changes of sign keep even a signalling NaN.
    half2 signalling = as_half2((ushort2)(0x7c00) + convert_ushort2(pair));
    CHECK(all(as_ushort2(me ? -signalling.yx : fabs(signalling)) ==
              (me ? (ushort2)(0xfc04, 0xfc03) : (ushort2)(0x7c03, 0x7c04))));
    if (me)
        printf("%d %g %.5f %v2hg %v3hg\n", mixed.tag, mixed.weight, one / 10, pair, mixed.place);
}

__kernel void largest(__global const half *x, int n, __global half *y) {
    for (int i = 0; i < n; i++)
        *y = fmax(*y, x[i]);
}

#define TIME(type, step)                                                                           \
    {                                                                                              \
        type a = *(__global type *)x, b = a + a;                                                   \
        long start = PAPI_get_real_cyc();                                                          \
        _Pragma("nounroll") for (int i = 0; i < n; i++) step;                                      \
        printf("%ld ", (PAPI_get_real_cyc() - start) / n);                                         \
        *(__global type *)x = a;                                                                   \
    }

// Prints the cycles of one step of each loop.
__kernel void times(__global half16 *x, int n) {
    TIME(float, a = fma(a, b, b))
    TIME(half, a = fma(a, b, b))
    TIME(half4, a += b)
    TIME(half16, a += b)
    TIME(half16, a = fma(a, b, b))
    TIME(half, a = convert_half_rtz(a * 3.0f))
    TIME(float, a = convert_float_rtp(as_int(a)))
    TIME(half, a = exp(a))
    TIME(half2, a = sqrt(a))
}
