// A table of measured times: a sweep's table of points, with a column for the time.
#pragma once

#include "study/sweep/points.h"

enum { MEASUREMENTS_MAX = 2000 };

typedef enum {
    TIMED_RUN,       // T
    TIMED_MEDIAN_PE, // the median of the PEs' own times
    TIMED_LAUNCH,    // these are the host's costs, which an OpenCL kernel's report has beside T
    TIMED_WRITE,
    TIMED_READ
} TimedPart;

static inline bool part_is_of_host(TimedPart part) {
    return part >= TIMED_LAUNCH;
}

typedef struct {
    Node *experiment;
    Mark mark; // of its row
    double time;
    bool is_in_seconds; // or else in cycles
    TimedPart part;
    int distinct;   // the same for all rows that time the same thing, counted from 0
    bool is_repeat; // of an earlier row
} Measurement;

typedef struct {
    Points *points;
    int count, distinct_count;
    Measurement rows[];
} Measurements;

// One of the parts into which cross-validation deals the measurements.
typedef struct {
    int index, count;
} Fold;
#define FOLD_OF_NO_ROWS ((Fold){-1, 1})

// Repeats share a fold, since one of them would predict another whatever the fit.
static inline int measurement_fold(const Measurement *measurement, int folds) {
    return measurement->distinct % folds;
}

static inline bool measurement_is_in_fold(const Measurement *measurement, Fold fold) {
    return measurement_fold(measurement, fold.count) == fold.index;
}

// Each row changes the experiment as a sweep's point does, but an empty cell changes nothing.
Measurements *measurements_read(const Node *experiment, const char *path, GError **error);
void measurements_free(Measurements *measurements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurements, measurements_free)

// Whether a column gives the machine that key, row by row.
bool measurements_set_key(const Measurements *measurements, const char *key);
