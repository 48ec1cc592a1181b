// What a picture shows of one cycle.
#pragma once

#include "viz/recorder/history.h"

// The cycle lies between `before` and `after`. Shares and loads are over the longer stretch from
// `since`, so that they do not flicker.
typedef struct {
    const History *history;
    const Record *since, *before, *after;
} Moment;

// The less of the run is visible, the shorter is that stretch.
Moment moment_at(const History *history, Cycle cycle, CycleSpan visible);
// One at the end of the span, whose stretch is the shortest between two records that holds the
// span.
Moment moment_over(const History *history, CycleSpan span);

// A tile's cycles between two records, by cause. They sum to the time between the two.
void moment_spent(const Record *from, const Record *to, int tile, Cycle spent[CAUSE_COUNT]);
// What the tile did for most of the time from `before` to `after`.
Cause moment_cause(const Moment *moment, int tile);

// These three are over the stretch.
PartTotals moment_totals(const Moment *moment, guint part);
double moment_load(const Moment *moment, guint part);
double moment_bytes_per_cycle(const Moment *moment, guint part);

// Operations so far, over those that the tiles in use could have done.
double moment_efficiency(const History *history, double operations, double cycle);

static inline double moment_length(const Moment *moment) {
    return (double)MAX(moment->after->cycle - moment->since->cycle, 1);
}
