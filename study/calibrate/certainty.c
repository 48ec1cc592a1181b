#include "study/calibrate/certainty.h"

#include "study/calibrate/noise.h"

#include <cblas.h>
#include <math.h>

enum { DEVIATIONS = 2 };

// Two keys are alike if the cosine between their slopes is at least this.
static const double alike_cosine = 0.98;

// The standard deviations of the moves. The two ways differ, since a faster link changes nothing
// once it no longer sets the pace.
typedef struct {
    Moves slow_way, fast_way;
} Deviations;

// Its new range would be at most half as wide as its old one.
static bool is_narrow(const Unknown *unknown, double deviation) {
    return 2 * DEVIATIONS * deviation <= unknown->range_share / 2;
}

static double larger_deviation(const Deviations *deviations, int key) {
    return fmax(deviations->slow_way.of[key], deviations->fast_way.of[key]);
}

static bool is_determined(const LinearModel *model, const Deviations *deviations, int key) {
    return is_narrow(&model->unknowns->keys[key], larger_deviation(deviations, key));
}

// Only the keys that may get a range are worth a step the fast way.
static bool find_deviations(Predictor *predictor, const LinearModel *model, const Selection *best,
                            Deviations *deviations, GError **error) {
    deviations->slow_way = selection_deviations(model, best);
    bool is_wanted[UNKNOWNS_MAX] = {0};
    for (int key = 0; key < model->unknowns->count; key++) {
        const Unknown *unknown = &model->unknowns->keys[key];
        is_wanted[key] =
            (best->is_chosen[key] || is_narrow(unknown, deviations->slow_way.of[key])) &&
            !unknown_is_at_fast_end(unknown, model->moves.of[key]);
    }
    g_autoptr(LinearModel) fast_way = model_copy(model);
    if (!model_survey_fast_way(fast_way, predictor, is_wanted, error))
        return false;
    deviations->fast_way = selection_deviations(fast_way, best);
    return true;
}

// Those that are determined, though they did not ask to move. The surest come first, in case there
// is no room for all.
static int list_confirmed_keys(const LinearModel *model, const Selection *best,
                               const Deviations *deviations, int *keys) {
    int count = 0;
    for (int key = 0; key < model->unknowns->count; key++) {
        if (best->is_chosen[key] || model->unknowns->keys[key].suspicion == SUSPECT_SIZE ||
            !is_determined(model, deviations, key))
            continue;
        double deviation = larger_deviation(deviations, key);
        int place = count++;
        for (; place > 0 && larger_deviation(deviations, keys[place - 1]) > deviation; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
    return count;
}

// The small moves of confirmed keys are mostly noise. So they are made only if the user has named
// the keys, and the simulator agrees that they gain.
static bool move_if_asked(Predictor *predictor, const LinearModel *model, const Moves *moves,
                          Selection *best, GError **error) {
    if (!model->unknowns->are_named)
        return true;
    g_autofree double *residuals = g_new(double, (size_t)model->rows);
    if (!predictor_run(predictor, moves, residuals, error))
        return false;
    if (noise_misfit(residuals, model->rows) < noise_misfit(model->residuals, model->rows))
        best->moves = *moves;
    return true;
}

// Of a fitted key, one that is not; and the other way round.
static const Unknown *alike_key(const LinearModel *model, const Selection *best, int key) {
    const Unknown *alike = NULL;
    double closest = alike_cosine;
    for (int other = 0; other < model->unknowns->count; other++) {
        double product =
            cblas_ddot(model->rows, model_slopes(model, key), 1, model_slopes(model, other), 1);
        double cosine =
            fabs(product) / (model_slope_size(model, key) * model_slope_size(model, other));
        if (best->is_chosen[other] != best->is_chosen[key] && cosine >= closest) {
            alike = &model->unknowns->keys[other];
            closest = cosine;
        }
    }
    return alike;
}

// The range lies around the likeliest move, and takes in the one that was made.
static void find_ends(const Unknown *unknown, double move, double likeliest,
                      const Deviations *deviations, int key, double ends[ENDS]) {
    double slowest = fmax(move, likeliest + DEVIATIONS * deviations->slow_way.of[key]);
    double fastest = fmin(move, likeliest - DEVIATIONS * deviations->fast_way.of[key]);
    // No step has been taken past the fast end of the assumed range, so that end still holds.
    if (unknown_is_at_fast_end(unknown, move))
        fastest = fmax(fastest, unknown_fast_end(unknown));
    ends[END_LOW] = unknown_value(unknown, unknown->is_reciprocal ? slowest : fastest);
    ends[END_HIGH] = unknown_value(unknown, unknown->is_reciprocal ? fastest : slowest);
    // Rounding may have moved an end past the value.
    ends[END_LOW] = fmin(ends[END_LOW], unknown_value(unknown, move));
    ends[END_HIGH] = fmax(ends[END_HIGH], unknown_value(unknown, move));
}

static KeyFit fit_of(const LinearModel *model, const Selection *best, const Deviations *deviations,
                     int key) {
    const Unknown *unknown = &model->unknowns->keys[key];
    const Assumption *assumed = unknown->assumption;
    double value = unknown_value(unknown, best->moves.of[key]);
    bool stays_auto = !unknown->setting->value.known && value == unknown->start;
    return (KeyFit){
        .is_fitted = best->is_chosen[key] && !stays_auto,
        .value = value,
        .has_left_range =
            assumed && (value < assumed->ends[END_LOW] || value > assumed->ends[END_HIGH]),
        .moves_a_time = model_slope_size(model, key) > 0,
        .alike = is_determined(model, deviations, key) ? NULL : alike_key(model, best, key),
    };
}

bool certainty_settle(Predictor *predictor, const LinearModel *model, Selection *best, KeyFit *keys,
                      GError **error) {
    Deviations deviations;
    if (!find_deviations(predictor, model, best, &deviations, error))
        return false;
    int confirmed[UNKNOWNS_MAX], count = list_confirmed_keys(model, best, &deviations, confirmed);
    Selection extended = selection_extend(model, best, confirmed, count);
    if (!move_if_asked(predictor, model, &extended.moves, best, error))
        return false;
    Moves likeliest = best->moves;
    for (int i = 0; i < count; i++) {
        best->is_chosen[confirmed[i]] = extended.is_chosen[confirmed[i]];
        likeliest.of[confirmed[i]] = extended.moves.of[confirmed[i]];
    }
    for (int key = 0; key < model->unknowns->count; key++) {
        keys[key] = fit_of(model, best, &deviations, key);
        find_ends(&model->unknowns->keys[key], best->moves.of[key], likeliest.of[key], &deviations,
                  key, keys[key].ends);
    }
    return true;
}
