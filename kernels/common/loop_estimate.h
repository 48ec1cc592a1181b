// About how long a strip loop would take, so that a kernel can choose its sizes before it plans.
// No reported time comes from here.
#pragma once

#include "models/include/driver.h"

// What refreshes and turns of the bus leave of DDR's peak.
#define ESTIMATED_DDR_EFFICIENCY 0.85

// The nearer two things that overlap are in length, the more each holds the other up.
double estimate_overlapped(double a, double b);

// Strips of one size, dealt evenly over teams, which are dealt evenly over the clusters.
typedef struct {
    int64_t strips, pieces; // in all, and of each strip
    int64_t teams, team_size, buffers;
    double compute_cycles; // of a piece, on the busiest PE
    int gets;              // for each piece
    double get_bytes;      // for each piece
    double kept_bytes;     // that a team gets only once
    double put_bytes;      // for each strip
} LoopWork;

double loop_estimate_cycles(ts_plan *plan, const ts_rates *rates, LoopWork work);

// What a patch of a matrix, whose rows are `pitch` apart, costs DDR: short rows cost more than
// their bytes.
double loop_estimate_bytes(ts_plan *plan, const ts_rates *rates, ts_number_type type, int64_t rows,
                           int64_t columns, int64_t pitch);

// The sizes worth trying for the parts of `total`, from `total` itself down: each is about a fifth
// less than the last, and cuts it evenly. After 1 comes 0.
int64_t loop_estimate_next_size(int64_t total, int64_t size);
