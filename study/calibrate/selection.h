// Chooses which keys to fit, on a linear model of the residuals. It simulates nothing.
//
// Most keys can mimic one another over a few measurements, so to fit them all would fit the noise.
// Instead, sets of keys are compared by their Bayesian evidence: a key joins only if it explains
// more than chance would, and a move that is small beside its range is the more believable.
//
// For one set, that is least squares with a pull on each move towards 0, which stands for its
// prior. A key that would pass a bound, or has few values, is fixed at the nearest one, and the
// others slide to suit.
#pragma once

#include "study/calibrate/linear_model.h"

typedef struct {
    bool is_chosen[UNKNOWNS_MAX];
    bool is_fixed[UNKNOWNS_MAX]; // chosen, but at a bound or coarse, so that it cannot slide
    int count;
    Moves moves;       // 0 for the keys that are not chosen
    Moves pulls;       // how hard the prior draws each move to 0, in residuals for a move of 1
    double noise;      // the residuals' standard deviation
    double complexity; // what the keys cost in its score, whatever their moves
    double score;      // on the linear model
} Selection;

// The best set of keys to move, from the rows that are not in the fold.
Selection selection_choose(const LinearModel *model, Fold held_out);
// That set, and then its rivals: for each of its keys, the best set that does without it. Returns
// how many there are, from 1 to `most`.
int selection_choose_with_rivals(const LinearModel *model, Selection *sets, int most);
// Twice the negative logarithm of the evidence, if it leaves those residuals: less is better.
double selection_score(const Selection *selection, const double *residuals, int rows);

// The standard deviation of each key's move, if all the others may be wrong too.
Moves selection_deviations(const LinearModel *model, const Selection *selection);
// Adds the keys of `wanted` that there is room for, in their order, and solves again.
Selection selection_extend(const LinearModel *model, const Selection *selection, const int *wanted,
                           int count);
