// A seeded generator (SplitMix64) that gives the same numbers on every host.
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

// Uniform in [0, 1).
static inline double random_uniform(uint64_t *state) {
    return (double)(int64_t)(random_next(state) >> 11) * 0x1p-53;
}
