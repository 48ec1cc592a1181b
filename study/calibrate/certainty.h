// How well the measurements determine each key, once the best set has been fitted.
#pragma once

#include "study/calibrate/selection.h"

// What the fit found of one unknown.
typedef struct {
    bool is_fitted;
    double value;
    double ends[ENDS];    // two standard deviations either way
    bool has_left_range;  // the one that was assumed
    bool moves_a_time;    // of those that were measured
    const Unknown *alike; // another key that moves them in nearly the same way, or NULL
} KeyFit;

// `model` has its slopes at `best`. The keys that the measurements confirm join that set, so that
// they get narrower ranges too. Then it fills in each key.
bool certainty_settle(Predictor *predictor, const LinearModel *model, Selection *best, KeyFit *keys,
                      GError **error);
