// The C functions that dialect.cl and optimiser.cl call.
#include <math.h>
#include <papi.h>
#include <stdlib.h>

typedef float Float8 __attribute__((vector_size(32)));
typedef float Float2 __attribute__((vector_size(8)));
typedef short Short4 __attribute__((vector_size(8)));

long divide_in_c(int dividend, int divisor) {
    div_t narrow = div(dividend, divisor);
    ldiv_t wide = ldiv(labs(dividend), abs(divisor));
    return narrow.quot * 1000L + narrow.rem * 100 + wide.quot * 10 + wide.rem;
}

Float8 round_in_c(Float8 values, Short4 shifts, Float2 scales) {
    Float8 limit = {100, 100, 100, 100, 100, 100, 100, 100};
    values = __builtin_kvx_fminwo(values, limit);
    values = __builtin_kvx_floatwo(__builtin_kvx_fixedwo(values, 0, ".rn"), 0, ".rn");
    return values * scales[1] + (float)shifts[3];
}

long loads_counted_in_c(const volatile int *x) {
    int set = PAPI_NULL;
    long long loads = 0;
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    PAPI_add_named_event(set, "ELE");
    int running = set;
    PAPI_start(running);
    for (int i = 0; i < 10; i++)
        (void)x[0];
    PAPI_stop(running, &loads);
    return loads;
}

float root_in_c(float x) {
    return sqrtf(x);
}

float quotient_in_c(float x) {
    return NUMERATOR / x;
}
