#include "kernels/traffic/latencies.h"

#include "models/include/tilesim.h"

#include <math.h>

void latencies_add(Latencies *latencies, int64_t cycles) {
    int64_t shift = ts_larger(63 - __builtin_clzll((uint64_t)cycles | 1) - LATENCY_STEP_BITS, 0);
    latencies->bins[(shift << LATENCY_STEP_BITS) + (cycles >> shift)]++;
    latencies->count++;
    latencies->sum += (double)cycles;
    latencies->longest = ts_larger(latencies->longest, cycles);
}

double latencies_percentile(const Latencies *latencies, int percent) {
    if (!latencies->count)
        return NAN;
    int64_t bin = 0, left = ts_divide_up(latencies->count * percent, 100);
    while ((left -= latencies->bins[bin]) > 0)
        bin++;
    int64_t shift = ts_larger((bin >> LATENCY_STEP_BITS) - 1, 0);
    int64_t top_of_bin = ((bin - (shift << LATENCY_STEP_BITS) + 1) << shift) - 1;
    return (double)ts_smaller(top_of_bin, latencies->longest);
}
