#include "study/experiment/file.h"
#include "tests/support/support.h"

static const char *const set_ups[] = {
    "machine: stream",   "machine: stream, mapping: {r: 2, chunk: 3}",
    "machine: raw",      "machine: coolidge, mapping: {style: stream, r: 2}",
    "machine: coolidge",
};

static Tensor *convolved(const char *set_up, const char *x, const char *h) {
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: conv, inputs: {x: %s, h: %s}, outputs: {y: y.npy}}", set_up, x, h);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    return read_tensor(scratch_path("y.npy"));
}

static void assert_words(const Tensor *tensor, const float *expected, int64_t count) {
    ck_assert_int_eq(shape_words(&tensor->shape), count);
    for (int64_t i = 0; i < count; i++)
        ck_assert_float_eq(tensor->words[i], expected[i]);
}

START_TEST(one_filter_serves_every_channel) {
    g_autoptr(Tensor) y = convolved(
        set_ups[_i],
        scratch_tensor("x.npy", (Shape){2, .sizes = {2, 4}}, (float[]){1, 2, 3, 4, 0, 1, 0, -1}),
        scratch_tensor("h.npy", (Shape){1, .sizes = {3}}, (float[]){1, 10, 100}));
    assert_words(y, (float[]){1, 12, 123, 234, 340, 400, 0, 1, 10, 99, -10, -100}, 12);
}
END_TEST

// (1 + 2i, 3) * (i, 2, 1 - i): more taps than samples.
START_TEST(filters_complex_samples) {
    g_autoptr(Tensor) y =
        convolved(set_ups[_i],
                  scratch_tensor("x.npy", (Shape){1, .sizes = {2}, .is_complex = true},
                                 (float[]){1, 2, 3, 0}),
                  scratch_tensor("h.npy", (Shape){1, .sizes = {3}, .is_complex = true},
                                 (float[]){0, 1, 2, 0, 1, -1}));
    assert_words(y, (float[]){-2, 1, 2, 7, 9, 1, 3, -3}, 8);
}
END_TEST

START_TEST(gives_the_hpec_answers) {
    g_autoptr(json_t) report = report_of(
        "{%s, kernel: conv, inputs: {x: %s, h: %s}, outputs: {y: {expect: %s, tolerance: 1e-5}}}",
        set_ups[_i], reference_path("hpec/tdfir_x.npy"), reference_path("hpec/tdfir_h.npy"),
        reference_path("hpec/tdfir_y.npy"));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "ops.useful"), 8 * 20 * 1024 * 12);
}
END_TEST

START_TEST(takes_odd_shapes) {
    static const int shapes[][2] = {{1, 1}, {50, 1}, {1, 50}, {3, 40}, {41, 7}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        int n = shapes[i][0], taps = shapes[i][1];
        g_autoptr(json_t) report =
            sound_report_of(NULL, "{%s, kernel: conv, problem: {n: %d, taps: %d, channels: 3}}",
                            set_ups[_i], n, taps);
        ck_assert(json_is_true(report_get(report, "verified")));
        ck_assert_int_eq(integer_at(report, "ops.useful"), 2 * n * taps * 3);
        ck_assert_int_eq(integer_at(report, "w"), 2 * MIN(n, taps));
    }
}
END_TEST

START_TEST(a_long_filter_costs_no_more_than_its_products) {
    g_autoptr(json_t) report =
        report_of("{%s, kernel: conv, problem: {n: 8, taps: 5000}}", set_ups[_i]);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_lt(integer_at(report, "ops.executed"), 2 * integer_at(report, "ops.useful"));
}
END_TEST

START_TEST(works_in_small_scratchpads) {
    for (int is_stream = 0; is_stream < 2; is_stream++) {
        g_autoptr(json_t) report = sound_report_of(
            NULL,
            "{machine: {base: coolidge, scratchpad.bytes: 32 KiB}, kernel: conv, mapping: {style: "
            "%s}, problem: {n: 300, taps: 100, complex: true}}",
            is_stream ? "stream" : "blocked");
        ck_assert(json_is_true(report_get(report, "verified")));
    }
}
END_TEST

static double figure_of(const char *path, const char *setting, const char *key) {
    g_autoptr(Node) experiment = experiment_read(path, NULL, NULL);
    ck_assert(experiment_set(experiment, setting, NULL));
    g_autoptr(json_t) report = report_of_experiment(experiment, (RunOptions){0}, NULL);
    ck_assert(json_is_true(report_get(report, "verified")));
    return report_number(report, key);
}

START_TEST(nears_the_limit_of_the_slides) {
    const char *path = "configs/conv-stream.yaml";
    double efficiency = figure_of(path, "problem.n=4096", "efficiency");
    ck_assert_double_eq_tol(efficiency, 0.735, 0.015);
    ck_assert_double_lt(figure_of(path, "problem.n=128", "efficiency"), efficiency);
    ck_assert_double_eq_tol(figure_of(path, "problem.complex=true", "efficiency"), 0.735, 0.015);
}
END_TEST

START_TEST(fills_coolidge) {
    const char *path = "configs/conv.yaml";
    double efficiency = figure_of(path, "mapping.buffers=2", "efficiency_machine");
    ck_assert_double_ge(efficiency, 0.87);
    ck_assert_double_lt(figure_of(path, "mapping.buffers=1", "efficiency_machine"), efficiency);
}
END_TEST

START_TEST(refuses_what_cannot_run) {
    const float words[6] = {0};
    assert_refused(NULL, STATUS_BAD_INPUT, "channels is 3, but input x makes it 2",
                   "{machine: stream, kernel: conv, inputs: {x: %s, h: %s}}",
                   scratch_tensor("x.npy", (Shape){2, .sizes = {2, 3}}, words),
                   scratch_tensor("h.npy", (Shape){2, .sizes = {3, 2}}, words));
    assert_refused(NULL, STATUS_BAD_INPUT, "problem.taps",
                   "{machine: stream, kernel: conv, problem: {taps: 0}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "79 compute and 2 memory tiles",
                   "{machine: coolidge, kernel: conv, mapping: {style: stream, r: 79}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "scratchpad",
                   "{machine: coolidge, kernel: conv, problem: {n: 2000000, taps: 1}, mapping: "
                   "{workers: 80, chunk: 25000}}");
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    const int most[] = {150, 30, 4, 2, 6, 3, 9, 160, 2};
    int n[G_N_ELEMENTS(most)];
    for (size_t i = 0; i < G_N_ELEMENTS(most); i++)
        n[i] = g_rand_int_range(random, 1, most[i] + 1);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: conv, problem: {n: %d, taps: %d, channels: %d, complex: %s}, "
        "mapping: {style: %s, r: %d, lines: %d, block: %d, chunk: %d, buffers: %d}}",
        machine, n[0], n[1], n[2], n[3] == 2 ? "true" : "false", _i % 3 == 2 ? "blocked" : "stream",
        n[4], n[5], n[6], n[7], n[8]);
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("conv", works_in_small_scratchpads, nears_the_limit_of_the_slides,
                         fills_coolidge, refuses_what_cannot_run);
    const TTest *const for_each_set_up[] = {one_filter_serves_every_channel,
                                            filters_complex_samples, takes_odd_shapes,
                                            a_long_filter_costs_no_more_than_its_products};
    for (size_t i = 0; i < G_N_ELEMENTS(for_each_set_up); i++)
        suite_add_loop(suite, for_each_set_up[i], G_N_ELEMENTS(set_ups));
    suite_add_reference(suite, gives_the_hpec_answers, G_N_ELEMENTS(set_ups));
    return suite_add_seeds(suite, is_sound_on_random_machines, 60);
}
