#include "sim/config/yaml.h"
#include "tests/support/support.h"

#include <math.h>

#define FORMATTED(text, format)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *(text) = g_strdup_vprintf(format, arguments);                                 \
    va_end(arguments)

Node *experiment_of(const char *format, ...) {
    FORMATTED(text, format);
    g_autofree char *directory = g_get_current_dir();
    GError *error = NULL;
    Node *node = yaml_read_text(text, strlen(text),
                                (Mark){"test.yaml", g_intern_string(directory), 1, 1}, &error);
    ck_assert_msg(node != NULL, "%s", error->message);
    return node;
}

json_t *report_of_run(const Run *run) {
    g_autoptr(Report) report = report_new(run);
    return report_to_json(report);
}

json_t *report_of_experiment(const Node *experiment, RunOptions options, GError **error) {
    g_autoptr(Run) run = run_new(experiment, options, error);
    return run && run_until(run, CYCLE_NEVER, error) == ENGINE_FINISHED ? report_of_run(run) : NULL;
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

static json_t *report_with(const char *text, RunOptions options, Cycle first_pause) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    GError *error = NULL;
    g_autoptr(Run) run = run_new(experiment, options, &error);
    for (Cycle pause = first_pause; run && run_until(run, pause, &error) == ENGINE_PAUSED;)
        pause += pause / 2 + 1;
    ck_assert_msg(error == NULL, "%s\nin: %.1500s", error->message, text);
    return report_of_run(run);
}

json_t *report_of(const char *format, ...) {
    FORMATTED(text, format);
    return report_with(text, (RunOptions){0}, CYCLE_NEVER);
}

static void assert_sound(const json_t *report, const char *text) {
    ck_assert_msg(!json_is_false(report_get(report, "verified")), "wrong result: %.1500s", text);
    size_t i;
    json_t *item, *counter;
    const char *key;
    json_array_foreach(report_get(report, "pes"), i, item) {
        json_int_t sum = 0, least = 0;
        json_object_foreach(report_get(item, "cycles"), key, counter) {
            sum += json_integer_value(counter);
            least = MIN(least, json_integer_value(counter));
        }
        ck_assert_msg(least == 0 && sum == integer_at(report, "cycles"), "counters: %.1500s", text);
    }
    json_array_foreach(report_get(report, "resources"), i, item)
        ck_assert_msg(report_number(item, "utilization") <= 1, "over 100%%: %.1500s", text);
}

// Adds up what it is shown.
typedef struct {
    Watcher watcher;
    int64_t compute_cycles, bytes;
} Onlooker;

static void see_task(Watcher *watcher, const Task *task, Cause cause, Cycle start, Cycle end) {
    (void)task;
    ((Onlooker *)watcher)->compute_cycles += cause == CAUSE_COMPUTE ? end - start : 0;
}

static void see_resource(Watcher *watcher, const Resource *resource, double start, double end,
                         int64_t bytes) {
    (void)resource, (void)start, (void)end;
    ((Onlooker *)watcher)->bytes += bytes;
}

static int64_t total_of(const json_t *report, const char *array, const char *key) {
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(json_object_get(report, array)); i++)
        total += integer_at(json_array_get(json_object_get(report, array), i), key);
    return total;
}

static void assert_same_when_watched(const json_t *report, const ts_kernel *kernel,
                                     const char *text) {
    Onlooker onlooker = {.watcher = {.task_span = see_task, .resource_span = see_resource}};
    g_autoptr(json_t) watched = report_with(
        text, (RunOptions){{.watcher = &onlooker.watcher}, .kernel = kernel}, CYCLE_NEVER);
    ck_assert_msg(json_equal(report, watched), "watching changes the report: %.1500s", text);
    ck_assert_int_eq(onlooker.bytes, total_of(report, "resources", "bytes"));
    ck_assert_int_eq(onlooker.compute_cycles, total_of(report, "pes", "cycles.compute"));
}

// Only wires have such a shortcut.
static void assert_same_when_eager(const json_t *report, const ts_kernel *kernel,
                                   const char *text) {
    const json_t *switching = report_get(report, "experiment.machine.noc.switching");
    if (!g_str_equal(json_string_value(switching), "static"))
        return;
    g_autoptr(json_t) eager =
        report_with(text, (RunOptions){{.is_eager = true}, .kernel = kernel}, 7);
    ck_assert_msg(json_equal(report, eager), "eager shortcuts change the report: %.1500s", text);
}

json_t *sound_report_of(const ts_kernel *kernel, const char *format, ...) {
    FORMATTED(text, format);
    json_t *fast = report_with(text, (RunOptions){.kernel = kernel}, CYCLE_NEVER);
    g_autoptr(json_t) paused = report_with(text, (RunOptions){.kernel = kernel}, 7);
    g_autoptr(json_t) strict =
        report_with(text, (RunOptions){{.strict = true}, .kernel = kernel}, CYCLE_NEVER);
    assert_sound(fast, text);
    assert_same_when_eager(fast, kernel, text);
    ck_assert_msg(json_equal(fast, strict), "the engines differ: %.1500s", text);
    ck_assert_msg(json_equal(fast, paused), "pauses change the report: %.1500s", text);
    assert_same_when_watched(fast, kernel, text);
    return fast;
}

json_t *timed_report_of(const char *format, ...) {
    FORMATTED(text, format);
    return report_with(text, (RunOptions){.is_timing_only = true}, CYCLE_NEVER);
}

void assert_refused(const ts_kernel *kernel, Status status, const char *part, const char *format,
                    ...) {
    FORMATTED(text, format);
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(GError) fast = NULL;
    g_autoptr(GError) strict = NULL;
    ck_assert_msg(!report_of_experiment(experiment, (RunOptions){.kernel = kernel}, &fast),
                  "it ran: %.1500s", text);
    ck_assert(!report_of_experiment(experiment, (RunOptions){{.strict = true}, .kernel = kernel},
                                    &strict));
    assert_contains(fast->message, part);
    ck_assert_int_eq(fast->code, status);
    ck_assert_str_eq(fast->message, strict->message);
}

const char *text_at(const json_t *report, const char *key) {
    return json_string_value(report_get(report, key));
}

int64_t integer_at(const json_t *report, const char *key) {
    ck_assert_msg(json_is_integer(report_get(report, key)), "%s is no integer", key);
    return json_integer_value(report_get(report, key));
}

json_t *entry_named(const json_t *report, const char *array, const char *name) {
    size_t i;
    json_t *item;
    json_array_foreach(report_get(report, array), i, item)
        if (g_strcmp0(json_string_value(report_get(item, "name")), name) == 0)
            return item;
    ck_abort_msg("%s has no entry named %s", array, name);
    return NULL;
}

char *random_machine(GRand *random, bool has_dma) {
    static const char *const topologies[] = {"mesh", "torus", "ring", "crossbar"};
    const struct {
        const char *key;
        int low, high;
        bool is_exponent, needs_dma;
    } ranges[] = {
        {"pe.lanes", 1, 4, false, false},
        {"pe.fma", 0, 1, false, false},
        {"pe.divide_cycles", 1, 9, false, false},
        {"pe.parallel_access", 0, 1, false, false},
        {"noc.hop_cycles", 1, 4, false, false},
        {"noc.endpoint_cycles", 0, 2, false, false},
        {"noc.buffer_flits", 1, 8, false, false},
        {"noc.link_bytes", 1, has_dma ? 6 : 3, true, false},
        {"scratchpad.latency_cycles", 1, 9, false, false},
        {"clusters", 3, 6, false, true},
        {"pes_per_cluster", 8, 16, false, true},
        {"scratchpad.banks", 1, 16, false, true},
        {"scratchpad.piece_bytes", 6, 12, true, true},
        {"dma.threads", 1, 4, false, true},
        {"dma.setup_cycles", 0, 50, false, true},
        {"dma.queue_jobs", 1, 8, false, true},
        {"ddr.channels", 1, 3, false, true},
        {"ddr.bytes_per_cycle", 3, 64, false, true},
        {"noc.packet_bytes", 5, 10, true, true},
    };
    GString *text = g_string_new(has_dma ? "{base: coolidge" : "{base: stream");
    g_string_append_printf(text, ", noc.topology: %s", topologies[g_rand_int_range(random, 0, 4)]);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        int value = g_rand_int_range(random, ranges[i].low, ranges[i].high + 1);
        if (has_dma || !ranges[i].needs_dma)
            g_string_append_printf(text, ", %s: %d", ranges[i].key,
                                   ranges[i].is_exponent ? 1 << value : value);
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}

Run *finished_run(const ts_kernel *kernel, const char *text) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    GError *error = NULL;
    Run *run = run_new(experiment, (RunOptions){.kernel = kernel}, &error);
    ck_assert_msg(run && run_until(run, CYCLE_NEVER, &error) == ENGINE_FINISHED, "%s\nin: %.1500s",
                  error->message, text);
    return run;
}
