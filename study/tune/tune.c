#include "study/tune/tune.h"

#include "models/machine/read.h"
#include "study/sweep/preflight.h"
#include "study/tune/groupings.h"
#include "study/tune/lanes.h"
#include "study/tune/seeds.h"

enum {
    DEFAULT_BUDGET = 48,
    SMALL_SWEEP = 100,    // from this many points on, it runs a third of them,
    LARGEST_BUDGET = 200, // up to this
};

static void note_keys_left_out(Tuning *tuning, const Points *points) {
    for (guint i = 0; i < points->columns->len; i++) {
        const PointColumn *column = points_column(points, i);
        g_autofree char *place = mark_text(column->mark);
        if (!column->is_label && choices_leave_out(points, column))
            g_ptr_array_add(tuning->notes,
                            g_strdup_printf("%s: note: tune compares ways to solve one problem, so "
                                            "it does not sweep %s",
                                            place, column->name));
    }
}

static void note_doubtful_units(Tuning *tuning) {
    enum { MOST_NOTES = 10 };
    for (guint i = 0; i < tuning->trials->len && tuning->notes->len < MOST_NOTES; i++) {
        const Trial *trial = tuning->trials->pdata[i];
        const Node *node = node_get(trial->experiment, "machine");
        g_autoptr(Machine) machine = node ? machine_read(node, NULL) : NULL;
        if (machine)
            settings_add_notes(machine->settings, tuning->notes);
    }
}

static bool search_sweep(Tuner *tuner, const Trial *file, const Choices *choices, GError **error) {
    int64_t count = grid_points(&choices->grid);
    tuner->tuning->points = (double)count;
    if (!tuner->options.budget)
        tuner->tuning->budget =
            count < SMALL_SWEEP ? MIN(count + 2, SMALL_SWEEP / 3) : MIN(count / 3, LARGEST_BUDGET);
    return seeds_try_file(tuner, file, error) && lanes_search_sweep(tuner, file, choices, error);
}

static bool search_mappings(Tuner *tuner, const Trial *file, GError **error) {
    g_autoptr(Run) plans = run_plan(file->experiment, error);
    return plans && seeds_try_file(tuner, file, error) && seeds_balance_clusters(tuner, error) &&
           groupings_try(tuner, error) && seeds_try_alternatives(tuner, plans, error) &&
           (!tuner->tuning->best || lanes_search_mappings(tuner, error));
}

// The points are NULL if there is no sweep.
static Tuning *search(const Node *experiment, const Points *points, TuneOptions options,
                      GError **error) {
    g_autoptr(Tuning) tuning = tuning_new(options.budget ? options.budget : DEFAULT_BUDGET);
    g_autoptr(Tuner) tuner = tuner_new(tuning, options);
    g_autoptr(Trial) file = trial_new(experiment);
    g_autoptr(Choices) swept = points ? choices_of_sweep(points) : NULL;
    if (swept && swept->grid.rank ? !search_sweep(tuner, file, swept, error)
                                  : !search_mappings(tuner, file, error))
        return NULL;
    return g_steal_pointer(&tuning);
}

static bool check_winner(const Tuning *tuning, int workers, GError **error) {
    g_autoptr(GPtrArray) winner = g_ptr_array_new();
    g_ptr_array_add(winner, tuning->best);
    if (!trials_check(winner, workers, error))
        return false;
    trial_compare_outputs(winner->pdata[0], tuning->trials->pdata[0]);
    return true;
}

// A search that goes by time alone may be drawn to variants that are fast because they are wrong.
static Tuning *search_right_ones(const Node *experiment, const Points *points, TuneOptions options,
                                 GError **error) {
    g_autoptr(Tuning) tuning = search(experiment, points, options, error);
    if (!tuning || !tuning->best)
        return g_steal_pointer(&tuning);
    double cycles = trial_cycles(tuning->best);
    if (!check_winner(tuning, options.workers, error))
        return NULL;
    // They differ too if a kernel's time depends on its values, although it says otherwise.
    if (trial_cycles(tuning->best) == cycles)
        return g_steal_pointer(&tuning);
    options.checks_all = true;
    return search(experiment, points, options, error);
}

Tuning *tune(const Node *experiment, TuneOptions options, GError **error) {
    g_autoptr(Points) points = NULL;
    if (node_get(experiment, "sweep") && !options.ignores_sweep &&
        (!(points = points_new(experiment, error)) || !preflight_check(points, error)))
        return NULL;
    g_autoptr(Tuning) tuning = search_right_ones(experiment, points, options, error);
    if (!tuning)
        return NULL;
    if (points)
        note_keys_left_out(tuning, points);
    note_doubtful_units(tuning);
    const Trial *own = tuning->trials->pdata[0];
    if (!tuning->best)
        error_set(error, own->status, "%s (and no other variant ran to the right result)",
                  own->failure);
    else if (!tuning->best->results->figures.check.compared &&
             !tuning->best->results->fingerprint_count)
        g_ptr_array_add(
            tuning->notes,
            g_strdup("note: the experiment has no outputs, so no variant's result is checked"));
    return tuning->best ? g_steal_pointer(&tuning) : NULL;
}
