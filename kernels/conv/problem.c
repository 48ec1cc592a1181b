// The problem, and which places of the full convolution are its outputs.
#include "kernels/conv/conv.h"

typedef enum { FULL, SAME, VALID } Mode;

// As in NumPy, it makes no difference which of the two signals is the longer.
static ts_span places_of_mode(ts_plan *plan) {
    int64_t n = ts_integer(plan, "problem.n"), taps = ts_integer(plan, "problem.taps");
    int64_t shorter = ts_smaller(n, taps), longer = ts_larger(n, taps);
    const ts_span places[] = {
        [FULL] = {0, longer + shorter - 1},
        [SAME] = {(shorter - 1) / 2, longer},
        [VALID] = {shorter - 1, longer - shorter + 1},
    };
    return places[ts_integer(plan, "problem.mode")];
}

ts_shape conv_y_shape(ts_plan *plan) {
    int64_t length = ts_divide_up(places_of_mode(plan).count, ts_integer(plan, "problem.decimate"));
    return (ts_shape){2, {ts_integer(plan, "problem.channels"), length}};
}

Conv conv_of(ts_plan *plan) {
    int64_t n = ts_integer(plan, "problem.n"), taps = ts_integer(plan, "problem.taps");
    int64_t width = 1 + ts_integer(plan, "problem.complex");
    ts_number_type type = ts_type_of(plan, "problem.type");
    return (Conv){
        .channels = ts_integer(plan, "problem.channels"),
        .width = width,
        .x = {ts_tensor_buffer(plan, "x"), n, width},
        .h = {ts_tensor_buffer(plan, "h"), taps, width},
        .y = {ts_tensor_buffer(plan, "y"), conv_y_shape(plan).sizes[1], width},
        .first_place = places_of_mode(plan).first,
        .step = ts_integer(plan, "problem.decimate"),
        .type = type,
        .sum_type = ts_sum_type(type, width * ts_smaller(n, taps), 2),
    };
}
