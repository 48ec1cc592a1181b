#include "study/tune/tuner.h"

#include "models/plan/types.h"
#include "study/experiment/pipeline/resolved.h"

#include <malloc.h>
#include <math.h>

// A run is given up at this many times the best so far.
enum { PATIENCE = 3 };

Tuner *tuner_new(Tuning *tuning, TuneOptions options) {
    // Plans take tensors that they never touch. Fresh pages are free, but used ones must be
    // cleared.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    Tuner *tuner = g_new(Tuner, 1);
    *tuner = (Tuner){tuning, options, g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
                     INFINITY};
    return tuner;
}

void tuner_free(Tuner *tuner) {
    g_hash_table_unref(tuner->seen);
    g_free(tuner);
}

static char *signature_of(const Run *plans, uint64_t stages) {
    g_autoptr(json_t) keys = json_object();
    FOR_EACH_STAGE(stage, plans->pipeline, stages)
        json_object_set_new(keys, stage->name, pipeline_stage_to_json(plans->pipeline, stage));
    if (stages == WHOLE_RUN) {
        json_object_set_new(keys, "machine", settings_to_json(plans->machine->settings, NULL));
        pipeline_to_json(plans->pipeline, keys);
    }
    return json_dumps(keys, JSON_COMPACT);
}

void tuner_see(Tuner *tuner, const Trial *trial, const Run *plans, uint64_t stages) {
    g_hash_table_insert(tuner->seen, signature_of(plans, stages),
                        stages == WHOLE_RUN ? (Trial *)trial : NULL);
}

const Trial *tuner_find(const Tuner *tuner, const Run *plans) {
    g_autofree char *signature = signature_of(plans, WHOLE_RUN);
    const Trial *trial = g_hash_table_lookup(tuner->seen, signature);
    return trial && trial->results ? trial : NULL;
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
        bool is_fused = group_is_fused(pipeline_group_of(run->pipeline, run_stage_at(run, i)));
        double tiles = is_fused ? (double)plan->share.tiles : plan->tasks->len;
        // Integer adds have ALUs of their own, beside the multiplier.
        int64_t units = ts_is_integer(plan->task_type) ? machine->pe.capacity[UNIT_SLOT] : 1;
        slowest = fmax(slowest, operations / tiles / types_highest_peak(plan) / (double)units);
    }
    return 0.75 * fmin(fewest_operations / useful, 1) * slowest / machine_hertz(machine);
}

bool tuner_screen(Tuner *tuner, Trial *trial, const Run *plans, uint64_t stages) {
    Tuning *tuning = tuner->tuning;
    if (!plans) {
        tuning->unfit++;
        return false;
    }
    g_autofree char *signature = signature_of(plans, stages);
    if (g_hash_table_contains(tuner->seen, signature)) {
        tuning->repeated++;
        return false;
    }
    double best = trial_seconds(tuning->best);
    if (isfinite(best) && least_seconds(plans, tuner->fewest_operations) > best) {
        tuning->bounded++;
        return false;
    }
    tuner_see(tuner, trial, plans, stages);
    double limit = ceil(PATIENCE * best * plans->machine->clock_mhz * 1e6);
    trial->limit = isfinite(best) ? (Cycle)fmin(limit, CYCLE_LIMIT) : 0;
    return true;
}

bool tuner_run_batch(Tuner *tuner, GPtrArray *batch, GError **error) {
    Tuning *tuning = tuner->tuning;
    for (guint i = 0; i < batch->len; i++) {
        Trial *trial = batch->pdata[i];
        const Trial *file = tuning->trials->len ? tuning->trials->pdata[0] : NULL;
        if (tuner->options.checks_all || !file || file->status == STATUS_CHECK_FAILED)
            trial->checks = CHECK_ALWAYS;
        g_ptr_array_add(tuning->trials, trial);
        if (trial->plans)
            tuner_see(tuner, trial, trial->plans, WHOLE_RUN);
    }
    if (!trials_run(batch, tuner->options.workers, error))
        return false;
    tuning->evaluated += batch->len;
    for (guint i = 0; i < batch->len; i++) {
        Trial *trial = batch->pdata[i];
        trial_compare_outputs(trial, tuning->trials->pdata[0]);
        if (trial_beats(trial, tuning->best))
            tuning->best = trial;
        if (trial->results)
            tuner->fewest_operations =
                fmin(tuner->fewest_operations, (double)trial->results->figures.operations.executed);
    }
    progress_advance(tuner->options.progress, batch->len, tuning->budget - tuning->evaluated);
    return true;
}

bool tuner_try(Tuner *tuner, Trial *trial, GError **error) {
    Tuning *tuning = tuner->tuning;
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    bool has_budget = tuning->evaluated < tuning->budget;
    const Run *plans = has_budget ? trial_plan(trial) : NULL;
    if (has_budget && tuner_screen(tuner, trial, plans, WHOLE_RUN))
        g_ptr_array_add(batch, trial);
    else if (!tuning->trials->len) // the file's own is always kept
        g_ptr_array_add(tuning->trials, trial);
    else
        trial_free(trial);
    return tuner_run_batch(tuner, batch, error);
}
