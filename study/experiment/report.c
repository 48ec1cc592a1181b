#include "study/experiment/report.h"

#include "models/plan/graph.h"
#include "sim/config/format.h"
#include "study/experiment/energy.h"
#include "study/experiment/pipeline/home.h"
#include "study/experiment/sections.h"
#include "study/experiment/stage/figure.h"

#include <math.h>
#include <string.h>

// Over all stages and frames. A figure that is not known is -1.
typedef struct {
    int64_t useful, input_words;
    Tally tally;
} Totals;

static void add_stage(Totals *totals, const Stage *stage) {
    const Tally *tally = &stage->tally;
    int64_t useful = stage->plan->useful_operations, words = arguments_input_words(stage->plan);
    totals->useful = MIN(totals->useful, useful) < 0 ? -1 : totals->useful + useful * tally->frames;
    for (guint i = 0; i < stage->files->len; i++)
        if (stage_file_at(stage, i)->from)
            words -= ts_buffer_words(stage_file_at(stage, i)->argument->buffer);
    totals->input_words += words * tally->frames;
    totals->tally.executed += tally->executed;
    totals->tally.compared += tally->compared;
    totals->tally.wrong += tally->wrong;
    totals->tally.max_error = fmax(totals->tally.max_error, tally->max_error);
}

static json_t *experiment_of(const Run *run) {
    json_t *experiment = json_pack("{si so}", "format", FORMAT_VERSION, "machine",
                                   settings_to_json(run->machine->settings, NULL));
    if (run->deadline_seconds > 0)
        json_object_set_new(experiment, "deadline", json_sprintf("%.15g s", run->deadline_seconds));
    pipeline_to_json(run->pipeline, experiment);
    home_to_json(run->pipeline, experiment);
    json_object_set_new(experiment, "seed", json_integer((json_int_t)run->seed));
    return experiment;
}

typedef struct {
    bool is_used;
    ts_role role; // compute, if any of its tasks computes
    Cycle spent[CAUSE_COUNT];
} PeTotals;

static json_t *pe_to_json(const PeTotals *pe, int64_t cluster, int64_t index, Cycle end) {
    json_t *cycles = figure_causes(pe->spent);
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        end -= pe->spent[cause];
    json_object_set_new(cycles, cause_name(CAUSE_IDLE), json_integer(end));
    return json_pack("{sI sI so}", "cluster", (json_int_t)cluster, "pe", (json_int_t)index,
                     "cycles", cycles);
}

// Fills the two arrays, and counts the PEs of each role.
static void list_pes(const Run *run, json_t *pes, json_t *tasks, int64_t *roles) {
    int64_t per_cluster = run->machine->pes_per_cluster,
            count = run->machine->clusters * per_cluster;
    g_autofree PeTotals *totals =
        g_new0(PeTotals, (size_t)(count + edge_port_count(&run->machine->noc)));
    for (guint i = 0; i < run->engine->tasks->len; i++) {
        const ts_task *task = run_task_at(run, i);
        PeTotals *pe = &totals[task->cluster * per_cluster + task->pe];
        pe->role = pe->is_used ? MIN(pe->role, task->def.role) : task->def.role;
        pe->is_used = true;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            pe->spent[cause] += task->core.spent[cause];
    }
    for (guint i = 0; i < run->stages->len; i++) {
        const Stage *stage = run_stage_at(run, i);
        for (guint j = 0; j < stage->plan->tasks->len; j++) {
            const ts_task *task = stage->plan->tasks->pdata[j];
            json_array_append_new(tasks,
                                  json_pack("{ss ss ss si si}", "name", task->core.name, "stage",
                                            stage->name, "role", graph_role_name(task->def.role),
                                            "cluster", task->cluster, "pe", task->pe));
        }
    }
    for (int64_t i = 0; i < count; i++) {
        if (totals[i].is_used) {
            roles[totals[i].role]++;
            json_array_append_new(
                pes, pe_to_json(&totals[i], i / per_cluster, i % per_cluster, run->engine->end));
        }
    }
}

static int compare_resources(const void *a, const void *b) {
    const Resource *left = *(Resource *const *)a, *right = *(Resource *const *)b;
    int order = strcmp(left->kind, right->kind);
    return order ? order : strverscmp(left->name, right->name);
}

// Sorted, because parts are made when they are first used, in an order that depends on the engine.
static json_t *resources_of(const Engine *engine) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, engine->resources, NULL, NULL);
    g_ptr_array_sort(sorted, compare_resources);
    json_t *resources = json_array();
    for (guint i = 0; i < sorted->len; i++) {
        const Resource *resource = sorted->pdata[i];
        double busy = resource_busy_cycles(resource);
        if (busy > 0)
            json_array_append_new(resources,
                                  json_pack("{ss ss sI sf}", "name", resource->name, "kind",
                                            resource->kind, "bytes", (json_int_t)resource->bytes,
                                            "utilization", busy / (double)engine->end));
    }
    return resources;
}

static json_t *machine_of(const Machine *machine) {
    return json_pack("{ss sI sI sI sI}", "name", machine->name, "clusters",
                     (json_int_t)machine->clusters, "pes_per_cluster",
                     (json_int_t)machine->pes_per_cluster, "columns",
                     (json_int_t)machine->noc.columns, "rows", (json_int_t)machine->noc.rows);
}

static json_t *bytes_of(const Chip *chip) {
    return json_pack("{sI sI sI sI}", "ddr_read", (json_int_t)chip->ddr.read_bytes, "ddr_written",
                     (json_int_t)chip->ddr.written_bytes, "noc",
                     (json_int_t)chip_network_bytes(chip), "scratchpad_peak",
                     (json_int_t)chip_scratchpad_peak_bytes(chip));
}

static json_t *profile_of(const Run *run) {
    json_t *profile = json_array();
    for (guint i = 0; i < run->stages->len; i++) {
        const Stage *stage = run_stage_at(run, i);
        if (!stage->plan->profile)
            continue;
        json_t *entry = json_pack("{ss}", "stage", stage->name);
        json_object_update(entry, stage->plan->profile);
        json_array_append_new(profile, entry);
    }
    return profile;
}

json_t *report_new(const Run *run) {
    const Machine *machine = run->machine;
    Totals totals = {0};
    for (guint i = 0; i < run->stages->len; i++)
        add_stage(&totals, run_stage_at(run, i));
    // Checks of earlier stages say nothing for a last one that has none.
    if (!totals.tally.wrong && !run_stage_at(run, run->stages->len - 1)->tally.compared)
        totals.tally.compared = 0;
    const ts_plan *only = run->stages->len == 1 ? run_stage_at(run, 0)->plan : NULL;
    int64_t w = only ? only->w : -1;
    json_t *pes = json_array(), *tasks = json_array();
    int64_t roles[3] = {0}, tiles = machine->clusters * machine->pes_per_cluster;
    list_pes(run, pes, tasks, roles);

    int64_t peak = machine->pe.lanes * (machine->pe.fma ? 2 : 1);
    double cycles = (double)run->engine->end, seconds = cycles / (machine->clock_mhz * 1e6);
    double useful = totals.useful >= 0 ? (double)totals.useful : NAN;
    double busy_tiles = useful / (cycles * (double)peak);
    double q = (double)totals.tally.executed / (double)totals.input_words;
    const struct {
        const char *key;
        json_t *value;
    } entries[] = {
        {"format", json_integer(FORMAT_VERSION)},
        {"experiment", experiment_of(run)},
        {"verified", figure_verified(&totals.tally)},
        {"max_error", figure_max_error(&totals.tally)},
        {"cycles", json_integer(run->engine->end)},
        {"seconds", json_real(seconds)},
        {"gflops", figure_real(useful / seconds / 1e9)},
        {"ops", json_pack("{so sI}", "useful", figure_count(totals.useful), "executed",
                          (json_int_t)totals.tally.executed)},
        {"tiles", json_pack("{sI sI sI sI}", "compute", (json_int_t)roles[TS_COMPUTE], "memory",
                            (json_int_t)roles[TS_MEMORY], "io", (json_int_t)roles[TS_IO], "machine",
                            (json_int_t)tiles)},
        {"peak_ops_per_tile_cycle", json_integer(peak)},
        {"efficiency", figure_real(busy_tiles / (double)json_array_size(pes))},
        {"efficiency_compute", figure_real(busy_tiles / (double)roles[TS_COMPUTE])},
        {"efficiency_machine", figure_real(busy_tiles / (double)tiles)},
        {"w", figure_count(w)},
        {"q", figure_real(q)},
        {"w_over_q", figure_real(w >= 0 && isfinite(q) ? (double)w / q : NAN)},
        {"bytes", bytes_of(run->chip)},
        {"energy", energy_report(run)},
        {"metrics", only ? json_incref(only->metrics) : json_object()},
        {"profile", profile_of(run)},
        {"deadline", section_of_deadline(run)},
        {"frames", section_of_frames(run)},
        {"stages", section_of_stages(run)},
        {"handovers", section_of_handovers(run)},
        {"machine", machine_of(machine)},
        {"pes", pes},
        {"tasks", tasks},
        {"resources", resources_of(run->engine)},
    };
    json_t *report = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        json_object_set_new(report, entries[i].key, entries[i].value);
    return report;
}

json_t *report_of_experiment(const Node *experiment, RunOptions options, GError **error) {
    g_autoptr(Run) run = run_new(experiment, options, error);
    return run && run_until(run, CYCLE_NEVER, error) == ENGINE_FINISHED ? report_new(run) : NULL;
}

json_t *report_get(const json_t *report, const char *key) {
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1)
        report = json_object_getn(report, key, (size_t)(dot - key));
    return json_object_get(report, key);
}

double report_number(const json_t *report, const char *key) {
    const json_t *value = report_get(report, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool report_has_failed(const json_t *report) {
    return json_is_false(report_get(report, "verified")) ||
           json_is_false(report_get(report, "deadline.met"));
}
