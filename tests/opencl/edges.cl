// Kernels for test_specification.c.

#define CHECK(condition) if (!(condition)) printf("line %d\n", __LINE__)
#define IS(value, wanted) CHECK(as_uint(value) == as_uint(wanted))
// Within the error that the specification allows, in units in the last place.
#define NEAR(value, wanted, ulps) CHECK(abs(as_long(value) - as_long(wanted)) <= ulps)

__constant float constants[] = {INFINITY, NAN};

// `one` is an argument, so that the compiler cannot work the answers out.
__kernel void edges(float one) {
    float zero = one - 1, whole;
    int number;
    int4 numbers;
    CHECK(__EMBEDDED_PROFILE__ == 1 && cles_khr_int64 == 1);
    CHECK(isnan(constants[(int)one]));

    NEAR(rootn(1e300 * one, 3), 1e100, 16);
    NEAR(rootn(-0x1p-1071 * one, 7), -0x1p-153, 16);
    NEAR(rootn((double2)(0x1p1020 * one), (int2)(-5)).y, 0x1p-204, 16);
    CHECK(rootn((double)-zero, -3) == -INFINITY && rootn((double)INFINITY * one, 3) == INFINITY);
    CHECK(isnan(rootn(-8.0 * one, 2)) && isnan(rootn(8.0 * one, 0)));

    lgamma_r(zero, &number);
    CHECK(number == 0);
    lgamma_r((double4)(-3, -0.5, -1.5, 0.5) * one, &numbers);
    CHECK(all(numbers == (int4)(0, -1, 1, 1)));
    lgamma_r(-0x1p-149F * one, &number);
    CHECK(number == -1);

    IS(fract(-zero, &whole), -0.0F);
    IS(whole, -0.0F);
    IS(fract(-0x1p-100F * one, &whole), 0x1.fffffep-1F);
    CHECK(remquo(DBL_MAX * one, 0x1.2p1023, &number) < 0 && number == 2);
    CHECK(isnan(remquo(one, zero, &number)) && number == 0);
    IS(tanpi(one), -0.0F);
    IS(cospi(1.5F * one), 0.0F);
    printf("checked\n");
}

__kernel void copies(__global int *x, int variant) {
    __local int shared[4], rows[2][2];
    int own[1], me = get_local_id(0);
    event_t event;
    if (variant == 0) {
        shared[me] = 7;
        barrier(CLK_LOCAL_MEM_FENCE);
        async_work_group_copy(x, shared, 4, 0);
    } else if (variant == 1) {
        own[0] = 7;
        event = async_work_item_copy(x + me, own, 1, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me != 2)
            wait_item_events(1, &event);
    } else if (variant == 2) {
        own[0] = 7;
        event = async_work_item_copy(x + me, own, 1, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        wait_item_events(1, &event);
    } else {
        rows[me / 2][me % 2] = 7;
        barrier(CLK_LOCAL_MEM_FENCE);
        event = async_work_group_copy((__global void *)x, (const __local int *)rows, 2, 0);
        async_work_group_copy(x + 2, rows + 1, 2, event);
        wait_group_events(1, &event);
    }
}

typedef struct {
    enum { DOWN = -1, UP } way;
    struct { char a; const long b; } inner;
    union { float real; int bits; };
    float3 place;
    ushort grid[2][2];
} Mixed;

__kernel void layouts(__global const Mixed *restrict x) {
    printf("%d %d %ld %g %g %d %d\n", x->way, x->inner.a, x->inner.b, x->real, x->place.z,
           x->grid[1][0], x->grid[1][1]);
}
