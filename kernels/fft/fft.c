#include "kernels/fft/fft.h"

#include <inttypes.h>

// Each level may halve its points once. By default integers do so at every level, as fixed-point
// libraries do, so that they cannot overflow. An inverse transform does that anyway.
static void settle_exponent(ts_plan *plan, int levels) {
    bool is_integer = ts_is_integer(ts_type_of(plan, "problem.type"));
    int most = ts_integer(plan, "problem.inverse") ? 0 : levels;
    int64_t exponent = ts_choose(plan, "problem.exponent", is_integer ? most : 0);
    if (exponent > most || exponent < most - levels)
        ts_refuse(plan, "problem.exponent",
                  "problem.exponent is %" PRId64 ", but this transform's must be from %d to %d",
                  exponent, most - levels, most);
    if (is_integer || exponent)
        ts_metric(plan, "exponent", (double)exponent);
}

static void validate(ts_plan *plan) {
    ts_doubt_short_rows(plan, "x", 2);
    int64_t n = ts_integer(plan, "problem.n"), below = fft_round_down(n);
    if (n != below)
        ts_refuse(plan, "problem.n",
                  "an FFT's length must be a power of two, but n is %" PRId64
                  " (the nearest are %" PRId64 " and %" PRId64 ")",
                  n, below, 2 * below);
    settle_exponent(plan, fft_bits(n));
}

static int64_t useful_operations(ts_plan *plan) {
    Fft fft = fft_of(plan);
    return 5 * fft.n * fft_bits(fft.n) * fft.batch;
}

// Four of an odd output's weights are 1, -i, -1 and i, which each take only half of their input.
static int64_t w(ts_plan *plan) {
    int64_t n = fft_of(plan).n;
    return n < 4 ? n : 2 * n - 4;
}

const ts_kernel fft_kernel = {
    .name = "fft",
    .summary = "Fast Fourier transform of each row of x",
    .problem =
        (const ts_parameter[]){
            {"n", TS_INTEGER, "Points of each transform: a power of two", .preset = "1024",
             .minimum = 1, .maximum = 1 << FFT_MAX_BITS},
            {"batch", TS_INTEGER, "Transforms", .preset = "1", .minimum = 1},
            {"inverse", TS_BOOLEAN, "The inverse transform, scaled by 1 / n", .preset = "false"},
            {"exponent", TS_INTEGER,
             "y times 2 to this power is the transform; auto is 0, or for integers the least that "
             "cannot overflow",
             .minimum = -FFT_MAX_BITS, .maximum = FFT_MAX_BITS},
            {0},
        },
    .mapping =
        (const ts_parameter[]){
            {"radix", TS_CHOICE, "Points of a butterfly", .choices = "2, 4, 8"},
            {"r", TS_INTEGER,
             "Edge of the compute array; only radix 2 can be spread over another, and loses by it",
             .follows = "radix", .style = "stream", .minimum = 1, .maximum = 64},
            {"group", TS_INTEGER,
             "Transforms that pass each stage together, and share its twiddles", .style = "stream",
             .minimum = 1},
            {"chunk", TS_INTEGER,
             "Points that a cluster works on at once; a longer transform takes several trips "
             "through DDR",
             .style = "blocked", .minimum = 2, .maximum = 1 << FFT_MAX_BITS},
            {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
             .style = "blocked", .minimum = 1, .maximum = 2},
            {0},
        },
    .inputs =
        (const ts_tensor[]){{"x", "batch..., n", TS_COMPLEX, .help = "A signal in each row"}, {0}},
    .outputs = (const ts_tensor[]){{"y", "batch..., n", TS_COMPLEX,
                                    .help = "Its transform, as numpy.fft.fft or ifft gives it"},
                                   {0}},
    .validate = validate,
    .stream = fft_plan_stream,
    .blocked = fft_plan_blocked,
    .useful_operations = useful_operations,
    .w = w,
    .check = fft_check,
    .types = TS_REAL_TYPES | TS_TYPE(TS_INT32) | TS_TYPE(TS_INT16),
    .output = TS_OUTPUT_SAME,
    .time_ignores_values = true,
};
