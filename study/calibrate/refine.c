#include "study/calibrate/refine.h"

#include "study/calibrate/noise.h"

#include <cminpack.h>
#include <math.h>
#include <string.h>

enum { MOST_EVALUATIONS = 4 };

// It stops when a step gains less than this share of the squares, or moves the keys less.
static const double least_gain = 0.03, least_change = 0.005;

// MINPACK sees the keys that can slide. Its residuals are the measurements', and then the prior's
// pull on each key.
typedef struct {
    Predictor *predictor;
    const LinearModel *model;
    Selection *selection; // with the best moves so far
    double *residuals;    // at those
    double least_score;
    int rows, count, keys[UNKNOWNS_MAX];
    GError **error;
} Problem;

static Moves moves_at(const Problem *problem, const double *point) {
    Moves moves = problem->selection->moves;
    for (int i = 0; i < problem->count; i++) {
        int key = problem->keys[i];
        moves.of[key] = unknown_snap(&problem->predictor->unknowns->keys[key], point[i]);
    }
    return moves;
}

static bool evaluate(Problem *problem, const double *point, double *values) {
    Moves moves = moves_at(problem, point);
    if (!predictor_run(problem->predictor, &moves, values, problem->error))
        return false;
    Selection tried = *problem->selection;
    tried.moves = moves;
    double score = selection_score(&tried, values, problem->rows);
    if (score < problem->least_score) {
        problem->least_score = score;
        *problem->selection = tried;
        memcpy(problem->residuals, values, (size_t)problem->rows * sizeof *values);
    }
    for (int row = 0; row < problem->rows; row++)
        values[row] = problem->model->weights[row] * noise_or_failure(values[row]);
    for (int i = 0; i < problem->count; i++)
        values[problem->rows + i] = tried.pulls.of[problem->keys[i]] * point[i];
    return true;
}

static void fill_jacobian(const Problem *problem, double *jacobian, size_t height) {
    for (int i = 0; i < problem->count; i++) {
        double *column = memset(jacobian + (size_t)i * height, 0, height * sizeof *jacobian);
        const double *slopes = model_slopes(problem->model, problem->keys[i]);
        for (int row = 0; row < problem->rows; row++)
            column[row] = problem->model->weights[row] * slopes[row];
        column[problem->rows + i] = problem->selection->pulls.of[problem->keys[i]];
    }
}

static int answer(void *problem, int height, int count, const double *point, double *values,
                  double *jacobian, int stride, int request) {
    enum { WANTS_VALUES = 1, GO_ON = 0, STOP = -1 };
    (void)count, (void)stride;
    if (request == WANTS_VALUES)
        return evaluate(problem, point, values) ? GO_ON : STOP;
    fill_jacobian(problem, jacobian, (size_t)height);
    return GO_ON;
}

static bool minimise(Problem *problem, double *point) {
    enum { SCALES_ARE_GIVEN = 2, FIRST_STEP = 10, SILENT = 0 };
    int count = problem->count, height = problem->rows + count, evaluations, jacobians;
    g_autofree double *values = g_new(double, (size_t)height);
    g_autofree double *jacobian = g_new(double, (size_t)(height * count));
    g_autofree double *more_values = g_new(double, (size_t)height);
    double scales[UNKNOWNS_MAX], work[4][UNKNOWNS_MAX];
    int pivots[UNKNOWNS_MAX];
    for (int i = 0; i < count; i++)
        scales[i] = 1;
    return lmder(answer, problem, height, count, point, values, jacobian, height, least_gain,
                 least_change, 0, MOST_EVALUATIONS, scales, SCALES_ARE_GIVEN, FIRST_STEP, SILENT,
                 &evaluations, &jacobians, pivots, work[0], work[1], work[2], work[3],
                 more_values) >= 0;
}

bool refine(Predictor *predictor, const LinearModel *model, Selection *selection, double *residuals,
            GError **error) {
    Problem problem = {predictor, model,       selection,     residuals,
                       INFINITY,  model->rows, .error = error};
    double point[UNKNOWNS_MAX];
    for (int key = 0; key < predictor->unknowns->count; key++) {
        if (!selection->is_chosen[key] || selection->is_fixed[key])
            continue;
        point[problem.count] = selection->moves.of[key];
        problem.keys[problem.count++] = key;
    }
    return problem.count ? minimise(&problem, point)
                         : predictor_run(predictor, &selection->moves, residuals, error);
}
