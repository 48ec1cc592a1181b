// Chooses which keys to fit, on a linear model of the residuals. It simulates nothing.
//
// Most keys can mimic one another over a few measurements, so to fit them all would fit the noise.
// Instead, sets of keys are compared by their Bayesian evidence: a key joins only if it explains
// more than chance would, and a move that is small beside its range is the more believable.
#pragma once

#include "study/calibrate/unknowns.h"

// Near `moves`, the residuals are `residuals` plus the slopes times the distance from there.
typedef struct {
    const Unknowns *unknowns;
    int rows;
    Moves moves;
    double *residuals;
    double *slopes;  // a column of `rows` for each key
    double *weights; // of the rows; NULL for all alike
} LinearModel;

static inline double *model_slopes(const LinearModel *model, int key) {
    return model->slopes + (ptrdiff_t)key * model->rows;
}

static inline double model_weight(const LinearModel *model, int row) {
    return model->weights ? model->weights[row] : 1;
}

typedef struct {
    bool is_chosen[UNKNOWNS_MAX];
    bool is_held[UNKNOWNS_MAX]; // chosen, but at a bound or coarse, so that it cannot slide
    int count;
    Moves moves;       // 0 for the keys that are not chosen
    Moves pulls;       // how hard the prior draws each move to 0, in residuals for a move of 1
    double noise;      // the residuals' standard deviation
    double complexity; // what the keys cost in its score, whatever their moves
    double score;      // on the linear model
} Selection;

// Row i is left out if i % folds is `fold`.
typedef struct {
    int fold, folds;
} HeldOut;
#define NONE_HELD_OUT ((HeldOut){-1, 1})

// The best set of keys to move.
Selection selection_choose(const LinearModel *model, HeldOut held_out);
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
