// Each round takes the slopes of all keys at the best fit so far, chooses a few sets of keys on
// that linear model, and fits each to the simulator. The rounds end when two gain little. Then the
// keys that the measurements pin down, though they did not ask to move, are fitted too.
#include "study/calibrate/calibrate.h"

#include "models/machine/read.h"
#include "study/calibrate/noise.h"
#include "study/calibrate/refine.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 7, SETS_TRIED = 4, MOST_FOLDS = 16, DEVIATIONS = 2 };

// Some keys change nothing until they set the pace, so only a long step shows them. But that
// overstates what a small move does, so the rounds take long and near steps in turn.
static const double long_step = 0.5, near_step = 0.15;
// In a score: the odds of e to 1.
static const double least_gain = 2;
// A key is pinned down if its new range would be at most half as wide as its old one.
static const double pinned_deviation = 0.5 / (2 * DEVIATIONS);
// Two keys are alike if the cosine between their slopes is at least this.
static const double alike_cosine = 0.98;

typedef struct {
    Predictor *predictor;
    LinearModel model; // at the best fit so far
    Selection best;
    double best_score;
} Fitter;

static double slope_size(const LinearModel *model, int key) {
    return cblas_dnrm2(model->rows, model_slopes(model, key), 1);
}

static size_t slope_count(const LinearModel *model) {
    return (size_t)model->rows * (size_t)model->unknowns->count;
}

// The slopes of some keys the fast way, in a copy of the model. The caller frees them.
static bool survey_fast_way(const Fitter *fitter, const bool *is_wanted, LinearModel *fast,
                            Moves *steps, GError **error) {
    *fast = fitter->model;
    fast->slopes = g_new0(double, slope_count(fast));
    for (int key = 0; key < fast->unknowns->count; key++)
        steps->of[key] = is_wanted[key] ? unknown_step(&fast->unknowns->keys[key],
                                                       fast->moves.of[key], -near_step)
                                        : 0;
    return predictor_slopes(fitter->predictor, &fast->moves, fast->residuals, steps, fast->slopes,
                            error);
}

// A key that has been fitted takes a step each way, and the mean of the two slopes.
static bool survey(Fitter *fitter, double step, GError **error) {
    LinearModel *model = &fitter->model, fast;
    Moves steps = {0};
    for (int key = 0; key < model->unknowns->count; key++)
        steps.of[key] = unknown_step_either_way(&model->unknowns->keys[key], model->moves.of[key],
                                                fitter->best.is_chosen[key] ? near_step : step);
    if (!predictor_slopes(fitter->predictor, &model->moves, model->residuals, &steps, model->slopes,
                          error))
        return false;
    Moves back = {0};
    bool has_run = survey_fast_way(fitter, fitter->best.is_chosen, &fast, &back, error);
    for (int key = 0; has_run && key < model->unknowns->count; key++) {
        double share = fabs(back.of[key]) / (fabs(back.of[key]) + fabs(steps.of[key]));
        for (int row = 0; share > 0 && row < model->rows; row++)
            model_slopes(model, key)[row] +=
                share * (model_slopes(&fast, key)[row] - model_slopes(model, key)[row]);
    }
    g_free(fast.slopes);
    return has_run;
}

static void accept(Fitter *fitter, const Selection *selection, const double *residuals) {
    LinearModel *model = &fitter->model;
    fitter->best = *selection;
    fitter->best_score = selection_score(selection, residuals, model->rows);
    model->moves = selection->moves;
    memmove(model->residuals, residuals, (size_t)model->rows * sizeof *residuals);
    noise_weights(residuals, model->rows, model->weights);
}

static bool try_sets(Fitter *fitter, const LinearModel *model, int most, GError **error) {
    g_autofree double *residuals = g_new(double, (size_t)model->rows);
    Selection sets[SETS_TRIED];
    for (int i = 0, count = selection_choose_with_rivals(model, sets, most); i < count; i++) {
        if (!refine(fitter->predictor, model, &sets[i], residuals, error))
            return false;
        if (selection_score(&sets[i], residuals, model->rows) < fitter->best_score)
            accept(fitter, &sets[i], residuals);
    }
    return true;
}

// A row that is far out may be an outlier, or the only one that shows some key. So sets are chosen
// both with the rows' weights and without.
static bool fit_round(Fitter *fitter, GError **error) {
    LinearModel model = fitter->model;
    size_t bytes = (size_t)model.rows * sizeof(double);
    g_autofree double *residuals = model.residuals = g_memdup2(model.residuals, bytes);
    g_autofree double *weights = model.weights = g_memdup2(model.weights, bytes);
    if (!try_sets(fitter, &model, SETS_TRIED, error))
        return false;
    model.weights = NULL;
    return try_sets(fitter, &model, SETS_TRIED / 2, error);
}

// It ends with the slopes at the best fit.
static bool fit_in_rounds(Fitter *fitter, GError **error) {
    enum { KINDS_OF_STEP = 2 };
    int poor_rounds = 0;
    for (int round = 0; round < MOST_ROUNDS && poor_rounds < KINDS_OF_STEP; round++) {
        double score = fitter->best_score;
        if (!survey(fitter, round % KINDS_OF_STEP ? near_step : long_step, error) ||
            !fit_round(fitter, error))
            return false;
        poor_rounds = score - fitter->best_score < least_gain ? poor_rounds + 1 : 0;
    }
    return survey(fitter, long_step, error);
}

// Each fold is fitted on the linear model, choice of keys and all. Its held-out measurements are
// then simulated.
static bool cross_validate(const Fitter *fitter, double *residuals, GError **error) {
    int folds = MIN(fitter->model.rows, MOST_FOLDS);
    Moves moves[MOST_FOLDS];
    for (int fold = 0; fold < folds; fold++)
        moves[fold] = selection_choose(&fitter->model, (HeldOut){fold, folds}).moves;
    return predictor_run_each(fitter->predictor, moves, folds, residuals, error);
}

// ---- How sure each key is ----

static Moves deviations_of(const Fitter *fitter) {
    Selection none_added = selection_extend(&fitter->model, &fitter->best, NULL, 0);
    return selection_deviations(&fitter->model, &none_added);
}

// A faster link changes nothing once it no longer sets the pace. So a key that seems pinned down
// takes a step the fast way too, and keeps the weaker of its two slopes.
static bool take_weaker_slopes(Fitter *fitter, GError **error) {
    LinearModel *model = &fitter->model, fast;
    Moves deviations = deviations_of(fitter), steps = {0};
    bool seems_pinned[UNKNOWNS_MAX] = {0};
    for (int key = 0; key < model->unknowns->count; key++)
        seems_pinned[key] =
            deviations.of[key] <= pinned_deviation &&
            !unknown_is_at_fast_end(&model->unknowns->keys[key], model->moves.of[key]);
    bool has_run = survey_fast_way(fitter, seems_pinned, &fast, &steps, error);
    for (int key = 0; has_run && key < model->unknowns->count; key++)
        if (steps.of[key] != 0 && slope_size(&fast, key) < slope_size(model, key))
            cblas_dcopy(model->rows, model_slopes(&fast, key), 1, model_slopes(model, key), 1);
    g_free(fast.slopes);
    return has_run;
}

// The surest come first, in case there is no room for all.
static int list_pinned_keys(const Fitter *fitter, const Moves *deviations, int *keys) {
    int count = 0;
    for (int key = 0; key < fitter->model.unknowns->count; key++) {
        if (fitter->best.is_chosen[key] ||
            fitter->model.unknowns->keys[key].suspicion == SUSPECT_SIZE ||
            deviations->of[key] > pinned_deviation)
            continue;
        int place = count++;
        for (; place > 0 && deviations->of[keys[place - 1]] > deviations->of[key]; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
    return count;
}

// Their small moves are mostly noise, so they are fitted where they were, unless the user has named
// them and the moves gain. `centres` are the moves in any case.
static bool fit_pinned_keys(Fitter *fitter, const Moves *deviations, Moves *centres,
                            GError **error) {
    const LinearModel *model = &fitter->model;
    int keys[UNKNOWNS_MAX], count = list_pinned_keys(fitter, deviations, keys);
    Selection extended = selection_extend(model, &fitter->best, keys, count);
    *centres = model->moves;
    for (int key = 0; key < model->unknowns->count; key++) {
        extended.moves.of[key] = unknown_snap(&model->unknowns->keys[key], extended.moves.of[key]);
        if (!fitter->best.is_chosen[key])
            centres->of[key] = extended.moves.of[key];
    }
    g_autofree double *residuals = g_new(double, (size_t)model->rows);
    bool may_move = model->unknowns->are_named;
    if (may_move && !predictor_run(fitter->predictor, &extended.moves, residuals, error))
        return false;
    bool gains = may_move &&
                 noise_misfit(residuals, model->rows) < noise_misfit(model->residuals, model->rows);
    if (!gains)
        extended.moves = model->moves;
    accept(fitter, &extended, gains ? residuals : model->residuals);
    return true;
}

// ---- The outcome ----

// Of a fitted key, one that is not; and the other way round.
static const Unknown *alike_key(const Fitter *fitter, int key) {
    const LinearModel *model = &fitter->model;
    const Unknown *alike = NULL;
    double closest = alike_cosine;
    for (int other = 0; other < model->unknowns->count; other++) {
        double product =
            cblas_ddot(model->rows, model_slopes(model, key), 1, model_slopes(model, other), 1);
        double cosine = fabs(product) / (slope_size(model, key) * slope_size(model, other));
        if (fitter->best.is_chosen[other] != fitter->best.is_chosen[key] && cosine >= closest) {
            alike = &model->unknowns->keys[other];
            closest = cosine;
        }
    }
    return alike;
}

static KeyFit fit_of(const Fitter *fitter, int key, double centre, double deviation) {
    const Unknown *unknown = &fitter->model.unknowns->keys[key];
    double move = fitter->best.moves.of[key];
    // No step has been taken past the fast end of the assumed range, so that end still holds.
    double fastest = fmin(move, centre - DEVIATIONS * deviation);
    if (unknown_is_at_fast_end(unknown, move))
        fastest = fmax(fastest, unknown_fast_end(unknown));
    double one = unknown_value(unknown, fastest);
    double other = unknown_value(unknown, fmax(move, centre + DEVIATIONS * deviation));
    double value = unknown_value(unknown, move);
    bool stays_auto = !unknown->setting->value.known && value == unknown->start;
    return (KeyFit){
        .is_fitted = fitter->best.is_chosen[key] && !stays_auto,
        .value = value,
        .ends = {fmin(value, fmin(one, other)), fmax(value, fmax(one, other))},
        .has_left_range = unknown->assumption && (value < unknown->low || value > unknown->high),
        .moves_a_time = slope_size(&fitter->model, key) > 0,
        .alike = deviation > pinned_deviation ? alike_key(fitter, key) : NULL,
    };
}

static double mean_error(const double *residuals, int count) {
    return cblas_dasum(count, residuals, 1) / count;
}

static bool fit(Calibration *calibration, Fitter *fitter, GError **error) {
    int rows = fitter->model.rows;
    g_autofree double *held_out = g_new(double, (size_t)rows);
    accept(fitter, &(Selection){0}, calibration->before);
    if (!fit_in_rounds(fitter, error) || !cross_validate(fitter, held_out, error) ||
        !take_weaker_slopes(fitter, error))
        return false;
    // A fold whose machine cannot run a row has only the old one to predict it with.
    for (int row = 0; row < rows; row++)
        held_out[row] = isnan(held_out[row]) ? calibration->before[row] : held_out[row];
    Moves deviations = deviations_of(fitter), centres;
    if (!fit_pinned_keys(fitter, &deviations, &centres, error))
        return false;
    predictor_forget(fitter->predictor);
    if (!predictor_run(fitter->predictor, &fitter->best.moves, calibration->after, error))
        return false;

    for (int key = 0; key < calibration->unknowns.count; key++) {
        calibration->keys[key] = fit_of(fitter, key, centres.of[key], deviations.of[key]);
        calibration->fitted_count += calibration->keys[key].is_fitted;
    }
    bool is_met_by_any_fit =
        calibration_has_few_measurements(calibration) && calibration->fitted_count == rows;
    calibration->errors = (FitErrors){
        .before = mean_error(calibration->before, rows),
        .after = is_met_by_any_fit ? NAN : mean_error(calibration->after, rows),
        .cross_validated = mean_error(held_out, rows),
    };
    return true;
}

static bool read_inputs(Calibration *calibration, const Node *experiment, const char *table_path,
                        char *const *names, GError **error) {
    const Node *file = calibration->machine_file = node_get(experiment, "machine");
    if (!file)
        return mark_fail(experiment->mark, error,
                         "the experiment has no machine (add, for one, 'machine: coolidge')");
    return (calibration->machine = machine_read(file, error)) &&
           (calibration->measurements = measurements_read(experiment, table_path, error)) &&
           unknowns_choose(&calibration->unknowns, calibration->machine, file, names,
                           calibration->measurements, error);
}

Calibration *calibrate(const Node *experiment, const char *table_path, char *const *names,
                       TuneOptions options, GError **error) {
    g_autoptr(Calibration) calibration = g_new0(Calibration, 1);
    if (!read_inputs(calibration, experiment, table_path, names, error))
        return NULL;
    const Unknowns *unknowns = &calibration->unknowns;
    int rows = calibration->measurements->count;
    calibration->before = g_new(double, (size_t)rows);
    calibration->after = g_new(double, (size_t)rows);
    g_autoptr(Predictor) predictor =
        predictor_new(calibration->measurements, unknowns, options, calibration->before, error);
    if (!predictor)
        return NULL;
    g_autofree double *slopes = g_new0(double, (size_t)(rows * unknowns->count));
    g_autofree double *weights = g_new(double, (size_t)rows);
    Fitter fitter = {predictor, .model = {unknowns, rows, .residuals = calibration->after,
                                          .slopes = slopes, .weights = weights}};
    if (!fit(calibration, &fitter, error))
        return NULL;
    calibration->runs = predictor->runs;
    calibration->notes = g_ptr_array_ref(predictor->notes);
    return g_steal_pointer(&calibration);
}

void calibration_free(Calibration *calibration) {
    machine_free(calibration->machine);
    g_clear_pointer(&calibration->measurements, measurements_free);
    g_clear_pointer(&calibration->notes, g_ptr_array_unref);
    g_free(calibration->before);
    g_free(calibration->after);
    g_free(calibration);
}
