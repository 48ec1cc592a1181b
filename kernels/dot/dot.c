#include "kernels/dot/dot.h"

#include <math.h>

static int64_t useful_operations(ts_plan *plan) {
    Dot dot = dot_of(plan);
    return 2 * dot.n * dot.batch;
}

static int64_t w(ts_plan *plan) {
    return 2 * dot_of(plan).n;
}

static void check(ts_plan *plan) {
    Dot dot = dot_of(plan);
    const float *a = ts_tensor_values(plan, "a"), *b = ts_tensor_values(plan, "b");
    const float *c = ts_tensor_values(plan, "c");
    for (int64_t row = 0; row < dot.batch; row++) {
        const float *x = a + row * dot.n % ts_buffer_words(dot.a);
        const float *y = b + row * dot.n % ts_buffer_words(dot.b);
        double sum = 0, magnitude = 0;
        for (int64_t i = 0; i < dot.n; i++) {
            sum += (double)x[i] * y[i];
            magnitude += fabs((double)x[i] * y[i]);
        }
        ts_expect(plan, c[row], sum, ts_rounding(dot.n, magnitude));
    }
}

const ts_kernel dot_kernel = {
    .name = "dot",
    .summary = "Dot products of the rows of a and b",
    .problem =
        (const ts_parameter[]){
            {"n", TS_INTEGER, "Length of each vector", .preset = "4096", .minimum = 1},
            {"batch", TS_INTEGER, "Pairs of vectors", .preset = "1", .minimum = 1},
            {0},
        },
    .mapping =
        (const ts_parameter[]){
            {"r", TS_INTEGER, "Compute tiles in the line", .style = "stream", .minimum = 1,
             .maximum = 16384},
            {"block", TS_INTEGER, "Words that one token carries; 1 is word-level",
             .style = "stream", .minimum = 1, .maximum = 1 << 20},
            {"chunk", TS_INTEGER, "Words of each input that one transfer brings",
             .style = "blocked", .minimum = 1, .maximum = 1 << 20},
            {"buffers", TS_INTEGER, "2 overlaps transfers with arithmetic", .preset = "2",
             .minimum = 1, .maximum = 2},
            {0},
        },
    .inputs = (const ts_tensor[]){{"a", "batch?, n", .help = "A vector in each row"},
                                  {"b", "batch?, n", .help = "The same; one row serves for all"},
                                  {0}},
    .outputs = (const ts_tensor[]){{"c", "batch", .help = "The product of each pair"}, {0}},
    .stream = dot_plan_stream,
    .blocked = dot_plan_blocked,
    .useful_operations = useful_operations,
    .w = w,
    .check = check,
};
