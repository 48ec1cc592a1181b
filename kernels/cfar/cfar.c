#include "kernels/cfar/cfar.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void validate(ts_plan *plan) {
    ts_doubt_short_rows(plan, "x", 2);
    int64_t n = ts_integer(plan, "problem.n"), window = ts_integer(plan, "problem.window");
    int64_t guard = ts_integer(plan, "problem.guard"), span = 2 * (window + guard) + 1;
    if (n < span)
        ts_refuse(plan, "problem.n",
                  "a row of %" PRId64 " gates is shorter than its window, which spans %" PRId64
                  ": the gate itself, and guard %" PRId64 " and window %" PRId64 " on each side",
                  n, span, guard, window);
}

// Noise whose power is exponential with mean 1, and in each row one target 20 dB above it. Integers
// are scaled so that the target is at half their range.
static void generate(ts_plan *plan, float *words, int64_t count) {
    enum { TARGET_AMPLITUDE = 10 };
    Cfar cfar = cfar_of(plan);
    double gain = ts_is_integer(cfar.type) ? ts_largest(cfar.type) / 2 / TARGET_AMPLITUDE : 1;
    for (int64_t cell = 0, target = 0; cell * cfar.parts < count; cell++) {
        if (cell % cfar.n == 0)
            target = cell + (int64_t)(ts_random(plan) * (double)cfar.n);
        double amplitude = cell == target ? TARGET_AMPLITUDE : sqrt(-log(1 - ts_random(plan)));
        double phase = cfar.parts == 2 ? 2 * M_PI * ts_random(plan) : 0;
        for (int64_t part = 0; part < cfar.parts; part++) {
            double number = gain * amplitude * (part ? sin(phase) : cos(phase));
            *words++ = (float)(cfar.type == TS_UINT8 ? fabs(number) : number);
        }
    }
}

static void plan_stream(ts_plan *plan) {
    bool is_split = ts_integer(plan, "mapping.schedule");
    if (is_split)
        cfar_plan_split(plan);
    else
        cfar_plan_quadrants(plan);
}

static int64_t useful_operations(ts_plan *plan) {
    Cfar cfar = cfar_of(plan);
    return (5 + 2 * cfar.parts) * cfar.n * cfar.rows;
}

static int64_t w(ts_plan *plan) {
    Cfar cfar = cfar_of(plan);
    return (2 * cfar.window + 1) * cfar.parts;
}

// Makes sums[i] the sum of `window` terms from terms[i] on, out of runs whose lengths are powers of
// two. The mappings sum in another way. Uses up the terms.
static void sum_by_doubling(double *sums, double *terms, int64_t count, int64_t window) {
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int64_t run = 1; run <= window; run *= 2) {
        int64_t summed = window & (run - 1);
        if (window & run)
            for (int64_t i = 0; i + summed < count; i++)
                sums[i] += terms[i + summed];
        for (int64_t i = 0; 2 * run <= window && i + run < count; i++)
            terms[i] += terms[i + run];
    }
}

static double power_of(const double *cell, int64_t parts) {
    return cell[0] * cell[0] + (parts == 2 ? cell[1] * cell[1] : 0);
}

// A gate within rounding of its threshold may go either way.
static void check(ts_plan *plan) {
    Cfar cfar = cfar_of(plan);
    int64_t n = cfar.n, padded = n + 2 * cfar.reach, found = 0;
    double *terms = ts_host_memory(plan, padded, sizeof *terms);
    double *sums = ts_host_memory(plan, padded, sizeof *sums);
    double *x = ts_host_memory(plan, n * cfar.parts, sizeof *x);
    // Powers have one sign, so a window's sum is as large as its magnitude.
    ts_sum window = {.terms = cfar.window + 6, .magnitude = 1, .largest_partial = 1};
    // In fixed point only the division by mu rounds, until the sums outgrow a register.
    double rounding =
        ts_is_integer(cfar.type) ? (double)window.terms * DBL_EPSILON : ts_sum_rounding(&window);
    for (int64_t row = 0; row < cfar.rows; row++) {
        ts_read_numbers(plan, cfar.x, row * n * cfar.parts, n * cfar.parts, x);
        memset(terms, 0, (size_t)padded * sizeof *terms);
        for (int64_t j = 0; j < n; j++)
            terms[cfar.reach + j] = power_of(x + j * cfar.parts, cfar.parts);
        sum_by_doubling(sums, terms, padded, cfar.window);
        for (int64_t j = 0; j < n; j++) {
            int64_t count = ts_smaller(ts_larger(j - cfar.guard, 0), cfar.window) +
                            ts_smaller(ts_larger(n - 1 - j - cfar.guard, 0), cfar.window);
            double sum = sums[j] + sums[j + cfar.reach + cfar.guard + 1];
            double excess =
                power_of(x + j * cfar.parts, cfar.parts) * (double)count / cfar.mu - sum;
            bool is_found = ts_number_at(plan, cfar.detections, row * n + j) == 1;
            bool expected = fabs(excess) < rounding * sum ? is_found : excess > 0;
            ts_expect_stored(plan, cfar.detections, row * n + j, expected, 0);
            found += is_found;
        }
    }
    ts_metric(plan, "detections", (double)found);
}

const ts_kernel cfar_kernel = {
    .name = "cfar",
    .summary = "Detection at a constant false-alarm rate, along each row of x",
    .problem =
        (const ts_parameter[]){
            {"n", TS_INTEGER, "Range gates in a row", .preset = "1024", .minimum = 1},
            {"rows", TS_INTEGER, "Rows, each with detections of its own", .preset = "64",
             .minimum = 1},
            {"window", TS_INTEGER, "Gates on each side from which the noise is estimated",
             .preset = "16", .minimum = 1},
            {"guard", TS_INTEGER, "Gates on each side that are left out", .preset = "2"},
            {"mu", TS_NUMBER, "A detection has more than this many times its window's mean power",
             .preset = "10.67", .minimum = 1e-12, .maximum = 1e12},
            {"complex", TS_BOOLEAN, "Whether x is complex", .preset = "false"},
            {0},
        },
    .mapping =
        (const ts_parameter[]){
            {"schedule", TS_CHOICE,
             "A whole row to each tile, or every row split over a line of tiles",
             .preset = "quadrants", .choices = "quadrants, split", .style = "stream"},
            {"r", TS_INTEGER, "Edge of the array, or length of the line", .style = "stream",
             .minimum = 1, .maximum = 128},
            {"chunk", TS_INTEGER, "Cells that a PE works on at once", .style = "blocked",
             .minimum = 1, .maximum = 1 << 20},
            {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
             .style = "blocked", .minimum = 1, .maximum = 2},
            {0},
        },
    .inputs = (const ts_tensor[]){{"x", "rows..., n", TS_EITHER,
                                   .help = "Amplitudes; without a file, noise and a target a row",
                                   .generate = generate},
                                  {0}},
    .outputs =
        (const ts_tensor[]){{"detections", "rows..., n", .help = "1 at a target, else 0"}, {0}},
    .validate = validate,
    .stream = plan_stream,
    .blocked = cfar_plan_blocked,
    .useful_operations = useful_operations,
    .w = w,
    .check = check,
    .types = TS_USUAL_TYPES,
    .time_ignores_values = true,
};
