// Reads a CFAR's keys, and refuses those that make no sense together.
#include "kernels/cfar/cfar.h"
#include "models/include/driver.h"

#include <inttypes.h>

static CfarAxis axis_of(ts_plan *plan, const char *window_key, const char *guard_key,
                        const char *edges_key) {
    int64_t window = ts_integer(plan, window_key), guard = ts_integer(plan, guard_key);
    return (CfarAxis){.window = window,
                      .guard = guard,
                      .reach = window + guard,
                      .edges = (CfarEdges)ts_integer(plan, edges_key)};
}

// Just the window, and the matrices that it moves over.
static Cfar geometry_of(ts_plan *plan) {
    Cfar cfar = {
        .across = axis_of(plan, "problem.window", "problem.guard", "problem.edges"),
        .down = axis_of(plan, "problem.window_rows", "problem.guard_rows", "problem.edges_rows"),
        .rows = ts_integer(plan, "problem.rows"),
    };
    ts_shape x = ts_tensor_shape(plan, "x");
    cfar.across.length = ts_integer(plan, "problem.n");
    cfar.down.length = cfar_has_two_axes(&cfar) && x.rank > 1 ? x.sizes[x.rank - 2] : cfar.rows;
    return cfar;
}

static void expect_window_fits(ts_plan *plan, const Cfar *cfar) {
    const CfarAxis *across = &cfar->across, *down = &cfar->down;
    if (!across->window && !down->window)
        ts_refuse(plan, "problem.window",
                  "problem.window and problem.window_rows are both 0, which leaves no training "
                  "cells: one must be at least 1");
    if (across->length <= 2 * across->reach)
        ts_refuse(plan, "problem.n",
                  "a row of %" PRId64 " gates is shorter than its window, which spans %" PRId64
                  ": the gate itself, and guard %" PRId64 " and window %" PRId64 " on each side",
                  across->length, 2 * across->reach + 1, across->guard, across->window);
    if (down->length <= 2 * down->reach)
        ts_refuse(plan, down->window ? "problem.window_rows" : "problem.guard_rows",
                  "x has %" PRId64 " row%s in a matrix (its last axis but one), but the window "
                  "spans %" PRId64 ": the row itself, and guard_rows %" PRId64
                  " and window_rows %" PRId64 " on each side",
                  down->length, down->length == 1 ? "" : "s", 2 * down->reach + 1, down->guard,
                  down->window);
}

static void settle_rank(ts_plan *plan, int64_t training) {
    if (ts_integer(plan, "problem.method") != CFAR_OS) {
        if (ts_has_value(plan, "problem.rank"))
            ts_problem_note(plan, "rank", "problem.rank belongs to method os, and is not used");
        return;
    }
    int64_t rank = ts_choose(plan, "problem.rank", ts_divide_up(3 * training, 4));
    if (rank > training)
        ts_refuse(plan, "problem.rank",
                  "problem.rank is %" PRId64 ", but the window has only %" PRId64
                  " training cells (rank 1 is the weakest)",
                  rank, training);
}

static void settle_threshold(ts_plan *plan) {
    // With the default window, about 1 cell in 10,000 is a false alarm.
    static const double usual_mu = 10.67;
    if (!ts_has_value(plan, "problem.pfa"))
        ts_choose_number(plan, "problem.mu", usual_mu);
    else if (ts_has_value(plan, "problem.mu"))
        ts_problem_note(plan, "mu", "problem.pfa sets the threshold, so problem.mu is not used");
}

void cfar_validate(ts_plan *plan) {
    ts_doubt_short_rows(plan, "x", ts_integer(plan, "problem.window") ? 2 : 0);
    if (ts_integer(plan, "problem.power") && ts_integer(plan, "problem.complex"))
        ts_refuse(plan, "problem.power",
                  "problem.power says that x holds powers, but x is complex (leave the key out, "
                  "and cfar takes the powers itself)");
    Cfar cfar = geometry_of(plan);
    expect_window_fits(plan, &cfar);
    if (!cfar_has_two_axes(&cfar) && cfar.down.edges != cfar.across.edges)
        ts_problem_note(plan, "edges_rows",
                        "problem.edges_rows belongs to a window with window_rows or guard_rows, "
                        "and is not used");
    settle_rank(plan, cfar_training_cells(&cfar));
    settle_threshold(plan);
}

Cfar cfar_of(ts_plan *plan) {
    Cfar cfar = geometry_of(plan);
    cfar.parts = 1 + ts_integer(plan, "problem.complex");
    cfar.is_power = ts_integer(plan, "problem.power");
    cfar.method = (CfarMethod)ts_integer(plan, "problem.method");
    cfar.rank = cfar.method == CFAR_OS ? ts_integer(plan, "problem.rank") : 0;
    if (ts_has_value(plan, "problem.pfa")) {
        int64_t overhangs = (2 * cfar.down.reach + 1) * (2 * cfar.across.reach + 1);
        cfar.pfa = ts_number(plan, "problem.pfa");
        cfar.solved_mu = ts_host_memory(plan, overhangs, sizeof *cfar.solved_mu);
    } else {
        cfar.mu = ts_number(plan, "problem.mu");
    }
    cfar.x = ts_tensor_buffer(plan, "x");
    cfar.detections = ts_tensor_buffer(plan, "detections");
    cfar.type = ts_type_of(plan, "problem.type");
    int64_t half = cfar_training_cells(&cfar) / 2;
    cfar.power_type = ts_sum_type(cfar.type, half * cfar.parts, cfar.is_power ? 1 : 2);
    return cfar;
}
