// Cell-averaging detection at a constant false-alarm rate, along each row of x.
//
// With P = |x|^2, the window of gate j is the gates i of its row with
// guard < |i - j| <= guard + window. It is a detection if P[j] count / mu > the window's sum, where
// count is the number of gates in the window.
#pragma once

#include "models/include/tilesim.h"

typedef struct {
    int64_t n, rows, window, guard;
    int64_t reach; // guard + window
    int64_t parts; // words in a cell of x
    double mu;
    ts_buffer *x, *detections;
    ts_number_type type, power_type; // the second holds a window's sum
} Cfar;

static inline Cfar cfar_of(ts_plan *plan) {
    int64_t window = ts_integer(plan, "problem.window"), guard = ts_integer(plan, "problem.guard");
    int64_t parts = 1 + ts_integer(plan, "problem.complex");
    ts_number_type type = ts_type_of(plan, "problem.type");
    return (Cfar){ts_integer(plan, "problem.n"),
                  ts_integer(plan, "problem.rows"),
                  window,
                  guard,
                  guard + window,
                  parts,
                  ts_number(plan, "problem.mu"),
                  ts_tensor_buffer(plan, "x"),
                  ts_tensor_buffer(plan, "detections"),
                  type,
                  ts_sum_type(type, window * parts, 2)};
}

// The gates on which the detections of these depend.
static inline ts_span cfar_needed(const Cfar *cfar, ts_span gates) {
    int64_t first = ts_larger(gates.first - cfar->reach, 0);
    return (ts_span){first, ts_smaller(gates.first + gates.count + cfar->reach, cfar->n) - first};
}

void cfar_plan_quadrants(ts_plan *plan);
void cfar_plan_split(ts_plan *plan);
void cfar_plan_blocked(ts_plan *plan);
