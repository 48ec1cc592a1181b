// `tilesim calibrate`, on machines whose numbers were planted.
#include "tests/support/support.h"

#include <inttypes.h>
#include <math.h>

// On the ideal array, a dot product takes start_cycles and a time that only its size decides.
static const char ideal[] = "kernel: dot\nmachine:\n  base: stream\n"
                            "  assumed: {start_cycles: [0, 200], pe.root_cycles: [1, 9]}\n";

static int64_t ideal_cycles(int size) {
    g_autoptr(json_t) report =
        timed_report_of("machine: stream\nkernel: dot\nproblem: {n: %d}", size);
    return integer_at(report, "cycles");
}

// Each %d of the format is a time, with that start, for 64, 128, 256 and 512 terms.
static char *ideal_table(const char *format, int start) {
    int times[4];
    for (int i = 0; i < 4; i++)
        times[i] = (int)ideal_cycles(64 << i) + start;
    return g_strdup_printf(format, times[0], times[1], times[2], times[3]);
}

#define PLAIN_TABLE "problem.n,measured_cycles\n64,%d\n128,%d\n256,%d\n512,%d\n"

static Outcome *calibrated(const char *experiment, const char *table, const char *flags) {
    scratch_file("e.yaml", experiment);
    scratch_file("m.csv", table);
    return shell("cd %s && tilesim calibrate e.yaml m.csv -o fitted.yaml %s", scratch_path(""),
                 flags);
}

static double fitted(const json_t *fit, const char *key) {
    const json_t *value = json_object_get(json_object_get(fit, "fitted"), key);
    return value ? json_number_value(value) : NAN;
}

static const char *const spellings[] = {
    PLAIN_TABLE,
    "Times on board 2\n\nN;Measured "
    "Cycles;note\r\n64;%d;a\r\n\r\n128;%d,0;b\r\n256;%d;\r\n512;%d;\r\n",
    "problem.n,measured_seconds\n64,%de-9\n128,%d ns\n256,%dns\n512,%d.0e-9\n",
    "problem.n,problem.batch,measured_cycles,measured_seconds\n64,,%d,\n128,1,,%d "
    "ns\n256,,%d\n512,,%d",
    // A sweep's own output, with a column added.
    "problem.n,status,verified,bytes.noc,measured_cycles\n64,ok,true,1,%d\n128,ok,true,1,%d\n"
    "256,ok,true,1,%d\n512,ok,true,1,%d\n",
};

START_TEST(a_planted_number_is_found) {
    g_autofree char *table = ideal_table(spellings[_i], 150);
    g_autoptr(json_t) fit = json_of(calibrated(ideal, table, "--json"), STATUS_DONE);
    ck_assert_double_eq(fitted(fit, "start_cycles"), 150);
    ck_assert_uint_eq(json_object_size(json_object_get(fit, "fitted")), 1);
    ck_assert_str_eq(json_string_value(json_array_get(report_get(fit, "undetermined"), 0)),
                     "pe.root_cycles");
    double before = 0;
    for (int size = 64; size <= 512; size *= 2)
        before += 150.0 / (double)(ideal_cycles(size) + 150) / 4;
    ck_assert_double_eq_tol(report_number(fit, "error_before"), before, 1e-9);
    ck_assert_double_lt(report_number(fit, "error_after"), 1e-9);
    ck_assert_double_lt(report_number(fit, "error_cross_validated"), 0.01);
}
END_TEST

START_TEST(the_file_is_a_machine_that_says_what_was_fitted) {
    g_autofree char *table = ideal_table(PLAIN_TABLE, 700);
    scratch_file("chip.yaml",
                 "base: stream\nassumed: {start_cycles: [0, 200], pe.root_cycles: [1, 9]}");
    g_autoptr(Outcome) outcome = calibrated("kernel: dot\nmachine: chip.yaml", table, "");
    assert_contains(outcome->out,
                    "start_cycles is fitted as 700, outside its assumed range of 0 to 200");
    assert_contains(outcome->out, "no effect: measure a chain of square roots [roots]");

    // It finds its base from wherever the two are moved to.
    g_autoptr(Outcome) described = shell("cd %s && mkdir moved && mv chip.yaml fitted.yaml moved &&"
                                         " tilesim describe moved/fitted.yaml",
                                         scratch_path(""));
    ck_assert(g_regex_match_simple("start_cycles +700 .* fitted: 4 measurements in m.csv\n"
                                   " +from 6\\d\\d to 7\\d\\d\n",
                                   described->out, 0, 0));
    assert_contains(described->out, "from 1 to 9");
}
END_TEST

START_TEST(only_the_named_keys_are_fitted) {
    g_autofree char *table = ideal_table(PLAIN_TABLE, 90);
    g_autoptr(json_t) fit =
        json_of(calibrated("kernel: dot\nmachine: stream", table,
                           "--json --fit machine.start_cycles --fit dma.setup_cycles"),
                STATUS_DONE);
    ck_assert_double_eq(fitted(fit, "start_cycles"), 90);
    ck_assert_uint_eq(json_array_size(report_get(fit, "keys")), 2);
    ck_assert(isnan(fitted(fit, "dma.setup_cycles")));
}
END_TEST

// As after an earlier fit, or where a cost was left out.
START_TEST(a_key_is_found_far_outside_its_range) {
    g_autofree char *table = ideal_table(PLAIN_TABLE, 20000);
    const char *experiment = "kernel: dot\nmachine: {base: stream, start_cycles: 120, assumed: "
                             "{start_cycles: [117, 123]}}";
    g_autoptr(json_t) fit = json_of(
        calibrated(experiment, table, _i ? "--json --fit start_cycles" : "--json"), STATUS_DONE);
    ck_assert_double_eq_tol(fitted(fit, "start_cycles"), 20000, 100);
}
END_TEST

START_TEST(a_mistyped_time_does_not_bend_the_fit) {
    g_autofree char *good = ideal_table(PLAIN_TABLE, 150);
    g_autofree char *table = g_strconcat(good, "96,12", strchr(good, '\n'), NULL);
    g_autoptr(Outcome) outcome = calibrated(ideal, table, "");
    ck_assert(g_regex_match_simple("start_cycles +0 +1(49|50|51) ", outcome->out, 0, 0));
    assert_contains(outcome->out, "line 6 is out by");
}
END_TEST

START_TEST(one_measurement_twice_is_no_perfect_fit) {
    int64_t time = ideal_cycles(64) + 150;
    g_autofree char *table =
        g_strdup_printf("n,measured_cycles\n64,%" PRId64 "\n64,%" PRId64, time, time);
    g_autoptr(json_t) fit = json_of(calibrated(ideal, table, "--json"), STATUS_DONE);
    ck_assert_double_eq(fitted(fit, "start_cycles"), 150);
    ck_assert(json_is_null(report_get(fit, "error_after")));
    ck_assert_double_eq(report_number(fit, "error_cross_validated"),
                        report_number(fit, "error_before"));
    g_autoptr(Outcome) text = calibrated(ideal, table, "");
    assert_contains(text->out, "fewer measurements (1, without repeats) than keys (2)");
    assert_contains(text->out, "not known after it");
}
END_TEST

static const char *const refusals[][3] = {
    {"n,measured_cycles\n64,100\n128,\n", "",
     "m.csv:3:2: row 2 of the measurements has no measured_cycles"},
    {"n,measured_cycles\n64,0\n", "",
     "m.csv:2:2: in row 1 of the measurements, measured_cycles must be a time above 0, not '0'"},
    {"n,measured_seconds\n64,1\n\n128,-2 us\n", "", "m.csv:4:2: in row 2"},
    {"n,measured_seconds\n64,n/a\n", "", "not 'n/a'"},
    {"n,measured_seconds\n64,2 GB/s\n", "", "not '2 GB/s'"},
    {"n,measured_cycles,measured_seconds\n64,1,1\n", "", "has both"},
    {"n,time\n64,100\n", "", "no column is headed measured_cycles or measured_seconds"},
    {"n,measured_cycles\n", "", "the table has no rows"},
    {"problem.size,measured_cycles\n64,100\n", "", "m.csv:1:1: unknown key 'problem.size'"},
    {"n,measured_cycles\n64,100\n0,100\n", "", "m.csv:3:1: problem.n must be"},
    {"machine,measured_cycles\nraw,100\n", "", "no column may choose it"},
    {"measured_part,measured_cycles\nlaunch,100\n", "", "only an OpenCL kernel has a launch"},
    {"measured_part,measured_cycles\nall,100\n", "", "m.csv:2:1: measured_part must be one of"},
    {"n,measured_cycles\n64,100\n", "--fit barier_cycles", "did you mean 'barrier_cycles'"},
    {"n,measured_cycles\n64,100\n", "--fit noc.topology", "is not a number"},
    {"n,measured_cycles\n64,100\n", "--fit pe.add_cycles", "is auto"},
    {"machine.start_cycles,measured_cycles\n1,100\n", "--fit start_cycles", "the table sets"},
    {"n,measured_cycles\n64,100\n", "--set machine=stream", "has no assumed number to fit"},
    {"n,measured_cycles\n64,100\n", "-o m.csv", "m.csv"},
};

START_TEST(bad_input_is_refused_by_its_place) {
    g_autoptr(Outcome) outcome = calibrated(ideal, refusals[_i][0], refusals[_i][1]);
    ck_assert_int_eq(outcome->status, STATUS_BAD_INPUT);
    assert_contains(outcome->err, refusals[_i][2]);
    ck_assert(!g_file_test(scratch_path("fitted.yaml"), G_FILE_TEST_EXISTS));
}
END_TEST

// ---- Coolidge ----

static double cycles_on(const char *machine, const char *kernel, int size) {
    g_autoptr(json_t) report =
        timed_report_of("machine: %s\nkernel: %s\nproblem: {n: %d}", machine, kernel, size);
    return report_number(report, "cycles");
}

static double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

START_TEST(twelve_noisy_times_predict_other_kernels) {
    static const char board[] = "{base: coolidge, dma.setup_cycles: 400, barrier_cycles: 120}";
    static const char *const kernels[] = {"matmul", "fft", "transpose", "cholesky"};
    static const int sizes[][3] = {{16, 32, 64}, {64, 256, 1024}, {16, 64, 128}, {12, 24, 32}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) table = g_string_new("kernel,problem.n,measured_cycles\n");
    for (int i = 0; i < 12; i++) {
        double cycles = cycles_on(board, kernels[i / 3], sizes[i / 3][i % 3]);
        g_string_append_printf(table, "%s,%d,%.0f\n", kernels[i / 3], sizes[i / 3][i % 3],
                               cycles * (1 + 0.01 * normal(random)));
    }
    g_autoptr(json_t) fit =
        json_of(calibrated("machine: coolidge\nkernel: dot", table->str, "--json"), STATUS_DONE);
    ck_assert_double_eq_tol(fitted(fit, "dma.setup_cycles"), 400, 40);
    ck_assert_double_eq_tol(fitted(fit, "barrier_cycles"), 120, 12);
    ck_assert(isnan(fitted(fit, "pe.library.exp_cycles")));
    ck_assert_double_lt(report_number(fit, "error_cross_validated"), 0.03);
    for (const char *const *kernel = (const char *[]){"qr", "reduce", NULL}; *kernel; kernel++) {
        double truth = cycles_on(board, *kernel, 40);
        ck_assert_double_lt(cycles_on("coolidge", *kernel, 40), 0.9 * truth);
        ck_assert_double_eq_tol(cycles_on(scratch_path("fitted.yaml"), *kernel, 40), truth,
                                0.04 * truth);
    }
}
END_TEST

START_TEST(the_microbenchmarks_measure_a_board_through_the_driver) {
    static const struct {
        const char *key;
        double value;
    } planted[] = {
        {"barrier_cycles", 150},       {"work_group_cycles", 380},  {"dma.setup_cycles", 330},
        {"dma.issue_cycles", 20},      {"ddr.latency_cycles", 260}, {"ddr.bytes_per_cycle", 18},
        {"host.launch_cycles", 40000}, {"host.bytes_per_cycle", 9},
    };
    g_autoptr(GString) sets = g_string_new(NULL), fits = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++) {
        g_string_append_printf(sets, " --set machine.%s=%g", planted[i].key, planted[i].value);
        g_string_append_printf(fits, " --fit %s", planted[i].key);
    }
    // The chains of functions have a kernel each to compile, and show nothing that was planted.
    g_autoptr(json_t) fit = json_of(
        shell("from=$PWD/configs/calibration && cd %s && cc $from/measure.c -o measure -lOpenCL &&"
              " tilesim exec %s -- ./measure $from/microbenchmarks.cl coolidge 3 >all.csv &&"
              " grep -E '^(problem|nothing|barriers|ddr|dma)' all.csv >m.csv &&"
              " tilesim calibrate $from/microbenchmarks.yaml m.csv -o fitted.yaml --json %s",
              scratch_path(""), sets->str, fits->str),
        STATUS_DONE);
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++)
        ck_assert_msg(fabs(fitted(fit, planted[i].key) / planted[i].value - 1) <= 0.05, "%s is %g",
                      planted[i].key, fitted(fit, planted[i].key));
    ck_assert_double_lt(report_number(fit, "error_after"), 0.015);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("calibrate", the_file_is_a_machine_that_says_what_was_fitted,
                         only_the_named_keys_are_fitted, a_mistyped_time_does_not_bend_the_fit,
                         one_measurement_twice_is_no_perfect_fit);
    suite_add_loop(suite, a_key_is_found_far_outside_its_range, 2);
    suite_add_loop(suite, a_planted_number_is_found, G_N_ELEMENTS(spellings));
    suite_add_loop(suite, bad_input_is_refused_by_its_place, G_N_ELEMENTS(refusals));
    suite_add_large(suite, twelve_noisy_times_predict_other_kernels, 1);
    return suite_add_large(suite, the_microbenchmarks_measure_a_board_through_the_driver, 1);
}
