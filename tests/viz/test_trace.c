#include "tests/support/rig.h"
#include "viz/trace/trace.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

#define SMALL "tilesim run configs/matmul.yaml --set problem.n=64 --set mapping.block=4"

static const char *text_or_empty(const json_t *event, const char *key) {
    const char *text = text_at(event, key);
    return text ? text : "";
}

static bool is(const json_t *event, const char *key, const char *text) {
    return strcmp(text_or_empty(event, key), text) == 0;
}

static json_t *events_in(const char *path) {
    json_error_t error;
    g_autoptr(json_t) trace = json_load_file(path, 0, &error);
    ck_assert_msg(trace != NULL, "line %d: %s", error.line, error.text);
    return json_incref(report_get(trace, "traceEvents"));
}

static json_t *events_of(const char *command, json_t **report) {
    g_autoptr(Outcome) traced = shell("%s --json --trace %s", command, scratch_path("trace.json"));
    ck_assert_msg(traced->status == 0, "%.1000s", traced->err);
    if (report) {
        g_autoptr(Outcome) plain = shell("%s --json", command);
        ck_assert(strcmp(traced->out, plain->out) == 0);
        *report = json_loads(plain->out, 0, NULL);
    }
    return events_in(scratch_path("trace.json"));
}

static void add_to(json_t *sums, double amount, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *key = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(sums, key, json_real(json_real_value(json_object_get(sums, key)) + amount));
}

static double sum_at(const json_t *sums, const char *first, const char *second) {
    g_autofree char *key = g_strjoin(" ", first, second, NULL);
    return json_real_value(json_object_get(sums, key));
}

// Keys are "TRACK CAUSE", "RESOURCE busy" and "RESOURCE bytes". A PE's track is "cluster 1, PE 2".
static json_t *sums_of(const json_t *events, double clock_mhz) {
    json_t *sums = json_object(), *event;
    g_autoptr(json_t) latest = json_object();
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    size_t i;
    json_array_foreach(events, i, event) {
        void *thread = GINT_TO_POINTER(integer_at(event, "tid"));
        if (is(event, "name", "thread_name"))
            g_hash_table_insert(names, thread, g_strdup(text_or_empty(event, "args.name")));
        if (is(event, "cat", "task"))
            g_hash_table_insert(names, thread,
                                g_strdup_printf("cluster %g, PE %g",
                                                report_number(event, "args.cluster"),
                                                report_number(event, "args.pe")));
    }
    json_array_foreach(events, i, event) {
        const char *track = g_hash_table_lookup(names, GINT_TO_POINTER(integer_at(event, "tid")));
        const char *name = text_or_empty(event, "name");
        if (is(event, "cat", "pe")) {
            add_to(sums, report_number(event, "args.cycles"), "%s %s", track, name);
        } else if (is(event, "cat", "dma")) {
            add_to(sums, report_number(event, "args.cycles"), "%s busy", track);
            add_to(sums, report_number(event, "args.bytes"), "%s bytes", track);
        } else if (is(event, "ph", "C")) {
            const json_t *before = json_object_get(latest, name);
            double cycles =
                before ? (report_number(event, "ts") - report_number(before, "ts")) * clock_mhz : 0;
            ck_assert(cycles >= 0 && report_number(event, "args.load") <= 1);
            add_to(sums, before ? cycles * report_number(before, "args.load") : 0, "%s busy", name);
            add_to(sums,
                   report_number(event, "args.total_bytes") -
                       (before ? report_number(before, "args.total_bytes") : 0),
                   "%s bytes", name);
            json_object_set(latest, name, event);
        }
    }
    return sums;
}

static long long nanoseconds_at(const json_t *event, const char *key) {
    return llround(1000 * report_number(event, key));
}

// On each track, slices follow each other, and those of a PE lie inside their task's.
static void assert_nested(const json_t *events) {
    enum { MOST_THREADS = 2048 };
    long long end[MOST_THREADS] = {0}, first[MOST_THREADS] = {0}, task_end[MOST_THREADS] = {0};
    bool is_open[MOST_THREADS] = {0};
    size_t i;
    json_t *event;
    json_array_foreach(events, i, event) {
        int64_t thread = integer_at(event, "tid");
        if (!is(event, "ph", "X"))
            continue;
        long long start = nanoseconds_at(event, "ts"), stop = start + nanoseconds_at(event, "dur");
        if (is(event, "cat", "task")) {
            ck_assert(start >= task_end[thread] && (!is_open[thread] || start == first[thread]));
            task_end[thread] = stop;
            // Its last slice comes straight after it.
            const json_t *last = json_array_get(events, ++i);
            ck_assert(nanoseconds_at(last, "ts") >= end[thread]);
            ck_assert(nanoseconds_at(last, "ts") + nanoseconds_at(last, "dur") == stop);
        } else if (start < end[thread]) {
            ck_abort_msg("slices overlap at %lld ns", start);
        } else if (!is_open[thread]) {
            first[thread] = start;
        }
        is_open[thread] = !is(event, "cat", "task");
        end[thread] = stop;
    }
}

static const char *const commands[] = {
    SMALL,
    "tilesim run configs/dot.yaml --set problem.batch=9 --set machine.ddr.bytes_per_cycle=4096",
    "tilesim run configs/matmul-stream.yaml --set problem.n=10 --set mapping.r=3",
    "tilesim run configs/fft.yaml --set 'problem={n: 256, batch: 20}'",
    "tilesim run configs/validation/wormhole.yaml",
    "tilesim run configs/conv.yaml --set 'problem={n: 64}' --set 'mapping={style: stream}'",
    "tilesim run configs/matmul-raw.yaml --set problem.n=8",
    ("echo '{machine: coolidge, frames: 3, stages: ["
     "{name: a, kernel: fft, problem: {n: 64, batch: 4}}, "
     "{name: b, kernel: magnitude, inputs: {x: {from: a.y}}}]}' | tilesim run /dev/stdin"),
};

START_TEST(a_trace_adds_up_to_the_report) {
    g_autoptr(json_t) report = NULL;
    g_autoptr(json_t) events = events_of(commands[_i], &report);
    g_autoptr(json_t) sums = sums_of(events, report_number(report, "experiment.machine.clock_mhz"));
    assert_nested(events);
    size_t i;
    json_t *item;
    json_array_foreach(report_get(report, "pes"), i, item) {
        g_autofree char *track = g_strdup_printf(
            "cluster %g, PE %g", report_number(item, "cluster"), report_number(item, "pe"));
        for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
            ck_assert_double_eq(sum_at(sums, track, cause_name(cause)),
                                report_number(report_get(item, "cycles"), cause_name(cause)));
    }
    json_array_foreach(report_get(report, "resources"), i, item) {
        double busy = report_number(item, "utilization") * report_number(report, "cycles");
        ck_assert_double_eq(sum_at(sums, text_or_empty(item, "name"), "bytes"),
                            report_number(item, "bytes"));
        // Times are whole nanoseconds, and a counter's shortest step is 16 cycles.
        ck_assert_double_eq_tol(sum_at(sums, text_or_empty(item, "name"), "busy"), busy,
                                0.04 * busy + 1);
    }
}
END_TEST

START_TEST(a_window_and_a_filter_cut_it_down) {
    g_autoptr(json_t) events =
        events_of(SMALL " --trace-from 1,100 --trace-to 2200 --trace-tiles '16 - 17, 31'", NULL);
    assert_nested(events);
    size_t i;
    json_t *event;
    double cycles = 0;
    json_array_foreach(events, i, event) {
        ck_assert(is(event, "ph", "M") ||
                  (report_number(event, "ts") >= 1 && report_number(event, "ts") <= 2));
        if (is(event, "cat", "task"))
            ck_assert_int_eq(integer_at(event, "args.cluster"), 1);
        if (is(event, "cat", "bank"))
            assert_contains(text_or_empty(event, "name"), "cluster1.");
        cycles += is(event, "cat", "pe") ? report_number(event, "args.cycles") : 0;
    }
    ck_assert_double_eq(cycles, 3 * 1100);
}
END_TEST

static const char awkward_name[] = "a \"b\"\\\n}] \xff";

static void mark_and_hang(ts_task *task, const Rig *rig) {
    const Task *core = &task->core;
    task_show_tracepoint(core, (Tracepoint){TRACEPOINT_EXIT, "unmatched", NULL});
    task_show_tracepoint(core, (Tracepoint){TRACEPOINT_ENTER, "outer", NULL});
    ts_spend(task, 10);
    task_show_tracepoint(core, (Tracepoint){TRACEPOINT_ENTER, awkward_name, "{\"row\":7}"});
    ts_spend(task, 10);
    task_show_tracepoint(core, (Tracepoint){TRACEPOINT_EXIT, awkward_name, NULL});
    task_show_tracepoint(core, (Tracepoint){TRACEPOINT_INSTANT, "here", NULL});
    ts_spend(task, 30 * rig->index);
    ts_receive(task, rig->in);
}

START_TEST(tracepoints_nest_even_in_a_window_of_a_deadlock) {
    g_autoptr(Node) experiment = experiment_of("machine: stream");
    RunOptions options = {.kernel = rig_kernel((RigDef){mark_and_hang, 2, 1, false})};
    g_autoptr(Run) run = run_new(experiment, options, NULL);
    g_autoptr(Trace) trace =
        trace_new(run->runtime, "marks",
                  (TraceOptions){scratch_path("marks.json"), 5, CYCLE_NEVER, "0"}, NULL);
    ck_assert_int_eq(run_until(run, CYCLE_NEVER, NULL), ENGINE_FAILED);
    ck_assert(trace_commit(trace, NULL));
    g_autoptr(json_t) events = events_in(scratch_path("marks.json"));
    g_autoptr(GString) marks = g_string_new(NULL);
    size_t i;
    json_t *event;
    json_array_foreach(events, i, event)
        if (is(event, "cat", "tracepoint") || is(event, "name", "receive"))
            g_string_append_printf(marks, "%s%lld %s|", text_or_empty(event, "ph"),
                                   nanoseconds_at(event, "ts"), text_or_empty(event, "name"));
    ck_assert_str_eq(marks->str,
                     "B5 outer|B10 a \"b\"\\\n}] \uFFFD|E20 |i20 here|X20 receive|E50 |");
}
END_TEST

static long peak_kilobytes_after(const char *command, const char *flags) {
    g_autoptr(Outcome) outcome =
        shell("ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=1 %s %s", command, flags);
    ck_assert_int_eq(outcome->status, 0);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

// A blur of 1920 x 1080, and a multiply whose trace has over 50 MB.
START_TEST(it_streams_to_disk) {
    const char *command = _i ? "tilesim run configs/blur.yaml"
                             : "tilesim run configs/matmul-stream.yaml --set problem.n=96";
    long plain = peak_kilobytes_after(command, "");
    ck_assert_int_lt(peak_kilobytes_after(command, "--trace /dev/null"), plain + 4096);
}
END_TEST

START_TEST(a_full_disk_leaves_the_old_file) {
    const char *path = scratch_file("old.json", "old");
    g_autoptr(Outcome) outcome = shell("trap '' XFSZ; ulimit -f 100; " SMALL " --trace %s", path);
    ck_assert_int_eq(outcome->status, STATUS_HOST_FAULT);
    assert_contains(outcome->err, "old.json: cannot write: File too large");
    g_autoptr(Outcome) left = shell("cat %s*", path);
    ck_assert_str_eq(left->out, "old");
}
END_TEST

START_TEST(a_run_at_fault_keeps_its_trace) {
    g_autoptr(Outcome) outcome =
        shell(SMALL " --max-cycles 900 --trace %s", scratch_path("t.json"));
    ck_assert_int_eq(outcome->status, STATUS_PROGRAM_FAULT);
    g_autoptr(json_t) events = events_in(scratch_path("t.json"));
    ck_assert_uint_gt(json_array_size(events), 160);
    assert_nested(events);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("trace", a_window_and_a_filter_cut_it_down,
                         tracepoints_nest_even_in_a_window_of_a_deadlock,
                         a_full_disk_leaves_the_old_file, a_run_at_fault_keeps_its_trace);
    suite_add_loop(suite, it_streams_to_disk, 2);
    return suite_add_loop(suite, a_trace_adds_up_to_the_report, G_N_ELEMENTS(commands));
}
