#include "kernels/qr/array_grid.h"

#include "kernels/common/systolic_array.h"

#include <inttypes.h>
#include <math.h>

static int64_t tiles_for(int64_t r) {
    return r * (r + 3);
}

// The number across that makes the squarest grid with room for them all. If none has, they ask for
// one column, and its tiles take the free places nearest to it.
static int64_t arrays_across(ts_plan *plan, int64_t r, int64_t count) {
    int64_t best = 1, shortest = INT64_MAX;
    for (int64_t across = 1; across <= count; across++) {
        int64_t columns = across * (r + 1), rows = ts_divide_up(count, across) * (r + 2);
        if (ts_larger(columns, rows) < shortest && ts_fits(plan, 1, columns, rows)) {
            shortest = ts_larger(columns, rows);
            best = across;
        }
    }
    return best;
}

// Memory tiles may be on a mesh's edge ports.
static bool has_room(ts_plan *plan, int64_t r, int64_t count) {
    return count * r * r <= ts_machine_of(plan)->tiles && ts_fits(plan, count * tiles_for(r), 1, 1);
}

// Their compute tiles need room for a square. A machine that grows gets only one.
static int64_t most_arrays(ts_plan *plan, const Qr *qr, int64_t r) {
    int64_t most = ts_machine_of(plan)->clusters ? qr->batch : 1, count = 0;
    while (count < most && has_room(plan, r, count + 1) && ts_fits(plan, 1, r, r))
        count++;
    return count;
}

// The rows that flow through an array for one matrix, with those for which it fills and drains.
static double rows_through(const Qr *qr, int64_t r) {
    enum { FILLING_ROWS = 2 }; // for each row of the array
    int64_t blocks = ts_divide_up(qr->n, r);
    double rows = 0;
    for (int64_t block = 0; block < blocks; block++)
        rows += (double)((blocks - block) * (qr->m - block * r) + FILLING_ROWS * r);
    return rows;
}

// A smaller array wastes less in its phase of rotations, so a batch may do better on several.
static int64_t default_edge(ts_plan *plan, const Qr *qr, int64_t given_count) {
    enum { MOST_EDGE = 128, GROWN_EDGE = 8 };
    if (!ts_machine_of(plan)->clusters)
        return ts_smaller(qr->n, GROWN_EDGE);
    int64_t best = 1;
    double least = INFINITY;
    for (int64_t r = 1; r <= ts_smaller(qr->n, MOST_EDGE); r++) {
        int64_t count = most_arrays(plan, qr, r);
        if (count < ts_larger(given_count, 1))
            continue;
        int64_t rounds = ts_divide_up(qr->batch, given_count ? given_count : count);
        if ((double)rounds * rows_through(qr, r) < least || qr_keeps_all_tasks(plan, qr)) {
            least = (double)rounds * rows_through(qr, r);
            best = r;
        }
    }
    return best;
}

ArrayGrid qr_choose_arrays(ts_plan *plan) {
    Qr qr = qr_of(plan);
    int64_t given_count = ts_smaller(ts_given_or(plan, "mapping.concurrent", 0), qr.batch);
    int64_t r = ts_choose(plan, "mapping.r", default_edge(plan, &qr, given_count));
    int64_t count = ts_choose(plan, "mapping.concurrent", ts_larger(most_arrays(plan, &qr, r), 1));
    count = ts_smaller(count, qr.batch);
    int64_t tiles = ts_machine_of(plan)->tiles;
    systolic_array_expect_tiles(plan, r * r, 3 * r);
    if (!has_room(plan, r, count))
        ts_refuse(plan, "mapping.concurrent",
                  "%" PRId64 " arrays of r = %" PRId64 " need %" PRId64
                  " tiles, but there is room for %" PRId64
                  " (lower mapping.concurrent or mapping.r)",
                  count, r, count * tiles_for(r), tiles);
    return (ArrayGrid){r, count, arrays_across(plan, r, count)};
}
