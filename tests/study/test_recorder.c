#include "sim/arithmetic.h"
#include "tests/support/rig.h"
#include "viz/recorder/recorder.h"

#include <math.h>
#include <string.h>

static const char *const works[] = {
    "kernel: matmul, problem: {n: 12}, mapping: {style: stream, r: 3}",
    "kernel: dot, problem: {n: 300, batch: 7}",
    "kernel: fft, problem: {n: 64, batch: 6}",
};

static Run *run_of(const ts_kernel *kernel, const char *text) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    GError *error = NULL;
    Run *run = run_new(experiment, (RunOptions){.kernel = kernel}, &error);
    ck_assert_msg(run != NULL, "%s", error->message);
    return run;
}

static const Record *last_record(const Feed *feed) {
    return history_record(feed->history, feed->history->records->len - 1);
}

// The slow way to the same totals: every span of a run that never pauses, cut at one cycle.
typedef struct {
    Watcher watcher;
    double cut;
    Cycle spent[128][CAUSE_COUNT];
    double busy;
} Log;

static void log_task(Watcher *watcher, const Task *core, Cause cause, Cycle start, Cycle end) {
    Log *log = CONTAINER_OF(watcher, Log, watcher);
    const ts_task *task = CONTAINER_OF(core, ts_task, core);
    log->spent[task->cluster * task->machine->pes_per_cluster + task->pe][cause] +=
        MAX(MIN(end, (Cycle)log->cut) - start, 0);
}

static void log_resource(Watcher *watcher, const Resource *resource, double start, double end,
                         int64_t bytes) {
    (void)resource, (void)bytes;
    Log *log = CONTAINER_OF(watcher, Log, watcher);
    log->busy += fmax(fmin(end, log->cut) - start, 0);
}

static void assert_record_is_exact(const Feed *feed, const char *text) {
    const Record *record = last_record(feed);
    Log log = {{log_task, .resource_span = log_resource}, .cut = (double)record->cycle};
    g_autoptr(Run) logged = run_of(NULL, text);
    logged->runtime->engine->options.watcher = &log.watcher;
    ck_assert_int_eq(run_until(logged, CYCLE_NEVER, NULL), ENGINE_FINISHED);
    for (int tile = 0; tile < history_tiles(feed->history); tile++)
        ck_assert_mem_eq(record->tiles[tile].spent, log.spent[tile], CAUSE_IDLE * sizeof(Cycle));
    double busy = 0;
    for (guint i = 0; i < record->part_count; i++)
        busy += record->parts[i].busy_cycles;
    ck_assert_double_eq_tol(busy, log.busy, 1e-6);
}

START_TEST(records_are_exact_and_change_nothing) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 2);
    g_autofree char *text = g_strdup_printf("{machine: %s, %s}", machine, works[_i % 3]);
    g_autoptr(json_t) plain = report_of("%s", text);
    g_autoptr(Run) run = run_of(NULL, text);
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    Cycle cut = g_rand_int_range(random, 1, (int)integer_at(plain, "cycles") / 2);
    feed->advance(feed, cut, 0);
    ck_assert_int_eq(history_end(feed->history), cut);
    assert_record_is_exact(feed, text);
    feed->advance(feed, CYCLE_NEVER, 0);
    ck_assert_int_eq(history_end(feed->history), integer_at(plain, "cycles"));
    assert_record_is_exact(feed, text);
    ck_assert_double_eq(last_record(feed)->sums.operations, report_number(plain, "ops.executed"));
    ck_assert_double_eq(feed->history->efficiency, report_number(plain, "efficiency"));
    ck_assert_str_eq(feed->history->verdict, "verified");
    g_autoptr(json_t) watched = report_of_run(run);
    ck_assert(json_equal(plain, watched));
}
END_TEST

START_TEST(opencl_counts_its_operations_as_it_runs) {
    scratch_file("square.cl", "kernel void square(global float *x) {\n"
                              "  for (int i = 0; i < 1000; i++) x[get_global_id(0)] *= 0.5f; }");
    g_autofree char *text = g_strdup_printf(
        "{machine: coolidge, kernel: '%s', problem: {global: [80], args: {x: {shape: [80]}}}}",
        scratch_path("square.cl"));
    g_autoptr(Run) run = run_of(NULL, text);
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    feed->advance(feed, CYCLE_NEVER, 0);
    ck_assert_double_eq(last_record(feed)->sums.operations, 80 * 1000);
}
END_TEST

static void work_for_long(ts_task *task, const Rig *rig) {
    ts_spend(task, rig->index ? 0 : 5000000000);
    ts_barrier_wait(task, rig->barrier);
}

START_TEST(old_records_are_merged) {
    g_autoptr(Run) run =
        run_of(rig_kernel((RigDef){work_for_long, 2, 1, false}), "machine: stream");
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    const History *history = feed->history;
    Cycle cycle = 4000000000;
    for (int step = 0; step < 50; step++)
        feed->advance(feed, ++cycle, 0);
    ck_assert_uint_eq(history->records->len, HISTORY_MOST_RECORDS);
    // The first and the latest cycles keep records of their own, and nothing is lost between.
    for (guint i = 0; i < 40; i++) {
        ck_assert_int_eq(history_record(history, i)->cycle, i);
        ck_assert_int_eq(history_record(history, HISTORY_MOST_RECORDS - 1 - i)->cycle, cycle - i);
    }
    Sums middle = history_sums_at(history, 2e9);
    ck_assert_double_eq_tol(middle.spent[CAUSE_OVERHEAD], 2e9, 1);
    ck_assert_double_eq_tol(middle.spent[CAUSE_BARRIER], 2e9, 1);
}
END_TEST

START_TEST(the_focus_keeps_its_detail) {
    g_autoptr(Run) run =
        run_of(rig_kernel((RigDef){work_for_long, 2, 1, false}), "machine: stream");
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    feed->focus(feed, (CycleSpan){1000000, 1000300});
    feed->advance(feed, 100000000, 0);
    ck_assert_uint_eq(feed->history->records->len, HISTORY_MOST_RECORDS);
    guint first = history_find(feed->history, 1000000);
    for (guint i = 0; i <= 300; i++)
        ck_assert_int_eq(history_record(feed->history, first + i)->cycle, 1000000 + i);
}
END_TEST

START_TEST(a_large_machine_keeps_fewer_records) {
    g_autoptr(Run) run = run_of(rig_kernel((RigDef){work_for_long, 2, 1, false}),
                                "machine: {base: stream, noc.columns: 128, noc.rows: 128}");
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    for (Cycle cycle = 1; cycle <= 120; cycle++)
        feed->advance(feed, cycle, 0);
    ck_assert_uint_le(feed->history->records->len * sizeof(TileTotals) * 128 * 128,
                      HISTORY_MOST_BYTES);
    ck_assert_int_eq(history_end(feed->history), 120);
}
END_TEST

START_TEST(the_end_is_known_before_it_is_reached) {
    const char *text = "{machine: coolidge, kernel: matmul, problem: {n: 64}}";
    g_autoptr(json_t) report = report_of("%s", text);
    g_autoptr(Run) run = run_of(NULL, text);
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    recorder_forecast(recorder);
    for (; !feed->history->expected_end; g_usleep(1000))
        feed->advance(feed, 10, 0);
    ck_assert_int_eq(feed->history->expected_end, integer_at(report, "cycles"));
    ck_assert_int_eq(recorder_outcome(recorder, NULL), ENGINE_PAUSED);
}
END_TEST

static void receive_unless_first(ts_task *task, const Rig *rig) {
    if (rig->index)
        ts_receive(task, rig->in);
}

START_TEST(a_line_of_waiters_ends_at_the_task_that_finished) {
    g_autoptr(Run) run =
        run_of(rig_kernel((RigDef){receive_unless_first, 2, 1, false}), "machine: coolidge");
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    feed->advance(feed, CYCLE_NEVER, 0);
    ck_assert_uint_eq(feed->history->waiters->len, 2);
    ck_assert_mem_eq(feed->history->waiters->data, ((int[]){1, 0}), 2 * sizeof(int));
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(recorder_outcome(recorder, &error), ENGINE_FAILED);
    ck_assert_int_eq(error->code, STATUS_PROGRAM_FAULT);
}
END_TEST

START_TEST(stages_and_their_frames_are_marked) {
    g_autoptr(Run) run =
        run_of(NULL, "{machine: coolidge, frames: 2, fuse: none, stages: [{name: a, kernel: fft, "
                     "problem: {n: 64}}, {name: b, kernel: magnitude, inputs: {x: {from: a.y}}}]}");
    g_autoptr(Recorder) recorder = recorder_new(run, NULL);
    Feed *feed = recorder_feed(recorder);
    feed->advance(feed, CYCLE_NEVER, 0);
    const GArray *stages = feed->history->stages;
    ck_assert_uint_eq(stages->len, 4);
    for (guint i = 0; i < 4; i++)
        ck_assert_str_eq(g_array_index(stages, StageSpan, i).name, i % 2 ? "b" : "a");
    ck_assert_int_eq(g_array_index(stages, StageSpan, 3).end, run->runtime->engine->end);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(
        SUITE("recorder", old_records_are_merged, the_focus_keeps_its_detail,
              opencl_counts_its_operations_as_it_runs, stages_and_their_frames_are_marked,
              a_large_machine_keeps_fewer_records, the_end_is_known_before_it_is_reached,
              a_line_of_waiters_ends_at_the_task_that_finished),
        records_are_exact_and_change_nothing, 18);
}
