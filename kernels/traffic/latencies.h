// A histogram of fixed size: exact below 2048 cycles, and to 1 part in 1024 above.
#pragma once

#include <stdint.h>

enum { LATENCY_STEP_BITS = 10, LATENCY_BINS = (64 - LATENCY_STEP_BITS) << LATENCY_STEP_BITS };

typedef struct {
    int64_t count, longest;
    double sum;
    int64_t bins[LATENCY_BINS];
} Latencies;

void latencies_add(Latencies *latencies, int64_t cycles);
// The least latency that this share of them does not exceed; NaN if there are none.
double latencies_percentile(const Latencies *latencies, int percent);
