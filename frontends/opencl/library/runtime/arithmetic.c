// The functions of C's library that are arithmetic on integers. They are compiled for the host, so
// that they return their structs as their callers expect, and are then timed like the kernel.
#include <stdlib.h>

div_t div(int dividend, int divisor) {
    return (div_t){.quot = dividend / divisor, .rem = dividend % divisor};
}

ldiv_t ldiv(long dividend, long divisor) {
    return (ldiv_t){.quot = dividend / divisor, .rem = dividend % divisor};
}

lldiv_t lldiv(long long dividend, long long divisor) {
    return (lldiv_t){.quot = dividend / divisor, .rem = dividend % divisor};
}

int abs(int value) {
    return value < 0 ? -value : value;
}

long labs(long value) {
    return value < 0 ? -value : value;
}

long long llabs(long long value) {
    return value < 0 ? -value : value;
}
