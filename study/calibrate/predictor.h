// Simulates the measurements on variants of the machine. A residual is a simulated time over the
// measured one, less 1; it is NaN if the variant cannot run.
//
// A default mapping follows each variant, as it will follow the fitted machine.
#pragma once

#include "study/calibrate/unknowns.h"
#include "study/tune/tuning.h"

typedef struct {
    const Measurements *measurements;
    const Unknowns *unknowns;
    TuneOptions options;        // for the workers and the progress
    bool (*uses)[UNKNOWNS_MAX]; // by measurement: the keys that any run of it has used
    GHashTable *known;          // residuals, by the row and the values of the keys that it uses
    int64_t runs;
    GPtrArray *notes; // from the first runs
} Predictor;

// Runs each measurement on the machine as it is, for its residual. Here, one that cannot run is an
// error.
Predictor *predictor_new(const Measurements *measurements, const Unknowns *unknowns,
                         TuneOptions options, double *residuals, GError **error);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

bool predictor_run(Predictor *predictor, const Moves *moves, double *residuals, GError **error);
// Runs are remembered, and a key that a row has never used is taken to leave it as it is. That
// holds unless the key turns its default mapping, so this makes the next runs exact.
void predictor_forget(Predictor *predictor);
// As predictor_run, where each measurement runs on the moves of its fold.
bool predictor_run_folds(Predictor *predictor, const Moves *moves, int folds, double *residuals,
                         GError **error);

// How the residuals change as each key takes its step from `moves`. Key k
// fills the column slopes[k * measurements]. One whose step is 0 is left as it is.
bool predictor_slopes(Predictor *predictor, const Moves *moves, const double *residuals,
                      const Moves *steps, double *slopes, GError **error);
