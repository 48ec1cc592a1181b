#include "models/plan/plan.h"
#include "tests/support/support.h"

#include <math.h>

extern const ts_kernel cholesky_kernel;

static const char *const set_ups[] = {
    "machine: coolidge",
    "machine: coolidge, mapping: {block: 1}",
    "machine: {base: coolidge, clusters: 2, pes_per_cluster: 2}, mapping: {block: 2}",
    "machine: stream",
    "machine: raw",
};

static void assert_factor(const char *set_up, Shape shape, const float *a, const float *l) {
    g_autoptr(json_t) report = report_of(
        "{%s, kernel: cholesky, inputs: {a: %s}, outputs: {l: {expect: %s, tolerance: 1e-6}}}",
        set_up, scratch_tensor("a.npy", shape, a), scratch_tensor("l.npy", shape, l));
    ck_assert(json_is_true(report_get(report, "verified")));
}

// What lies above the diagonal, and the diagonal's imaginary parts, would spoil the result.
START_TEST(factors_from_the_lower_triangle_alone) {
    assert_factor(set_ups[_i], (Shape){2, .sizes = {3, 3}},
                  (float[]){4, 1e38F, -7, 12, 37, 1e38F, -16, -43, 98},
                  (float[]){2, 0, 0, 6, 1, 0, -8, 5, 3});
    assert_factor(set_ups[_i], (Shape){2, .sizes = {3, 3}, .is_complex = true},
                  (float[]){4, 9, 9, 9, 9, 9, 2, 4, 14, 9, 9, 9, 0, -2, 4, 2, 7, 9},
                  (float[]){2, 0, 0, 0, 0, 0, 1, 2, 3, 0, 0, 0, 0, -1, 2, 1, 1, 0});
}
END_TEST

// Hilbert's matrix of order 6 has a condition number of 1.5e7, so l is far from the exact one.
START_TEST(an_ill_conditioned_matrix_is_judged_by_its_residual) {
    float a[6][6];
    for (int i = 0; i < 6; i++)
        for (int j = 0; j < 6; j++)
            a[i][j] = 1 / (float)(i + j + 1);
    g_autoptr(json_t) report =
        report_of("{%s, kernel: cholesky, inputs: {a: %s}}", set_ups[_i],
                  scratch_tensor("a.npy", (Shape){2, .sizes = {6, 6}}, a[0]));
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

// Matrices [1, 0] and [1, 2] of the six are indefinite.
static const char *batch_with_bad_matrices(void) {
    static const float a[6][4] = {{2, 0, 1, 2}, {2, 0, 1, 2}, {2, 0, 1, 2},
                                  {1, 0, 2, 1}, {2, 0, 1, 2}, {-1, 0, 0, 1}};
    return scratch_tensor("a.npy", (Shape){4, .sizes = {2, 3, 2, 2}}, a[0]);
}

static const char first_bad_matrix[] = "matrix [1, 0] is not positive definite: its pivot in row 1";

START_TEST(names_the_first_matrix_that_is_not_positive_definite) {
    assert_refused(NULL, STATUS_BAD_INPUT, first_bad_matrix,
                   "{%s, kernel: cholesky, inputs: {a: %s}}", set_ups[_i],
                   batch_with_bad_matrices());
}
END_TEST

START_TEST(names_it_when_another_stage_made_it) {
    static const char *const keys[] = {"fuse: none", "fuse: [[copy, factor, solve]]", "frames: 3"};
    assert_refused(NULL, STATUS_BAD_INPUT, first_bad_matrix,
                   "{machine: coolidge, %s, stages: [{name: copy, kernel: convert, inputs: {x: "
                   "%s}}, {name: factor, kernel: cholesky, inputs: {a: {from: copy}}}, {name: "
                   "solve, kernel: solve, inputs: {a: {from: factor}}}]}",
                   keys[_i], batch_with_bad_matrices());
}
END_TEST

START_TEST(a_singular_matrix_is_refused_however_it_rounds) {
    static const char *const cases[][2] = {
        {"0,0\n0,1\n", "the matrix is not positive definite: its pivot in row 0"},
        {"1,1\n1,1\n", "the matrix is not positive definite: its pivot in row 1"},
        // In float32, 41 times its reciprocal is less than 1, which leaves a positive pivot.
        {"41,41\n41,41\n", "the matrix is not positive definite: its pivot in row 1"},
        // Its pivot is 1e-8, which is less than float32 can tell from 1/3.
        {"3,1\n1,0.333333343\n", "to working precision: its pivot in row 1"},
        {"1e-42,0\n0,1\n", "to working precision: its pivot in row 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, cases[i][1],
                       "{machine: stream, kernel: cholesky, inputs: {a: %s}}",
                       scratch_file("a.csv", cases[i][0]));
}
END_TEST

START_TEST(timing_alone_verifies_nothing) {
    g_autoptr(json_t) bad = timed_report_of(
        "{machine: coolidge, kernel: cholesky, inputs: {a: %s}}", batch_with_bad_matrices());
    g_autoptr(json_t) good =
        report_of("{machine: coolidge, kernel: cholesky, problem: {n: 2, batch: 6}}");
    ck_assert(json_is_null(report_get(bad, "verified")));
    ck_assert_int_eq(integer_at(bad, "cycles"), integer_at(good, "cycles"));
    // For each matrix: two roots, a divide, a multiply and a subtraction.
    ck_assert_int_eq(integer_at(good, "ops.useful"), 6 * 5);
}
END_TEST

// Changes to the last row of l, and to the element above its end.
static const struct {
    int from_end;
    float factor, addend;
} faults[] = {{1, 1.0001F, 0}, {1, -1, 0}, {1, 0, 0}, {1, NAN, 0}, {2, 1, 1e-3F}, {9, 1, 1e-9F}};

static int fault;

static void spoil_and_check(ts_plan *plan) {
    ts_buffer *l = ts_tensor_buffer(plan, "l");
    float *word = &l->words[ts_buffer_words(l) - faults[fault].from_end];
    *word = *word * faults[fault].factor + faults[fault].addend;
    cholesky_kernel.check(plan);
}

START_TEST(a_wrong_factor_fails_and_is_not_blamed_on_the_input) {
    ts_kernel kernel = cholesky_kernel;
    kernel.check = spoil_and_check;
    fault = _i;
    g_autoptr(Node) experiment = experiment_of("{machine: stream, problem: {n: 8, batch: 2}}");
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &kernel}, NULL);
    ck_assert(json_is_false(report_get(report, "verified")));
}
END_TEST

START_TEST(fills_the_machine_with_many_matrices_or_one) {
    static const char *const problems[] = {"n: 4, batch: 1000", "n: 160"};
    g_autoptr(json_t) report =
        timed_report_of("{machine: coolidge, kernel: cholesky, problem: {%s}}", problems[_i]);
    ck_assert_uint_eq(json_array_size(report_get(report, "pes")), 80);
}
END_TEST

START_TEST(a_matrix_may_be_larger_than_a_scratchpad) {
    g_autoptr(json_t) report =
        report_of("{machine: {base: coolidge, clusters: 2, pes_per_cluster: 4, l2.bytes: 0, "
                  "scratchpad.bytes: 32 KiB}, kernel: cholesky, problem: {n: 90, complex: true}}");
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

START_TEST(refuses_what_it_cannot_do) {
    assert_refused(NULL, STATUS_BAD_INPUT, "has shape [2, 3]",
                   "{machine: coolidge, kernel: cholesky, inputs: {a: %s}}",
                   scratch_file("a.csv", "1,2,3\n4,5,6\n"));
    assert_refused(NULL, STATUS_BAD_INPUT, "r is 17, but there is room for 16",
                   "{machine: raw, kernel: cholesky, mapping: {r: 17}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "set mapping.block to 64 for whole matrices",
                   "{machine: coolidge, fuse: [[a, b]], stages: [{name: a, kernel: cholesky}, "
                   "{name: b, kernel: convert, inputs: {x: {from: a}}}]}");
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    static const char *const types[] = {"float32", "float32", "float16", "float32", "bfloat16"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 4);
    int n = g_rand_int_range(random, 1, 20), batch = g_rand_int_range(random, 1, 4);
    int block = _i % 4 == 1 ? n : g_rand_int_range(random, 2, 9);
    int chunk = g_rand_int_range(random, 2, 9), buffers = g_rand_int_range(random, 1, 3);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: cholesky, problem: {n: %d, batch: %d, complex: %d, type: %s}, "
        "mapping: {block: %d, chunk: %d, buffers: %d}}",
        machine, n, batch, _i / 4 % 2, types[_i % 5], block, chunk, buffers);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_ge(integer_at(report, "ops.executed"), integer_at(report, "ops.useful"));
}
END_TEST

START_TEST(a_key_of_one_mapping_selects_it) {
    static const char start[] = "machine: coolidge, kernel: cholesky";
    g_autoptr(json_t) whole =
        timed_report_of("{%s, problem: {n: 96}, mapping: {matrices: 1}}", start);
    ck_assert_int_eq(integer_at(whole, "experiment.mapping.block"), 96);
    g_autoptr(json_t) panels =
        timed_report_of("{%s, problem: {n: 8, batch: 80}, mapping: {chunk: 4}}", start);
    ck_assert_int_lt(integer_at(panels, "experiment.mapping.block"), 8);
}
END_TEST

START_TEST(refuses_panels_that_do_not_fit_before_it_cuts_them_into_tiles) {
    assert_refused(
        NULL, STATUS_BAD_INPUT, "(lower mapping.block)",
        "{machine: coolidge, kernel: cholesky, problem: {n: 600}, mapping: {block: 500}}");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("cholesky", a_singular_matrix_is_refused_however_it_rounds,
                         timing_alone_verifies_nothing, a_matrix_may_be_larger_than_a_scratchpad,
                         refuses_what_it_cannot_do, a_key_of_one_mapping_selects_it,
                         refuses_panels_that_do_not_fit_before_it_cuts_them_into_tiles);
    suite_add_loop(suite, factors_from_the_lower_triangle_alone, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, an_ill_conditioned_matrix_is_judged_by_its_residual, 3);
    suite_add_loop(suite, names_the_first_matrix_that_is_not_positive_definite,
                   G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, names_it_when_another_stage_made_it, 3);
    suite_add_loop(suite, a_wrong_factor_fails_and_is_not_blamed_on_the_input,
                   G_N_ELEMENTS(faults));
    suite_add_loop(suite, fills_the_machine_with_many_matrices_or_one, 2);
    return suite_add_seeds(suite, is_sound_on_random_machines, 12);
}
