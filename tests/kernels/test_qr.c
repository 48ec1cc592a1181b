#include "kernels/qr/qr.h"
#include "study/classify/classify.h"
#include "study/experiment/file.h"
#include "tests/support/support.h"

#include <complex.h>
#include <math.h>

extern const ts_kernel qr_kernel;

static const char *const set_ups[] = {
    "machine: stream, mapping: {r: 4}",
    "machine: coolidge",
    "machine: raw",
    "machine: raw, mapping: {r: 4}",
    "machine: stream, mapping: {r: 1}",
    "machine: coolidge, mapping: {style: stream, r: 2}",
    "machine: coolidge, mapping: {block: 2, chunk: 5}",
    "machine: coolidge, mapping: {team: 1}",
    "machine: coolidge, mapping: {team: 3}",
};

// Writes r.npy, and q.npy if it is asked to form q.
static void factor(const char *set_up, const char *a, bool forms_q) {
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: qr, problem: {form_q: %s}, inputs: {a: %s}, outputs: {r: r.npy%s}}", set_up,
        forms_q ? "true" : "false", a, forms_q ? ", q: q.npy" : "");
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
}

START_TEST(factors_a_users_matrix) {
    static const float a[] = {12, -51, 4, 6, 167, -68, -4, 24, -41};
    static const float expected_r[] = {14, 21, -14, 0, 175, -70, 0, 0, 35};
    static const float expected_q[] = {150, -69, -58, 75, 158, 6, -50, 30, -165}; // in 175ths
    factor(set_ups[_i], scratch_tensor("a.npy", (Shape){2, .sizes = {3, 3}}, a), true);
    g_autoptr(Tensor) r = read_tensor(scratch_path("r.npy"));
    g_autoptr(Tensor) q = read_tensor(scratch_path("q.npy"));
    ck_assert_int_eq(shape_words(&r->shape), 9);
    for (int i = 0; i < 9; i++) {
        ck_assert_float_eq_tol(r->words[i] * copysignf(1, r->words[i / 3 * 4]), expected_r[i],
                               1e-3F);
        ck_assert_float_eq_tol(q->words[i] * copysignf(175, r->words[i % 3 * 4]), expected_q[i],
                               1e-3F);
    }
}
END_TEST

static double complex element_of(const Tensor *matrix, int64_t row, int64_t column) {
    const float *words = matrix->words + 2 * (row * matrix->shape.sizes[1] + column);
    return words[0] + I * words[1];
}

static double complex without_phase(const Tensor *r, int64_t row, int64_t column) {
    return element_of(r, row, column) * cexp(-I * carg(element_of(r, row, row)));
}

START_TEST(gives_the_hpec_answer) {
    factor(set_ups[_i], reference_path("hpec/qr_a.npy"), false);
    g_autoptr(Tensor) r = read_tensor(scratch_path("r.npy"));
    g_autoptr(Tensor) answer = read_tensor(reference_path("hpec/qr_r.npy"));
    double error = 0;
    for (int64_t i = 0; i < 60; i++)
        for (int64_t j = i; j < 60; j++)
            error += pow(cabs(without_phase(r, i, j) - without_phase(answer, i, j)), 2);
    ck_assert_double_lt(sqrt(error), 1e-4 * cabs(element_of(answer, 0, 0)));
}
END_TEST

enum { ROWS = 13, COLUMNS = 9, AWKWARD_KINDS = 14 };

static float awkward_word(int kind, int row, int column, float noise) {
    const float words[AWKWARD_KINDS] = {
        0,
        1,
        (float)(row == column),
        (float)(row == ROWS - 1 - column),      // every pivot is zero
        (float)((row + 1) * (column % 3)),      // rank 1, with zero columns
        column == 2 || row < 4 ? 0 : noise,     // zero rows on top
        noise * 1e-30F,                         // squares underflow
        noise * 1e30F,                          // squares overflow
        noise * 1e-37F,                         // near the smallest float
        noise * 4e37F,                          // near the largest, so rows have no room to grow
        noise * (row ? 1e37F : 1e35F),          // the same, from small pivots
        noise * powf(100, (float)row),          // each row outweighs all before it
        noise * powf(1e-6F, (float)column - 4), // columns of very different sizes
        1 / (float)(row + column + 1),          // nearly singular
    };
    return words[kind];
}

START_TEST(factors_awkward_matrices) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int number = 0; number < 2 * AWKWARD_KINDS; number++) {
        int width = number % 2 + 1;
        float a[2 * ROWS * COLUMNS];
        for (int i = 0; i < width * ROWS * COLUMNS; i++)
            a[i] = awkward_word(number / 2, i / width / COLUMNS, i / width % COLUMNS,
                                (float)g_rand_double_range(random, -1, 1));
        Shape shape = {2, .sizes = {ROWS, COLUMNS}, .is_complex = width == 2};
        g_autoptr(json_t) report =
            report_of("{%s, kernel: qr, problem: {form_q: true}, inputs: {a: %s}}", set_ups[_i],
                      scratch_tensor("a.npy", shape, a));
        ck_assert_msg(json_is_true(report_get(report, "verified")), "matrix %d", number);
    }
}
END_TEST

// Spoils one word of an output before the kernel's own check sees it.
static void check_spoilt(ts_plan *plan) {
    static const struct {
        const char *output;
        int word;
    } places[] = {{"r", 5}, {"r", 12}, {"r", 70}, {"q", 33}};
    int64_t place = ts_integer(plan, "problem.m") - 6;
    ((float *)ts_tensor_values(plan, places[place].output))[places[place].word] += 1e-3F;
    qr_check(plan);
}

START_TEST(the_check_finds_a_wrong_word) {
    ts_kernel spoilt = qr_kernel;
    spoilt.check = check_spoilt;
    g_autoptr(Node) experiment =
        experiment_of("{machine: stream, kernel: qr, problem: {n: 6, m: %d, form_q: %s}}", 6 + _i,
                      _i == 3 ? "true" : "false");
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &spoilt}, NULL);
    ck_assert(json_is_false(report_get(report, "verified")));
}
END_TEST

START_TEST(factors_500_by_100) {
    g_autoptr(json_t) report =
        report_of("{%s, kernel: qr, problem: {m: 500, n: 100}}", set_ups[_i]);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "ops.useful"), 37333333);
    ck_assert_int_eq(integer_at(report, "w"), 1000);
}
END_TEST

START_TEST(q_doubles_the_work_and_real_quarters_it) {
    g_autoptr(json_t) report = report_of(
        "{machine: stream, kernel: qr, problem: {m: 5, n: 3, complex: false, form_q: true}}");
    ck_assert_int_eq(integer_at(report, "ops.useful"), 2 * 2 * (45 - 9));
}
END_TEST

START_TEST(reaches_the_efficiency_of_the_slides) {
    int r = 4 << _i;
    double efficiency = 0;
    for (int n = 2 * r; n <= 16 * r; n *= 2) {
        g_autoptr(json_t) report =
            report_of("{machine: stream, kernel: qr, problem: {n: %d}, mapping: {r: %d}}", n, r);
        ck_assert(json_is_true(report_get(report, "verified")));
        ck_assert_double_gt(report_number(report, "efficiency_compute"), efficiency);
        efficiency = report_number(report, "efficiency_compute");
    }
    ck_assert_double_ge(efficiency, 0.80);
}
END_TEST

START_TEST(keeps_half_of_coolidge_busy) {
    g_autoptr(Node) experiment = experiment_read("configs/qr.yaml", NULL, NULL);
    g_autoptr(json_t) report = report_of_experiment(experiment, (RunOptions){0}, NULL);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_uint_eq(json_array_size(report_get(report, "pes")), 80);
    ck_assert_double_ge(report_number(report, "efficiency_machine"), 0.5);
}
END_TEST

START_TEST(works_in_small_scratchpads) {
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, clusters: 2, scratchpad.bytes: 16 KiB}, kernel: qr, mapping: "
        "{style: %s}, problem: {m: 300, n: 16, form_q: true}}",
        _i ? "stream, r: 2" : "blocked");
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

static int64_t cycles_of_tall_matrix(int clusters) {
    g_autoptr(json_t) report =
        sound_report_of(NULL,
                        "{machine: coolidge, kernel: qr, problem: {m: 2001, n: 11, form_q: true}, "
                        "mapping: {schedule: panels, clusters: %d}}",
                        clusters);
    ck_assert(json_is_true(report_get(report, "verified")));
    return integer_at(report, "cycles");
}

START_TEST(shares_a_tall_matrix_among_the_clusters) {
    ck_assert_int_lt(2 * cycles_of_tall_matrix(5), cycles_of_tall_matrix(1));
}
END_TEST

START_TEST(declares_the_w_that_is_measured) {
    g_autoptr(Node) experiment = experiment_of(
        "{%s, kernel: qr, problem: {form_q: true, complex: %s}, sweep: {problem.n: [6, 18]}}",
        set_ups[_i / 2], _i % 2 ? "true" : "false");
    g_autoptr(Classification) classification = classify_experiment(experiment, NULL, NULL);
    g_autoptr(json_t) result = classification_to_json(classification);
    json_t *largest = json_array_get(report_get(result, "points"), 1);
    ck_assert_int_eq(integer_at(largest, "w"), 18 * (1 + _i % 2));
    ck_assert_int_eq(integer_at(largest, "w_declared"), 18 * (1 + _i % 2));
}
END_TEST

START_TEST(refuses_what_cannot_run) {
    assert_refused(NULL, STATUS_BAD_INPUT, "m is 3 and n is 4",
                   "{machine: stream, kernel: qr, problem: {m: 3, n: 4}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "m is 2 and n is 3",
                   "{machine: coolidge, kernel: qr, inputs: {a: %s}}",
                   scratch_tensor("a.npy", (Shape){2, .sizes = {2, 3}}, (float[6]){0}));
    assert_refused(NULL, STATUS_BAD_INPUT, "64 compute and 24 memory tiles",
                   "{machine: coolidge, kernel: qr, mapping: {style: stream, r: 8}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "scratchpad",
                   "{machine: coolidge, kernel: qr, problem: {m: 30000, n: 16}, mapping: {chunk: "
                   "30000, block: 16, clusters: 1}}");
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    const int most[] = {22, _i % 5 ? 30 : 200, 2, 2, _i % 3 ? 3 : 6, 8, 30, 2};
    int n[G_N_ELEMENTS(most)];
    for (size_t i = 0; i < G_N_ELEMENTS(most); i++)
        n[i] = g_rand_int_range(random, 1, most[i] + 1);
    n[1] += _i % 24 == 2 ? 800 : 0; // tall enough for bands
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: qr, problem: {n: %d, m: %d, complex: %s, form_q: %s}, mapping: "
        "{style: %s, r: %d, block: %d, chunk: %d, buffers: %d}}",
        machine, n[0], n[0] + n[1] - 1, n[2] == 2 ? "true" : "false", n[3] == 2 ? "true" : "false",
        _i % 3 == 2 ? "blocked" : "stream", n[4], n[5], n[6], n[7]);
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("qr", q_doubles_the_work_and_real_quarters_it,
                         shares_a_tall_matrix_among_the_clusters, refuses_what_cannot_run);
    suite_add_large(suite, keeps_half_of_coolidge_busy, 1);
    suite_add_loop(suite, factors_a_users_matrix, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, factors_awkward_matrices, G_N_ELEMENTS(set_ups));
    suite_add_reference(suite, gives_the_hpec_answer, 3);
    suite_add_large(suite, factors_500_by_100, 2);
    suite_add_loop(suite, the_check_finds_a_wrong_word, 4);
    suite_add_large(suite, reaches_the_efficiency_of_the_slides, 3);
    suite_add_loop(suite, works_in_small_scratchpads, 2);
    suite_add_loop(suite, declares_the_w_that_is_measured, 4);
    return suite_add_seeds(suite, is_sound_on_random_machines, 48);
}
