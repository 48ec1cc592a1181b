#include "study/tune/trial_results.h"

#include <math.h>

static Fingerprint fingerprint_of(const Argument *output) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    long double sum = 0, squares = 0;
    for (int64_t i = 0, count = shape_words(&output->shape); i < count; i++) {
        long double value = layout_load(output->layout, output->buffer->data, i);
        value = fabsl(value) < 1e150 ? value : 0;
        sum += value * g_rand_double_range(random, -1, 1);
        squares += value * value;
    }
    return (Fingerprint){(double)sum, (double)sqrtl(squares)};
}

static bool is_unchecked_output(const Stage *stage, const Argument *argument) {
    for (guint i = 0; i < stage->files->len; i++)
        if (stage_file_at(stage, i)->argument == argument && stage_file_at(stage, i)->expected)
            return false;
    return argument->is_output && argument->buffer && !stage->plan->kernel->check;
}

TrialResults *trial_results_new(const Report *report) {
    TrialResults *results = g_new0(TrialResults, 1);
    results->title = report->title;
    results->figures = report->figures;
    results->is_checked = !report->run->pipeline->skips_checks;
    for (int i = 0; i < report->stage_count; i++) {
        const Stage *stage = report->stages[i].stage;
        results->stage_cycles[i] = stage->tally.busy_cycles;
        for (guint j = 0; j < stage->plan->arguments->len; j++) {
            if (!results->is_checked || !is_unchecked_output(stage, argument_at(stage->plan, j)))
                continue;
            int last = results->fingerprint_count++;
            results = g_realloc(results, trial_results_bytes(results));
            results->fingerprints[last] = fingerprint_of(argument_at(stage->plan, j));
        }
    }
    return results;
}

size_t trial_results_bytes(const TrialResults *results) {
    return sizeof *results + (size_t)results->fingerprint_count * sizeof(Fingerprint);
}

TrialResults *trial_results_copy(const TrialResults *results) {
    return results ? g_memdup2(results, trial_results_bytes(results)) : NULL;
}

bool trial_outputs_differ(const TrialResults *results, const TrialResults *other) {
    static const double tolerance = 1e-4;
    for (int i = 0; other && i < MIN(results->fingerprint_count, other->fingerprint_count); i++) {
        Fingerprint theirs = other->fingerprints[i];
        if (fabs(results->fingerprints[i].sum - theirs.sum) > tolerance * theirs.norm)
            return true;
    }
    return false;
}
