// Long runs, in which the fast engine jumps over frames and the strict one simulates them all.
#include "tests/support/support.h"

// Of the frames, how many the fast engine simulates.
static int64_t frames_simulated(const ts_kernel *kernel, const char *text) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(Run) run = run_new(experiment, (RunOptions){.kernel = kernel}, NULL);
    ck_assert_int_eq(run_until(run, CYCLE_NEVER, NULL), ENGINE_FINISHED);
    return pacer_frames(schedule_pacer(run->schedule));
}

static void spend(ts_task *task, const void *arguments) {
    (void)arguments;
    ts_spend(task, 1000);
}

static void plan_spender(ts_plan *plan) {
    ts_task_new(plan, (ts_task_def){.run = spend}, "spender");
}

static const ts_kernel spender = {"spender", .blocked = plan_spender, .time_ignores_values = true};

// A frame takes 1,000 cycles, and the next can start a barrier of 40 later.
static const struct {
    const char *keys;
    int64_t cycles, most_simulated;
} long_runs[] = {
    {"frames: 100000", INT64_C(99999) * 1040 + 1000, 3},
    {"frames: 100000, period: 2 us", INT64_C(99999) * 2000 + 1000, 5},
    // Three releases take 6,001 cycles.
    {"frames: 30001, period: 2000.333333333333333 ns", INT64_C(10000) * 6001 + 1000, 10},
    // The backlog grows, so no state comes again.
    {"frames: 200, period: 500 ns", 199 * 1040 + 1000, 200},
};

START_TEST(a_long_run_simulates_few_frames) {
    g_autofree char *text =
        g_strdup_printf("{machine: {base: coolidge, clock_mhz: 1000}, %s}", long_runs[_i].keys);
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &spender}, NULL);
    ck_assert_int_eq(integer_at(report, "cycles"), long_runs[_i].cycles);
    ck_assert_int_eq(stage_figure(report, "spender", "end_cycle"), long_runs[_i].cycles);
    ck_assert_int_le(frames_simulated(&spender, text), long_runs[_i].most_simulated);
    assert_path_has_no_gap(report);
}
END_TEST

START_TEST(the_limit_on_cycles_holds) {
    assert_refused(&spender, STATUS_PROGRAM_FAULT, "has not ended after 50000 cycles",
                   "{machine: coolidge, frames: 100, max_cycles: 50000}");
    g_autoptr(json_t) just_in_time =
        sound_report_of(&spender, "{machine: coolidge, frames: 100, max_cycles: 103960}");
    ck_assert_int_eq(integer_at(just_in_time, "cycles"), 103960);
}
END_TEST

// Its thirtieth frame is slow. It counts on the heap, where no snapshot could see it.
#define LATE_KERNEL                                                                                \
    "#include <stdlib.h>\n"                                                                        \
    "#include <tilesim.h>\n"                                                                       \
    "static int *frames;\n"                                                                        \
    "static void run(ts_task *task, const void *arguments) {\n"                                    \
    "    frames = frames ? frames : calloc(1, sizeof *frames);\n"                                  \
    "    ts_spend(task, ++*frames == 30 ? 5000 : 1000);\n"                                         \
    "}\n"                                                                                          \
    "static void plan(ts_plan *plan) {\n"                                                          \
    "    ts_task_new(plan, (ts_task_def){.run = run}, \"task\");\n"                                \
    "}\n"                                                                                          \
    "const ts_kernel kernel = {\"late\", .blocked = plan};\n"

START_TEST(a_users_kernel_may_keep_state) {
    g_autoptr(json_t) report = report_of("{machine: coolidge, kernel: %s, frames: 40}",
                                         scratch_file("late.c", LATE_KERNEL));
    ck_assert_int_eq(integer_at(report, "frames.latency_cycles"), 5000);
}
END_TEST

START_TEST(unless_it_says_that_it_keeps_none) {
    const char *text = "{machine: coolidge, kernel: configs/examples/subtract.c, frames: 40}";
    ck_assert_int_eq(frames_simulated(NULL, text), 3);
}
END_TEST

static const char *pick(GRand *random, const char *const *choices, size_t count) {
    return choices[g_rand_int_range(random, 0, (int)count)];
}
#define PICK(random, ...)                                                                          \
    pick(random, (const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))

// Fused or not, in turn or overlapping, with conversions and lists, flat out or at a sensor's pace.
static char *random_chain(GRand *random) {
    bool has_dma = g_rand_int_range(random, 0, 6) > 0;
    g_autofree char *machine = random_machine(random, has_dma);
    const char *device = PICK(random, "", ", ddr.device: flat");
    const char *clusters = PICK(random, "", "clusters: 1");
    const char *pace = PICK(random, "", "", ", period: 40 us", ", period: 3.3333333333333333 us");
    const char *rate = PICK(random, "", "", "", "a: {rate: 1 GB/s}");
    const char *keys = PICK(random, "fuse: auto", "fuse: none", "handover: ddr");
    const char *type = PICK(random, "float32", "float16");
    const char *list = PICK(random, "", "", "list: {}");
    int frames = g_rand_int_range(random, 8, 24), rows = g_rand_int_range(random, 1, 9);
    return g_strdup_printf(
        "{machine: {base: %s%s}, frames: %d, %s%s, stages: ["
        "{kernel: multiply, problem: {n: 64, batch: %d, complex: true, type: %s}, mapping: {%s}, "
        "inputs: {%s}}, "
        "{kernel: fft, mapping: {%s}, inputs: {x: {from: multiply}}}, "
        "{kernel: cfar, problem: {window: 4}, mapping: {%s}, inputs: {x: {from: fft}}, "
        "outputs: {%s}}]}",
        machine, has_dma ? device : "", frames, has_dma ? keys : "fuse: none", pace, rows, type,
        has_dma ? clusters : "", rate, has_dma ? clusters : "", has_dma ? clusters : "",
        has_dma ? list : "");
}

START_TEST(random_chains_agree) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *text = random_chain(random);
    g_autoptr(Node) experiment = experiment_of("%s", text);
    g_autoptr(json_t) fast = report_of("%s", text);
    g_autoptr(json_t) strict =
        report_of_experiment(experiment, (RunOptions){.engine.strict = true}, NULL);
    ck_assert_msg(json_equal(fast, strict), "the engines differ: %s", text);
}
END_TEST

#define SMALL_CHAIN(keys, mapping, input)                                                          \
    "{machine: coolidge, frames: 40, " keys "stages: [{kernel: fft, problem: {n: 64, batch: 16}, " \
    "mapping: {" mapping "}, inputs: {" input "}}, "                                               \
    "{kernel: magnitude, mapping: {" mapping "}, inputs: {x: {from: fft}}}]}"

static const char *const settling_chains[] = {
    SMALL_CHAIN("", "", ""),
    SMALL_CHAIN("fuse: none, ", "clusters: 1", ""),
    SMALL_CHAIN("period: 20 us, ", "", "x: {rate: 1 GB/s}"),
};

START_TEST(real_chains_settle) {
    json_decref(sound_report_of(NULL, "%s", settling_chains[_i]));
    ck_assert_int_le(frames_simulated(NULL, settling_chains[_i]), 16);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("frame jump", the_limit_on_cycles_holds, a_users_kernel_may_keep_state,
                         unless_it_says_that_it_keeps_none);
    suite_add_loop(suite, a_long_run_simulates_few_frames, G_N_ELEMENTS(long_runs));
    suite_add_loop(suite, real_chains_settle, G_N_ELEMENTS(settling_chains));
    return suite_add_seeds(suite, random_chains_agree, 24);
}
