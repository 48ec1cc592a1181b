// What comparing outputs with a reference has found.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char place[128]; // "y[5, 37]"
    double expected, got, tolerance;
} Mismatch;

typedef struct {
    int64_t compared, wrong;
    double max_error; // as a share of the largest expected value
    Mismatch first;   // of those that are wrong
} CheckResults;

static inline bool check_has_failed(const CheckResults *check) {
    return check->wrong > 0;
}

static inline bool check_has_passed(const CheckResults *check) {
    return check->compared > 0 && !check->wrong;
}

static inline void check_results_add(CheckResults *sum, const CheckResults *more) {
    if (!sum->wrong)
        sum->first = more->first;
    sum->compared += more->compared;
    sum->wrong += more->wrong;
    if (more->max_error > sum->max_error)
        sum->max_error = more->max_error;
}
