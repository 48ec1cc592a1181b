// The atomics that a PE has no instruction for: those on reals, and those on more than 8 bytes.
#include "frontends/opencl/library/runtime/runtime.h"

#include <math.h>
#include <string.h>

#define REAL_ATOMIC(name, real, integer, result)                                                   \
    real tilesim_atomic_##name##_##real(real *place, real value) {                                 \
        union {                                                                                    \
            integer bits;                                                                          \
            real number;                                                                           \
        } seen = {*(volatile integer *)place}, wanted;                                             \
        for (;;) {                                                                                 \
            real old = seen.number;                                                                \
            integer expected = seen.bits;                                                          \
            wanted.number = (real)(result);                                                        \
            seen.bits = (integer)device_atomic(ATOMIC_COMPARE_EXCHANGE, (uintptr_t)place,          \
                                               sizeof *place, wanted.bits, expected);              \
            if (seen.bits == expected)                                                             \
                return old;                                                                        \
        }                                                                                          \
    }
#define REAL_ATOMICS(real, integer, F)                                                             \
    REAL_ATOMIC(add, real, integer, old + value)                                                   \
    REAL_ATOMIC(subtract, real, integer, old - value)                                              \
    REAL_ATOMIC(max, real, integer, fmax##F(old, value))                                           \
    REAL_ATOMIC(min, real, integer, fmin##F(old, value))
REAL_ATOMICS(float, uint32_t, f)
REAL_ATOMICS(double, uint64_t, )

static Lock wide_atomics_lock;

void wide_load(size_t bytes, void *place, void *value, int order) __asm__("__atomic_load");
void wide_store(size_t bytes, void *place, void *value, int order) __asm__("__atomic_store");
void wide_exchange(size_t bytes, void *place, void *value, void *old,
                   int order) __asm__("__atomic_exchange");
bool wide_compare_exchange(size_t bytes, void *place, void *expected, void *value, int order,
                           int failure_order) __asm__("__atomic_compare_exchange");

NOT_INLINED void wide_exchange(size_t bytes, void *place, void *value, void *old, int order) {
    lock_take(&wide_atomics_lock, WAIT_LOCK);
    if (old)
        memcpy(old, place, bytes);
    if (value)
        memcpy(place, value, bytes);
    lock_release(&wide_atomics_lock);
}

void wide_load(size_t bytes, void *place, void *value, int order) {
    wide_exchange(bytes, place, NULL, value, order);
}

void wide_store(size_t bytes, void *place, void *value, int order) {
    wide_exchange(bytes, place, value, NULL, order);
}

NOT_INLINED bool wide_compare_exchange(size_t bytes, void *place, void *expected, void *value,
                                       int order, int failure_order) {
    lock_take(&wide_atomics_lock, WAIT_LOCK);
    bool is_expected = memcmp(place, expected, bytes) == 0;
    memcpy(is_expected ? place : expected, is_expected ? value : place, bytes);
    lock_release(&wide_atomics_lock);
    return is_expected;
}
