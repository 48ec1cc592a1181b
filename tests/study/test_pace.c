// A period, sensors, and long runs.
#include "tests/support/support.h"

// At 1 GHz, so that a cycle is a nanosecond.
#define MACHINE "machine: {base: coolidge, clock_mhz: 1000}"

// It takes exactly 1,000 cycles, and the next frame can start a barrier of 40 later.
static void spend(ts_task *task, const void *arguments) {
    (void)arguments;
    ts_spend(task, 1000);
}

static void plan_spender(ts_plan *plan) {
    ts_task_new(plan, (ts_task_def){.run = spend}, "spender");
}

static const ts_kernel spender = {"spender",
                                  .inputs = (const ts_tensor[]){{"x", .shape = "500"}, {0}},
                                  .blocked = plan_spender, .time_ignores_values = true};

static const struct {
    int period_ns, cycles, latency, backlog;
    bool keeps_up;
} periods[] = {
    {2000, 9 * 2000 + 1000, 1000, 1, true},
    {1040, 9 * 1040 + 1000, 1000, 1, true},
    {1039, 9 * 1040 + 1000, 1009, 1, false},
    // When the fifth frame ends, at 5,160, all ten have arrived.
    {520, 9 * 1040 + 1000, 9 * 520 + 1000, 6, false},
};

START_TEST(frames_are_released_at_the_period) {
    g_autoptr(json_t) report = sound_report_of(&spender, "{" MACHINE ", frames: 10, period: %d ns}",
                                               periods[_i].period_ns);
    ck_assert_int_eq(integer_at(report, "cycles"), periods[_i].cycles);
    ck_assert_int_eq(integer_at(report, "frames.latency_cycles"), periods[_i].latency);
    ck_assert_int_eq(integer_at(report, "frames.backlog"), periods[_i].backlog);
    ck_assert_int_eq(json_is_true(report_get(report, "frames.keeps_up")), periods[_i].keeps_up);
    ck_assert_double_eq_tol(report_number(report, "frames.shortest_period_seconds"), 1040e-9,
                            1e-15);
    assert_path_has_no_gap(report);
}
END_TEST

// Its 2,000 bytes take 20,000 cycles.
START_TEST(a_kernel_without_strips_waits_for_the_last_sample) {
    g_autoptr(json_t) report =
        sound_report_of(&spender, "{" MACHINE ", frames: 3, inputs: {x: {rate: 100 MB/s}}}");
    int64_t start = stage_figure(report, "spender", "start_cycle");
    ck_assert_int_gt(start, 20000);
    ck_assert_int_lt(start, 20500);
    ck_assert_int_eq(integer_at(report, "frames.first_latency_cycles"), start - 20000 + 1000);
    ck_assert_double_eq_tol(report_number(report, "frames.period_cycles"), 20000, 300);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 3 * 2000);
    ck_assert(json_is_null(report_get(report, "frames.keeps_up")));
    assert_path_has_no_gap(report);
}
END_TEST

// 64 rows of 256 complex points are 131,072 bytes, which take 131,072 cycles at 1 GB/s.
#define CHAIN(rate)                                                                                \
    "stages: [{name: a, kernel: fft, problem: {n: 256, batch: 64}, inputs: {x: {rate: " rate       \
    "}}},"                                                                                         \
    " {name: b, kernel: magnitude, inputs: {x: {from: a}}}]"

START_TEST(strips_follow_the_rows_as_they_land) {
    g_autoptr(json_t) at_once = report_of("{" MACHINE ", fuse: [a, b], " CHAIN("auto") "}");
    g_autoptr(json_t) fed =
        sound_report_of(NULL, "{" MACHINE ", fuse: [a, b], strip: 512, " CHAIN("1 GB/s") "}");
    ck_assert(json_is_true(report_get(fed, "verified")));
    ck_assert_int_eq(integer_at(fed, "frames.latency_cycles"), integer_at(fed, "cycles") - 131072);
    ck_assert_int_gt(integer_at(fed, "frames.latency_cycles"), 0);
    ck_assert_int_lt(integer_at(fed, "frames.latency_cycles"), integer_at(at_once, "cycles") / 4);
    ck_assert_int_eq(integer_at(fed, "bytes.ddr_written"),
                     integer_at(at_once, "bytes.ddr_written") + 131072);
    assert_reruns(fed);
}
END_TEST

START_TEST(a_sensor_that_never_pauses_is_kept_up_with) {
    g_autoptr(json_t) report =
        report_of("{" MACHINE ", frames: 8, period: 131.072 us, " CHAIN("1 GB/s") "}");
    ck_assert(json_is_true(report_get(report, "frames.keeps_up")));
    ck_assert_int_eq(integer_at(report, "frames.backlog"), 1);
    ck_assert_double_eq_tol(report_number(report, "frames.shortest_period_seconds"), 131.072e-6,
                            1e-12);
    assert_reruns(report);
}
END_TEST

// Just above it the latency stays put, and just below it grows with every frame.
START_TEST(the_shortest_period_is_where_a_backlog_begins) {
    static const char *const chains[] = {
        CHAIN("30 GB/s"),
        "fuse: none, stages: [{name: a, kernel: fft, problem: {n: 256, batch: 32}, mapping: "
        "{clusters: 2}},"
        " {name: b, kernel: fft, inputs: {x: {from: a}}, mapping: {clusters: 3}}]",
    };
    g_autoptr(json_t) slow =
        timed_report_of("{" MACHINE ", frames: 2, period: 1 ms, %s}", chains[_i]);
    double shortest = report_number(slow, "frames.shortest_period_seconds");
    g_autoptr(json_t) above = timed_report_of("{" MACHINE ", frames: 30, period: %.9g s, %s}",
                                              1.05 * shortest, chains[_i]);
    g_autoptr(json_t) below = timed_report_of("{" MACHINE ", frames: 30, period: %.9g s, %s}",
                                              0.85 * shortest, chains[_i]);
    ck_assert_double_lt(report_number(above, "frames.latency_seconds"),
                        report_number(slow, "frames.latency_seconds") + shortest / 2);
    ck_assert_double_gt(report_number(below, "frames.latency_seconds"),
                        report_number(slow, "frames.latency_seconds") + 2 * shortest);
    ck_assert(json_is_true(report_get(above, "frames.keeps_up")));
    ck_assert(json_is_false(report_get(below, "frames.keeps_up")));
}
END_TEST

START_TEST(falling_behind_gives_the_report_and_exit_1) {
    const char *path =
        scratch_file("chain.yaml", "{" MACHINE ", frames: 2, period: 100 us, " CHAIN("1 GB/s") "}");
    g_autoptr(Outcome) outcome = shell("tilesim run %s", path);
    ck_assert_int_eq(outcome->status, STATUS_CHECK_FAILED);
    assert_contains(outcome->out, "FALLS BEHIND");
    assert_contains(outcome->err, "take 131.1 us, which is longer than the period");
}
END_TEST

START_TEST(finished_frames_are_forgotten_but_counted) {
    g_autoptr(Node) experiment = experiment_of("{" MACHINE ", frames: 2000}");
    g_autoptr(Run) run = run_new(experiment, (RunOptions){.kernel = &spender}, NULL);
    ck_assert_int_eq(run_until(run, CYCLE_NEVER, NULL), ENGINE_FINISHED);
    ck_assert_uint_eq(run->runtime->launches->len, 1);
    ck_assert_uint_eq(run->runtime->engine->tasks->len, 1);
    g_autoptr(json_t) report = report_of_run(run);
    json_t *pe = json_array_get(report_get(report, "pes"), 0);
    ck_assert_int_eq(integer_at(pe, "cycles.overhead"), 2000 * 1000);
    ck_assert_int_eq(integer_at(pe, "cycles.idle"), 1999 * 40);
}
END_TEST

static const struct {
    const char *keys, *message;
} refusals[] = {
    {"kernel: fft, period: 2", "such as 1 ms"},
    {"kernel: fft, period: 0 s", "period must be"},
    {"kernel: fft, period: 1000000 s, frames: 100000", "a run can have at most"},
    {"kernel: fft, inputs: {x: {rate: 0}}", "rate must be"},
    {"kernel: fft, inputs: {x: {rate: 10 MHz}}", "rate"},
    {"kernel: fft, inputs: {x: {rate: 1 GB/s, memory: scratchpad}}", "a sensor writes to DDR"},
    {"stages: [{kernel: fft}, {kernel: magnitude, inputs: {x: {from: fft, rate: 1 GB/s}}}]",
     "it comes from a stage"},
};

START_TEST(bad_input_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, refusals[_i].message, "{machine: coolidge, %s}",
                   refusals[_i].keys);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE(
        "pace", a_kernel_without_strips_waits_for_the_last_sample,
        strips_follow_the_rows_as_they_land, a_sensor_that_never_pauses_is_kept_up_with,
        falling_behind_gives_the_report_and_exit_1, finished_frames_are_forgotten_but_counted);
    suite_add_loop(suite, frames_are_released_at_the_period, G_N_ELEMENTS(periods));
    suite_add_large(suite, the_shortest_period_is_where_a_backlog_begins, 2);
    return suite_add_loop(suite, bad_input_is_refused, G_N_ELEMENTS(refusals));
}
