#include "study/classify/classify.h"

#include "frontends/opencl/host/kernel.h"
#include "models/pe/dataflow.h"
#include "sim/config/embedded.h"
#include "study/classify/growth.h"
#include "study/classify/measure.h"
#include "study/experiment/file.h"
#include "study/experiment/report.h"
#include "study/experiment/stage/catalogue.h"
#include "study/workers.h"

#include <math.h>

enum { MAX_SIZES = 64, ENOUGH_OPERATIONS = 250000 };

static Node *experiment_for_kernel(const char *name) {
    g_autofree char *directory = g_get_current_dir();
    Mark mark = {.source = g_intern_string(name), .directory = g_intern_string(directory)};
    Node *experiment = node_new(NODE_MAP, mark);
    node_put(experiment, "machine", node_new_scalar("coolidge", mark));
    node_put(experiment, "kernel", node_new_scalar(name, mark));
    return experiment;
}

Node *classify_read(const char *name, char *const *assignments, GError **error) {
    bool is_kernel = catalogue_find(name) || g_str_has_suffix(name, ".c") ||
                     g_str_has_suffix(name, ".cl") ||
                     (!strpbrk(name, "./") && !g_file_test(name, G_FILE_TEST_EXISTS));
    if (!is_kernel)
        return experiment_read(name, assignments, error);
    g_autoptr(Node) experiment = embedded_read("classify", name);
    if (!experiment)
        experiment = experiment_for_kernel(name);
    for (; assignments && *assignments; assignments++)
        if (!experiment_set(experiment, *assignments, error))
            return NULL;
    return g_steal_pointer(&experiment);
}

const char *classify_slopes(double w, double q) {
    return w < 0.25                    ? "bounded"
           : w - q < 0.25              ? "constant"
           : q < 0.05 || w - q >= 0.93 ? "linear"
                                       : "sub-linear";
}

typedef struct {
    Growth growth;
    const ts_kernel *kernel;
    GPtrArray *points; // that were measured
    int too_large;
    bool has_enough;
    GError *refusal; // of a size that the user did not ask for
} Study;

static json_t *measure_size(void *context, int64_t index, GError **error) {
    const Study *study = context;
    const Growth *growth = &study->growth;
    g_autoptr(Node) experiment = points_experiment(growth->points, index * growth->stride, error);
    return experiment ? measure_dataflow(experiment, study->kernel, growth->size_key, error) : NULL;
}

static bool has_enough(void *context, int64_t index) {
    (void)index;
    return ((Study *)context)->has_enough;
}

static bool take_size(void *context, int64_t index, json_t *point, const GError *failure,
                      GError **error) {
    (void)index;
    Study *study = context;
    if (failure && study->growth.is_open && failure->code == STATUS_BAD_INPUT) {
        g_clear_error(&study->refusal);
        study->refusal = g_error_copy(failure);
        return true;
    }
    if (failure)
        return error_set(error, (Status)failure->code, "%s", failure->message);
    if (json_is_null(point))
        study->too_large++;
    else
        g_ptr_array_add(study->points, json_incref(point));
    study->has_enough =
        study->growth.is_open &&
        (study->too_large ||
         (study->points->len > 2 && report_number(point, "ops.executed") > ENOUGH_OPERATIONS));
    return true;
}

static int compare_sizes(const void *a, const void *b) {
    double left = report_number(*(json_t *const *)a, "n");
    double right = report_number(*(json_t *const *)b, "n");
    return (left > right) - (left < right);
}

// In order of size, and each size once.
static json_t *sorted_points(GPtrArray *points) {
    json_t *sorted = json_array();
    g_ptr_array_sort(points, compare_sizes);
    for (guint i = 0; i < points->len; i++)
        if (!i || compare_sizes(&points->pdata[i - 1], &points->pdata[i]))
            json_array_append(sorted, points->pdata[i]);
    return sorted;
}

// Between the two largest sizes. What stays at 0 does not grow.
static double slope_of(const json_t *points, const char *key) {
    const json_t *last = json_array_get(points, json_array_size(points) - 1);
    const json_t *before = json_array_get(points, json_array_size(points) - 2);
    double slope = log(report_number(last, key) / report_number(before, key)) /
                   log(report_number(last, "n") / report_number(before, "n"));
    return isfinite(slope) ? slope : 0;
}

// At small sizes, padding and repeated work can hide the class of the algorithm.
static void note_extra_work(const json_t *points, double w, double q, json_t *notes) {
    double useful = slope_of(points, "ops.useful");
    const char *class = classify_slopes(w, q + useful - slope_of(points, "ops.executed"));
    if (useful > 0 && !g_str_equal(class, classify_slopes(w, q)))
        json_array_append_new(notes,
                              json_sprintf("this mapping pads or repeats work; by its useful "
                                           "operations alone, the class would be %s",
                                           class));
}

static bool refuse_too_few(Study *study, Mark mark, GError **error) {
    if (!study->refusal || study->too_large)
        return mark_fail(mark, error,
                         "a class takes two sizes whose graphs have at most %d nodes: sweep "
                         "problem.%s over smaller or more values",
                         DATAFLOW_MAX_NODES, study->growth.size_key);
    bool lacks_n = strstr(study->refusal->message, "unknown key 'problem.n'");
    return lacks_n ? mark_fail(mark, error,
                               "the kernel has no problem.n to grow: add a `sweep` over its size")
                   : error_set(error, STATUS_BAD_INPUT, "%s", study->refusal->message);
}

static json_t *conclude(Study *study, Mark mark, json_t *notes, GError **error) {
    if (study->growth.count > MAX_SIZES) {
        mark_fail(mark, error, "the sweep has more than the limit of %d sizes", MAX_SIZES);
        return NULL;
    }
    // One at a time: each may take much memory, and decides whether there is a next.
    Jobs jobs = {study->growth.count, 1, study, measure_size, take_size, has_enough};
    if (!workers_run(&jobs, error))
        return NULL;
    g_autoptr(json_t) points = sorted_points(study->points);
    if (json_array_size(points) < 2) {
        refuse_too_few(study, mark, error);
        return NULL;
    }
    if (study->too_large && !study->growth.is_open)
        json_array_append_new(notes,
                              json_sprintf("%d of the sizes are left out: their graphs have more "
                                           "than %d nodes",
                                           study->too_large, DATAFLOW_MAX_NODES));
    double w = slope_of(points, "w"), q = slope_of(points, "q");
    note_extra_work(points, w, q, notes);
    return json_pack("{ss ss+ sf sf sO sO}", "class", classify_slopes(w, q), "size_key", "problem.",
                     study->growth.size_key, "w_slope", w, "q_slope", q, "points", points, "notes",
                     notes);
}

static bool expect_recordable(const Node *experiment, GError **error) {
    const Node *stages = node_get(experiment, "stages"), *kernel = node_get(experiment, "kernel");
    if (stages)
        return mark_fail(stages->key_mark, error, "classify takes one kernel, not a pipeline");
    return !kernel || !kernel->text || !g_regex_match_simple(OPENCL_FILE, kernel->text, 0, 0) ||
           mark_fail(kernel->mark, error,
                     "classify records arithmetic through tilesim.h, so it cannot take OpenCL");
}

json_t *classify_experiment(const Node *experiment, const ts_kernel *kernel, GError **error) {
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_autoptr(json_t) notes = json_array();
    Study study = {.kernel = kernel, .points = points};
    json_t *result =
        expect_recordable(experiment, error) && growth_init(&study.growth, experiment, notes, error)
            ? conclude(&study, experiment->mark, notes, error)
            : NULL;
    growth_clear(&study.growth);
    g_clear_error(&study.refusal);
    return result;
}
