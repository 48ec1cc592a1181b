#include "study/calibrate/linear_model.h"

#include "study/calibrate/noise.h"

#include <cblas.h>
#include <string.h>

static size_t column_bytes(const LinearModel *model) {
    return (size_t)model->rows * sizeof(double);
}

LinearModel *model_new(const Predictor *predictor, const double *residuals) {
    LinearModel *model = g_new0(LinearModel, 1);
    model->measurements = predictor->measurements;
    model->unknowns = predictor->unknowns;
    model->rows = predictor->measurements->count;
    model->residuals = g_malloc(column_bytes(model));
    model->weights = g_malloc(column_bytes(model));
    model->slopes = g_malloc0_n((size_t)model->unknowns->count, column_bytes(model));
    model_move(model, &(Moves){0}, residuals);
    return model;
}

LinearModel *model_copy(const LinearModel *model) {
    LinearModel *copy = g_memdup2(model, sizeof *model);
    copy->residuals = g_memdup2(model->residuals, column_bytes(model));
    copy->weights = g_memdup2(model->weights, column_bytes(model));
    copy->slopes = g_memdup2(model->slopes, (size_t)model->unknowns->count * column_bytes(model));
    return copy;
}

void model_free(LinearModel *model) {
    g_free(model->residuals);
    g_free(model->weights);
    g_free(model->slopes);
    g_free(model);
}

void model_move(LinearModel *model, const Moves *moves, const double *residuals) {
    model->moves = *moves;
    memcpy(model->residuals, residuals, column_bytes(model));
    noise_weights(residuals, model->rows, model->weights);
}

void model_weigh_alike(LinearModel *model) {
    for (int row = 0; row < model->rows; row++)
        model->weights[row] = 1;
}

bool model_survey_fast_way(LinearModel *model, Predictor *predictor, const bool *is_wanted,
                           GError **error) {
    Moves steps = {0};
    for (int key = 0; key < model->unknowns->count; key++)
        if (is_wanted[key])
            steps.of[key] =
                unknown_step(&model->unknowns->keys[key], model->moves.of[key], -MODEL_NEAR_STEP);
    return predictor_slopes(predictor, &model->moves, model->residuals, &steps, model->slopes,
                            error);
}

bool model_survey(LinearModel *model, Predictor *predictor, const bool *is_fitted, double step,
                  GError **error) {
    Moves steps = {0};
    for (int key = 0; key < model->unknowns->count; key++)
        steps.of[key] = unknown_step_either_way(&model->unknowns->keys[key], model->moves.of[key],
                                                is_fitted[key] ? MODEL_NEAR_STEP : step);
    if (!predictor_slopes(predictor, &model->moves, model->residuals, &steps, model->slopes, error))
        return false;
    g_autoptr(LinearModel) fast_way = model_copy(model);
    if (!model_survey_fast_way(fast_way, predictor, is_fitted, error))
        return false;
    for (int i = 0; i < model->unknowns->count * model->rows; i++)
        model->slopes[i] = (model->slopes[i] + fast_way->slopes[i]) / 2;
    return true;
}

double model_slope_size(const LinearModel *model, int key) {
    return cblas_dnrm2(model->rows, model_slopes(model, key), 1);
}
