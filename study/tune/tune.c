// First a few seeds: the file, its default mappings, and the other style or hand-over. Then the
// file's sweep is searched or, without one, the mapping keys around the best seed. A pipeline has a
// search for each stage, and one simulation tries a point of each, timed by that stage's cycles.
#include "study/tune/tune.h"

#include "study/report.h"
#include "study/sweep/preflight.h"
#include "study/tune/choices.h"

#include <math.h>
#include <string.h>

enum {
    DEFAULT_BUDGET = 48,
    SMALL_SWEEP = 100,    // from this many points on, it runs a third of them,
    LARGEST_BUDGET = 200, // up to this
    PLANS_PER_RUN = 40,   // that a search may look at, for each run of its budget
    PATIENCE = 3,         // a run is given up at this many times the best so far
};

// A stage that takes less of the run than this is left as it is.
static const double least_share = 0.01;

typedef struct {
    struct Tuner *tuner;
    int stage; // whose cycles are the cost, or -1 for the whole run's time
    Choices *choices;
    Search *search;
    GHashTable *seen; // the experiments, with their defaults filled in, that have been tried
    int64_t plans;
} Lane;

typedef struct Tuner {
    Tuning *tuning;
    TuneOptions options;
    Trial *origin;     // what the points are applied to
    Run *origin_plans; // of a pipeline
    GPtrArray *lanes;
    Trial *draft; // of the next simulation, with the points of the lanes so far
    double fewest_operations;
} Tuner;

static void lane_free(Lane *lane) {
    search_free(lane->search);
    choices_free(lane->choices);
    g_hash_table_unref(lane->seen);
    g_free(lane);
}

static char *signature_of(const Run *run, int stage) {
    g_autoptr(json_t) keys = json_object();
    if (stage >= 0) {
        stage_to_json(run_stage_at(run, (guint)stage), keys);
    } else {
        json_object_set_new(keys, "machine", settings_to_json(run->machine->settings, NULL));
        pipeline_to_json(run->pipeline, keys);
    }
    return json_dumps(keys, JSON_COMPACT);
}

// No run can be faster than its slowest stage with every task at its peak. An algorithm may do with
// fewer operations than count as useful, so this allows for a quarter fewer than any run has done.
static double least_seconds(const Run *run, double fewest_operations) {
    const Machine *machine = run->machine;
    double useful = 0, slowest = 0;
    for (guint i = 0; i < run->stages->len; i++) {
        const ts_plan *plan = run_stage_at(run, i)->plan;
        double operations = (double)(MAX(plan->useful_operations, 0) * run->pipeline->frames);
        useful += operations;
        slowest = fmax(slowest, operations / plan->tasks->len);
    }
    double peak = (double)machine->pe.lanes * (machine->pe.fma ? 2 : 1) * machine->clock_mhz * 1e6;
    return 0.75 * fmin(fewest_operations / useful, 1) * slowest / peak;
}

static bool hands_over_alike(const Run *a, const Run *b) {
    for (guint i = 0; i < a->stages->len; i++)
        if (run_stage_at(a, i)->handover != run_stage_at(b, i)->handover)
            return false;
    return true;
}

// Plans a trial, and says whether it is worth simulating.
static bool screen(Tuner *tuner, Trial *trial, GHashTable *seen, int stage) {
    Tuning *tuning = tuner->tuning;
    g_autoptr(Run) run = trial_plan(trial);
    // A mapping that crowds a hand-over out would also change the times of other stages.
    if (!run || (stage >= 0 && !hands_over_alike(run, tuner->origin_plans))) {
        tuning->unfit++;
        return false;
    }
    if (!g_hash_table_add(seen, signature_of(run, stage))) {
        tuning->repeated++;
        return false;
    }
    double best = trial_seconds(tuning->best);
    if (isinf(best))
        return true;
    if (least_seconds(run, tuner->fewest_operations) > best) {
        tuning->bounded++;
        return false;
    }
    trial->limit = (Cycle)fmin(ceil(PATIENCE * best * run->machine->clock_mhz * 1e6), CYCLE_LIMIT);
    return true;
}

// Takes the trials.
static bool run_batch(Tuner *tuner, GPtrArray *batch, GError **error) {
    Tuning *tuning = tuner->tuning;
    for (guint i = 0; i < batch->len; i++)
        g_ptr_array_add(tuning->trials, batch->pdata[i]);
    if (!trials_run(batch, tuner->options.workers, error))
        return false;
    tuning->evaluated += batch->len;
    for (guint i = 0; i < batch->len; i++) {
        const Trial *trial = batch->pdata[i];
        if (trial_seconds(trial) < trial_seconds(tuning->best))
            tuning->best = trial;
        tuner->fewest_operations =
            fmin(tuner->fewest_operations, report_number(trial->report, "ops.executed"));
    }
    if (tuner->options.on_progress)
        tuner->options.on_progress(tuning->evaluated, tuning->budget);
    return true;
}

// Takes the trial, and simulates it if it is new and the budget allows. The file's is always kept.
static bool run_one(Tuner *tuner, Trial *trial, GHashTable *seen, GError **error) {
    Tuning *tuning = tuner->tuning;
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    if (tuning->evaluated < tuning->budget && screen(tuner, trial, seen, -1))
        g_ptr_array_add(batch, trial);
    else if (!tuning->trials->len)
        g_ptr_array_add(tuning->trials, trial);
    else
        trial_free(trial);
    return run_batch(tuner, batch, error);
}

static Trial *with_default_mappings(const Trial *file) {
    Trial *trial = trial_copy(file);
    const Node *stages = node_get(file->experiment, "stages");
    if (node_get(file->experiment, "mapping"))
        trial_set(trial, "mapping={}");
    for (guint i = 0; i < node_count(stages); i++) {
        const Node *stage = node_at(stages, i);
        const Node *name = node_get(stage, node_get(stage, "name") ? "name" : "kernel");
        if (name && name->text && node_get(stage, "mapping"))
            trial_set(trial, "stages.%s.mapping={}", name->text);
    }
    return trial;
}

static Trial *with_handover(const Trial *from, const Pipeline *pipeline, const char *kind) {
    Trial *trial = trial_copy(from);
    trial_set(trial, "handover=%s", kind);
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (node_get(pipeline_stage(pipeline, i)->map, "handover"))
            trial_set(trial, "stages.%s.handover=%s", pipeline_stage(pipeline, i)->name, kind);
    return trial;
}

static bool run_alternatives(Tuner *tuner, const Run *file, GHashTable *seen, GError **error) {
    static const char *const handovers[] = {"auto", "scratchpad", "ddr"};
    static const char *const styles[] = {"stream", "blocked"};
    const Tuning *tuning = tuner->tuning;
    const Trial *from = tuning->best ? tuning->best : tuning->trials->pdata[0];
    for (size_t i = 0; file->pipeline->handovers->len && i < G_N_ELEMENTS(handovers); i++)
        if (!run_one(tuner, with_handover(from, file->pipeline, handovers[i]), seen, error))
            return false;
    if (node_get(from->experiment, "data")) {
        Trial *spread = trial_copy(from);
        trial_set(spread, "data=auto");
        if (!run_one(tuner, spread, seen, error))
            return false;
    }
    const Stage *stage = run_stage_at(file, 0);
    const ts_kernel *kernel = stage->plan->kernel;
    bool has_both = kernel->stream && kernel->blocked && stage->plan->share.has_dma;
    for (size_t i = 0; has_both && file->stages->len == 1 && i < G_N_ELEMENTS(styles); i++) {
        g_autofree char *key = mapping_key_of(file->pipeline, stage);
        Trial *trial = trial_copy(tuning->trials->pdata[0]);
        trial_set(trial, "%s={style: %s}", key, styles[i]);
        if (!run_one(tuner, trial, seen, error))
            return false;
    }
    return true;
}

static double cycles_of_stage(const Trial *trial, guint stage) {
    return report_number(json_array_get(report_get(trial->report, "stages"), stage), "cycles");
}

static double cost_of(const Lane *lane, const Trial *trial) {
    bool is_whole = lane->stage < 0 || isinf(trial_seconds(trial));
    return is_whole ? trial_seconds(trial) : cycles_of_stage(trial, (guint)lane->stage);
}

// Takes the choices.
static Lane *add_lane(Tuner *tuner, Choices *choices, int stage, GHashTable *seen) {
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){tuner,
                   stage,
                   choices,
                   search_new(choices->grid, choices->start >= 0),
                   g_hash_table_ref(seen),
                   0};
    g_ptr_array_add(tuner->lanes, lane);
    return lane;
}

static GHashTable *seen_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
}

static void add_mapping_lanes(Tuner *tuner, GHashTable *seen) {
    const Trial *best = tuner->tuning->seed = tuner->tuning->best;
    trial_free(tuner->origin);
    tuner->origin = trial_copy(best);
    const Run *run = tuner->origin_plans = trial_plan(tuner->origin);
    tuner->tuning->points = 1;
    for (guint i = 0; run && i < run->stages->len; i++) {
        bool is_alone = run->stages->len == 1;
        if (cycles_of_stage(best, i) < least_share * trial_cycles(best) && !is_alone)
            continue;
        g_autoptr(GHashTable) own = is_alone ? g_hash_table_ref(seen) : seen_new();
        Choices *choices = choices_of_mapping(run->pipeline, run_stage_at(run, i));
        Lane *lane = add_lane(tuner, choices, is_alone ? -1 : (int)i, own);
        g_hash_table_add(own, signature_of(run, lane->stage));
        search_observe(lane->search, choices->start, fmax(cost_of(lane, best), 1e-30));
        tuner->tuning->points *= (double)grid_points(&choices->grid);
    }
}

static bool accept(void *context, int64_t point) {
    Lane *lane = context;
    Tuner *tuner = lane->tuner;
    if (++lane->plans > PLANS_PER_RUN * tuner->tuning->budget)
        return false;
    g_autoptr(Trial) trial = trial_copy(tuner->draft);
    choices_apply(lane->choices, point, trial);
    if (screen(tuner, trial, lane->seen, lane->stage)) {
        trial_free(tuner->draft);
        tuner->draft = g_steal_pointer(&trial);
        return true;
    }
    if (trial->failure && lane->stage < 0)
        g_ptr_array_add(tuner->tuning->trials, g_steal_pointer(&trial));
    return false;
}

// Returns a trial with the next point of each lane, which it also gives in `points`; or NULL.
static Trial *propose(Tuner *tuner, int64_t *points) {
    double daring = 1 - (double)tuner->tuning->evaluated / (double)tuner->tuning->budget;
    bool has_any = false;
    tuner->draft = trial_copy(tuner->origin);
    for (guint i = 0; i < tuner->lanes->len; i++) {
        Lane *lane = tuner->lanes->pdata[i];
        points[i] = lane->choices->grid.rank ? search_next(lane->search, daring, accept, lane) : -1;
        has_any |= points[i] >= 0;
    }
    if (!has_any)
        g_clear_pointer(&tuner->draft, trial_free);
    return g_steal_pointer(&tuner->draft);
}

static bool run_lanes(Tuner *tuner, int64_t budget, GError **error) {
    enum { LARGEST_BATCH = 16 };
    int64_t size = CLAMP(budget / 8, 2, LARGEST_BATCH), points[LARGEST_BATCH][MAX_STAGES];
    for (;;) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        for (Trial *next; batch->len < MIN(size, budget - tuner->tuning->evaluated) &&
                          (next = propose(tuner, points[batch->len]));)
            g_ptr_array_add(batch, next);
        if (!batch->len)
            return true;
        if (!run_batch(tuner, batch, error))
            return false;
        for (guint i = 0; i < batch->len; i++) {
            for (guint j = 0; j < tuner->lanes->len; j++) {
                Lane *lane = tuner->lanes->pdata[j];
                if (points[i][j] >= 0)
                    search_observe(lane->search, points[i][j],
                                   fmax(cost_of(lane, batch->pdata[i]), 1e-30));
            }
        }
    }
}

static double gain_of(const Lane *lane) {
    return cost_of(lane, lane->tuner->tuning->seed) - search_least_cost(lane->search);
}

static int compare_gains(const void *a, const void *b) {
    double left = gain_of(*(Lane *const *)a), right = gain_of(*(Lane *const *)b);
    return (left < right) - (left > right);
}

static bool run_bests_together(Tuner *tuner, GHashTable *seen, GError **error) {
    // A stage's time also shifts a little with what the others do.
    double least_gain = 0.001 * trial_cycles(tuner->tuning->seed);
    Trial *together = trial_copy(tuner->origin);
    g_ptr_array_sort(tuner->lanes, compare_gains);
    for (guint i = 0; i < tuner->lanes->len && gain_of(tuner->lanes->pdata[i]) > least_gain; i++) {
        const Lane *lane = tuner->lanes->pdata[i];
        Trial *alone = trial_copy(tuner->origin);
        choices_apply(lane->choices, search_best(lane->search), alone);
        g_ptr_array_add(tuner->tuning->stage_bests, alone);
        choices_apply(lane->choices, search_best(lane->search), together);
    }
    return run_one(tuner, together, seen, error);
}

// Adds a lane for the sweep, unless it has nothing to tune.
static void add_sweep_lane(Tuner *tuner, const Points *points, GHashTable *seen) {
    Tuning *tuning = tuner->tuning;
    for (guint i = 0; i < points->columns->len; i++) {
        const PointColumn *column = points_column(points, i);
        g_autofree char *place = mark_text(column->mark);
        if (!column->is_label && choices_leave_out(points, column))
            g_ptr_array_add(tuning->notes,
                            g_strdup_printf("%s: note: tune compares ways to solve one problem, so "
                                            "it does not sweep %s",
                                            place, column->name));
    }
    Choices *choices = choices_of_sweep(points);
    int64_t count = grid_points(&choices->grid);
    if (count == 1) {
        choices_free(choices);
        return;
    }
    add_lane(tuner, choices, -1, seen);
    tuning->points = (double)count;
    if (!tuner->options.budget)
        tuning->budget =
            count < SMALL_SWEEP ? MIN(count + 2, SMALL_SWEEP / 3) : MIN(count / 3, LARGEST_BUDGET);
}

static bool search_all(Tuner *tuner, const Points *points, GError **error) {
    Tuning *tuning = tuner->tuning;
    g_autoptr(GHashTable) seen = seen_new();
    if (points)
        add_sweep_lane(tuner, points, seen);
    bool is_swept = tuner->lanes->len > 0;
    g_autoptr(Run) file = is_swept ? NULL : run_plan(tuner->origin->experiment, error);
    if (!is_swept && !file)
        return false;
    Trial *own = trial_copy(tuner->origin);
    own->report = json_incref(tuner->options.report);
    if (!run_one(tuner, own, seen, error) ||
        !run_one(tuner, with_default_mappings(tuner->origin), seen, error) ||
        (!is_swept && !run_alternatives(tuner, file, seen, error)))
        return false;
    if (!is_swept && tuning->best)
        add_mapping_lanes(tuner, seen);
    bool has_many = !is_swept && file->stages->len > 1 && tuning->best;
    return run_lanes(tuner, tuning->budget - has_many, error) &&
           (!has_many || run_bests_together(tuner, seen, error));
}

Tuning *tune(const Node *experiment, TuneOptions options, GError **error) {
    g_autoptr(Points) points = NULL;
    if (node_get(experiment, "sweep") && !options.ignores_sweep &&
        (!(points = points_new(experiment, error)) || !preflight_check(points, error)))
        return NULL;
    g_autoptr(Tuning) tuning = g_new(Tuning, 1);
    *tuning = (Tuning){trials_new(), trials_new(),
                       .budget = options.budget ? options.budget : DEFAULT_BUDGET,
                       .notes = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free);
    Tuner tuner = {tuning, options, trial_new(experiment), .lanes = lanes,
                   .fewest_operations = INFINITY};
    bool has_ended = search_all(&tuner, points, error);
    g_clear_pointer(&tuner.origin_plans, run_free);
    trial_free(tuner.origin);
    if (!has_ended)
        return NULL;
    const Trial *file = tuning->trials->pdata[0];
    if (!tuning->best)
        error_set(error, file->status, "%s (and no other variant ran to the right result)",
                  file->failure);
    return tuning->best ? g_steal_pointer(&tuning) : NULL;
}

void tuning_free(Tuning *tuning) {
    g_ptr_array_unref(tuning->trials);
    g_ptr_array_unref(tuning->stage_bests);
    g_ptr_array_unref(tuning->notes);
    g_free(tuning);
}
