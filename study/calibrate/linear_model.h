// The residuals near one point, as a linear function of the keys' moves.
//
// Slopes are taken over long steps, because a simulated time jitters by a percent or two as its
// events change their order, and short ones would show little else.
#pragma once

#include "study/calibrate/predictor.h"

#define MODEL_NEAR_STEP 0.15
#define MODEL_LONG_STEP 0.5

typedef struct {
    const Measurements *measurements;
    const Unknowns *unknowns;
    int rows;
    Moves moves;       // the point
    double *residuals; // there
    double *weights;   // of the rows, by how far each is out there
    double *slopes;    // a column of `rows` for each key
} LinearModel;

// At the machine as it is, with no slopes yet.
LinearModel *model_new(const Predictor *predictor, const double *residuals);
LinearModel *model_copy(const LinearModel *model);
void model_free(LinearModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearModel, model_free)

// The slopes stay as they were.
void model_move(LinearModel *model, const Moves *moves, const double *residuals);
void model_weigh_alike(LinearModel *model);

// Takes each key's slopes over that step, the slow way. One that is fitted takes a near step each
// way instead, and the mean.
bool model_survey(LinearModel *model, Predictor *predictor, const bool *is_fitted, double step,
                  GError **error);
// Takes the slopes of the wanted keys again, over a near step the fast way, if there is room.
bool model_survey_fast_way(LinearModel *model, Predictor *predictor, const bool *is_wanted,
                           GError **error);

static inline double *model_slopes(const LinearModel *model, int key) {
    return model->slopes + (ptrdiff_t)key * model->rows;
}

// The length of a key's column.
double model_slope_size(const LinearModel *model, int key);
