// For test_optimiser.c, which knows the lines of the last kernel.
#ifndef ROWS
#define ROWS 16
#endif

#define COUNT(event, ...)                                                                          \
    {                                                                                              \
        int set = PAPI_NULL;                                                                       \
        long count = 0;                                                                            \
        PAPI_create_eventset(&set);                                                                \
        PAPI_add_named_event(set, event);                                                          \
        PAPI_start(set);                                                                           \
        __VA_ARGS__;                                                                               \
        PAPI_stop(set, &count);                                                                    \
        printf("%ld ", count);                                                                     \
    }

static void add_to(__global float *restrict sum, const __global float *restrict x, int n) {
    for (int i = 0; i < n; i++)
        *sum += vload2(i, x).y;
}

__kernel void accesses(const __global float *restrict x, __global float *restrict own,
                       __global float *a, __global float *b, __local float *near, int n) {
    near[0] = 0;
    COUNT("ESE", for (int i = 0; i < n; i++) own[0] += x[i])
    COUNT("ESE", for (int i = 0; i < n; i++) a[0] += b[i])
    COUNT("ESE", add_to(a + 1, b, n))
    COUNT("ESE", for (int i = 0; i < n; i++) near[0] += b[i])
    COUNT("ESE", for (int i = 0; i < n; i++) ((volatile __global float *)own)[1] += x[i])
    // A sum of converted integers, and a factor of 1, are still real operations.
    COUNT("PAPI_FP_OPS", a[2] = fma((float)(short)n + (float)(char)n, 1.0f, b[0]))
}

// Each item in turn adds to the one word, so it must be loaded again after each barrier.
__kernel void takes_turns(__global int *restrict total, __local int *restrict shared, int turns) {
    *shared = 0;
    for (int turn = 0; turn < turns; turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int seen = *shared;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == turn)
            *shared = 2 * seen + turn;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!get_local_id(0))
        *total = *shared;
}

// Each row adds all earlier ones to itself, so zeros and a weight of 1 give the powers of two.
__kernel void triangle(__global float *x, float weight, __global float *last) {
    float y[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        y[row] = x[row] + 1;
        __attribute__((opencl_unroll_hint))
        for (int column = 0; column < row; column++)
            y[row] += weight * y[column];
    }
    *last = y[ROWS - 1];
}

#define TIME(...)                                                                                  \
    {                                                                                              \
        long start = PAPI_get_real_cyc();                                                          \
        __VA_ARGS__;                                                                               \
        printf("%ld ", PAPI_get_real_cyc() - start);                                               \
    }
#define STEP(i) near[i] = near[i + 64] + 1

__kernel void hints(__local float *near, int n) {
    for (int i = 0; i < 128; i++)
        near[i] = i;
    TIME(_Pragma("nounroll") for (int i = 0; i < 8; i++) STEP(i))
    TIME(for (int i = 0; i < 8; i++) STEP(i))
    TIME(for (int i = 0; i < n; i++) STEP(i))
    TIME(_Pragma("unroll 4") for (int i = 0; i < n; i++) STEP(i))
    printf("%g %g", near[n - 1], near[n]);
}

float root_in_c(float x);
float quotient_in_c(float x);

// The user's own function, whose name means nothing.
static float fast_root(float x) {
    return sqrt(x);
}

#define TIME_EACH(function)                                                                        \
    TIME(_Pragma("unroll 2") for (int i = 0; i < n; i++) x[i] = function(x[i] + 2))

__kernel void relaxes(__global float *x, int n) {
    for (int i = 0; i < n; i++)
        x[i] += 1;
    TIME_EACH(fast_root)
    TIME_EACH(native_sqrt)
    TIME_EACH(root_in_c)
    TIME_EACH(quotient_in_c)
    printf("%.9g", x[n - 1]);
}

__kernel void overruns(__global int *x, __global int *y, __local int *near, int index) {
    int unread[4], value;
    unread[index & 7] = 1;
    if (index & 8)
        value = x[index];
    else
        value = y[index];
    x[0] = value;
    for (int i = 0; i < index; i++) {
        int term = near[i];
        x[1] += term;
    }
}
