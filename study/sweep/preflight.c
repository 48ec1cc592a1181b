// Only run_new knows which keys an experiment takes. So a key is tried by giving it a probe, a
// value that nothing accepts: reading stops there, before any planning, and the error says whether
// it was the value or the key that was refused.
#include "study/sweep/preflight.h"

#include "study/experiment/figures_json.h"
#include "study/experiment/file.h"
#include "study/workers.h"

#include <string.h>

#define PROBE "(probe)"

// The distinct kernels that are tried, in a sweep over kernels.
enum { MAX_KERNELS = 16 };

typedef struct {
    const Points *points;
    guint kernel_count;
    int64_t kernel_points[MAX_KERNELS]; // the first point with each
} Trials;

static void put_probe(Node *experiment, const char *key, Mark key_mark) {
    Node *probe = node_new(NODE_LIST, key_mark);
    probe->mark = (Mark){.source = PROBE};
    experiment_put(experiment, key, probe, NULL);
}

// Fails with whatever is refused before the probe.
static json_t *read_up_to_probe(const Node *experiment, GError **error) {
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Run) run = run_new(experiment, (RunOptions){0}, &refusal);
    if (run || strstr(refusal->message, PROBE))
        return json_object();
    g_propagate_error(error, g_steal_pointer(&refusal));
    return NULL;
}

// Job 0 reads the base, and job 1 the first point, as far as `outputs`, which is read last.
static json_t *try_file(void *context, int64_t job, GError **error) {
    const Points *points = context;
    g_autoptr(Node) experiment =
        job ? points_experiment(points, 0, error) : node_copy(points->base);
    if (!experiment)
        return NULL;
    const Node *stages = node_get(experiment, "stages");
    bool has_stage = node_count(stages) && node_at(stages, 0)->kind == NODE_MAP;
    put_probe(has_stage ? node_at(stages, 0) : experiment, "outputs", experiment->mark);
    return read_up_to_probe(experiment, error);
}

static bool expect_readable(const Points *points, GError **error) {
    g_autoptr(json_t) results =
        workers_collect(&(Jobs){2, .context = (void *)points, .work = try_file}, error);
    const json_t *base = json_array_get(results, 0), *message = json_object_get(base, "error");
    if (!message || !json_equal(base, json_array_get(results, 1)))
        return results != NULL;
    return error_set(error, (Status)json_integer_value(json_object_get(base, "status")), "%s",
                     json_string_value(message));
}

// Other swept values could be refused first, and hide the key. Only what the base lacks is added.
static void complete(Node *experiment, const Points *points, const char *key, int64_t point) {
    int column = points_find(points, key);
    bool is_needed = column >= 0 && (!node_get(experiment, key) || strcmp(key, "kernel") == 0);
    Node *value = is_needed ? points_value(points, point, (guint)column, NULL) : NULL;
    if (value)
        node_put(experiment, key, value);
}

// The result is the refusal of the key, or null.
static json_t *try_key(void *context, int64_t job, GError **error) {
    (void)error;
    const Trials *trials = context;
    const Points *points = trials->points;
    guint index = (guint)job / trials->kernel_count;
    int64_t point = trials->kernel_points[job % trials->kernel_count];
    const PointColumn *column = points_column(points, index);
    if (column->is_label)
        return json_null();
    g_autoptr(Node) experiment = node_copy(points->base);
    complete(experiment, points, "machine", point);
    complete(experiment, points, "kernel", point);
    g_autoptr(GError) refusal = NULL;
    if (!experiment_put(experiment, column->name, node_new(NODE_NULL, column->mark), &refusal))
        return json_string(refusal->message);
    put_probe(experiment, column->name, column->mark);
    json_decref(read_up_to_probe(experiment, &refusal));
    bool is_unknown =
        refusal && g_regex_match_simple("unknown key|not keys with values|belongs to a stage",
                                        refusal->message, G_REGEX_RAW, 0);
    return is_unknown ? json_string(refusal->message) : json_null();
}

static void find_kernels(Trials *trials, guint column) {
    const Points *points = trials->points;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int64_t point = 0; point < points->count && trials->kernel_count < MAX_KERNELS; point++)
        if (g_hash_table_add(seen, points_text(points, point, column)))
            trials->kernel_points[trials->kernel_count++] = point;
}

// In a sweep over kernels, it is enough that one of them has the key.
static bool expect_keys(const Points *points, GError **error) {
    Trials trials = {.points = points};
    int kernel_column = points_find(points, "kernel");
    if (kernel_column >= 0)
        find_kernels(&trials, (guint)kernel_column);
    trials.kernel_count = MAX(trials.kernel_count, 1);
    Jobs jobs = {(int64_t)points->columns->len * trials.kernel_count, .context = &trials,
                 .work = try_key};
    g_autoptr(json_t) results = workers_collect(&jobs, error);
    for (size_t first = 0; first < json_array_size(results); first += trials.kernel_count) {
        guint refusals = 0;
        for (guint i = 0; i < trials.kernel_count; i++)
            refusals += json_is_string(json_array_get(results, first + i));
        if (refusals == trials.kernel_count)
            return error_set(error, STATUS_BAD_INPUT, "%s",
                             json_string_value(json_array_get(results, first)));
    }
    return results != NULL;
}

bool preflight_check(const Points *points, GError **error) {
    return expect_readable(points, error) && expect_keys(points, error);
}

static void note_labels_like_keys(const Points *points, const Run *run, json_t *notes) {
    const ts_plan *plan = run_stage_at(run, 0)->plan;
    for (guint i = 0; !run->pipeline->is_listed && i < points->columns->len; i++) {
        const PointColumn *column = points_column(points, i);
        g_autofree char *name = g_ascii_strdown(column->name, -1), *place = mark_text(column->mark);
        const char *section = settings_find(plan->problem, name)   ? "problem"
                              : settings_find(plan->mapping, name) ? "mapping"
                                                                   : NULL;
        if (column->is_label && section)
            json_array_append_new(
                notes, json_sprintf("%s: note: '%s' is only a label (to apply it, head it %s.%s)",
                                    place, column->name, section, name));
    }
}

json_t *preflight_notes(const Points *points, const Run *run) {
    json_t *notes = json_array();
    for (guint i = 0; i < run->stages->len; i++) {
        const GPtrArray *of_stage = run_stage_at(run, i)->plan->notes;
        for (guint j = 0; j < of_stage->len; j++)
            json_array_append_new(notes, text_to_json(of_stage->pdata[j]));
    }
    note_labels_like_keys(points, run, notes);
    return notes;
}
