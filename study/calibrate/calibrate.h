// Fits a machine's numbers to times that were measured on it.
#pragma once

#include "study/calibrate/certainty.h"

// The mean of the residuals' sizes, as a share.
typedef struct {
    double before, after, cross_validated;
} FitErrors;

typedef struct {
    const Node *machine_file;
    Machine *machine; // as it was
    Measurements *measurements;
    Unknowns unknowns;
    KeyFit keys[UNKNOWNS_MAX];
    int fitted_count;
    FitErrors errors;       // `after` is NaN where it would be 0 whatever had been measured
    double *before, *after; // each measurement's residual
    int64_t runs;
    GPtrArray *notes;
} Calibration;

// `names` are the keys to fit, or NULL for all that are assumed. Of the options, it takes the
// workers and the progress. The experiment must outlive it.
Calibration *calibrate(const Node *experiment, const char *table_path, char *const *names,
                       TuneOptions options, GError **error);
void calibration_free(Calibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calibration, calibration_free)

static inline bool calibration_has_few_measurements(const Calibration *calibration) {
    return calibration->measurements->distinct_count < calibration->unknowns.count;
}
