#include "models/plan/plan.h"
#include "tests/support/support.h"

#include <math.h>

extern const ts_kernel solve_kernel;

static const char *const set_ups[] = {
    "machine: coolidge",
    "machine: {base: coolidge, clusters: 2, pes_per_cluster: 2}, mapping: {block: 1}",
    "machine: stream, mapping: {r: 1}",
    "machine: stream, mapping: {r: 2}",
    "machine: raw, mapping: {systolic: false}",
};

typedef struct {
    Shape shape;
    float words[18];
} Values;

static char *experiment_with(const char *set_up, const char *problem, Values a, Values b) {
    return g_strdup_printf("%s, kernel: solve, problem: {%s}, inputs: {a: %s, b: %s}", set_up,
                           problem, scratch_tensor("a.npy", a.shape, a.words),
                           scratch_tensor("b.npy", b.shape, b.words));
}

static void assert_solution(const char *set_up, const char *problem, Values a, Values b, Values x) {
    g_autofree char *keys = experiment_with(set_up, problem, a, b);
    g_autoptr(json_t) report = report_of("{%s, outputs: {x: {expect: %s, tolerance: 1e-6}}}", keys,
                                         scratch_tensor("x.npy", x.shape, x.words));
    ck_assert_msg(json_is_true(report_get(report, "verified")), "%s", keys);
}

// a is [[2i, 3], [1 + i, 1 - i]], and each b is op(a) [1, i].
START_TEST(takes_each_triangle_and_operation) {
    static const struct {
        const char *problem;
        float b[4];
    } cases[] = {
        {"triangle: lower", {0, 2, 2, 2}},
        {"triangle: upper", {0, 5, 1, 1}},
        {"triangle: lower, op_a: transpose", {-1, 3, 1, 1}},
        {"triangle: upper, op_a: transpose", {0, 2, 4, 1}},
        {"triangle: lower, op_a: adjoint", {1, -1, -1, 1}},
        {"triangle: upper, op_a: adjoint", {0, -2, 2, 1}},
    };
    Values a = {{2, .sizes = {2, 2}, .is_complex = true}, {0, 2, 3, 0, 1, 1, 1, -1}};
    Values x = {{1, .sizes = {2}, .is_complex = true}, {1, 0, 0, 1}}, b = x;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        memcpy(b.words, cases[i].b, sizeof cases[i].b);
        assert_solution(set_ups[_i], cases[i].problem, a, b, x);
    }
}
END_TEST

static const Values one_a = {{2, .sizes = {2, 2}}, {2, 99, 1, 4}};
static const Values three_a = {{3, .sizes = {3, 2, 2}}, {2, 99, 1, 4, 1, 99, 0, 1, -1, 99, 2, 1}};
static const Values one_b = {{1, .sizes = {2}}, {2, 9}};

START_TEST(either_input_may_serve_for_the_whole_batch) {
    const char *set_up = set_ups[_i];
    Values vectors = {{2, .sizes = {3, 2}}, {1, 2, 2, 9, -2, 13}};
    assert_solution(set_up, "", three_a, one_b, vectors);
    assert_solution(set_up, "", three_a, (Values){{2, .sizes = {2, 2}}, {2, 4, 9, 6}},
                    (Values){{3, .sizes = {3, 2, 2}}, {1, 2, 2, 1, 2, 4, 9, 6, -2, -4, 13, 14}});
    assert_solution(set_up, "", one_a, (Values){{3, .sizes = {3, 2, 1}}, {2, 9, 4, 6, 0, 4}},
                    (Values){{3, .sizes = {3, 2, 1}}, {1, 2, 2, 1, 0, 1}});
    assert_solution(set_up, "", three_a, vectors,
                    (Values){{2, .sizes = {3, 2}}, {0.5F, 0.375F, 2, 9, 2, 9}});
}
END_TEST

START_TEST(a_real_input_with_a_complex_one_is_complex) {
    Shape vector = {1, .sizes = {2}, .is_complex = true};
    assert_solution(set_ups[0], "", one_a, (Values){vector, {2, 4, 9, 6}},
                    (Values){vector, {1, 2, 2, 1}});
    assert_solution(set_ups[0], "",
                    (Values){{2, .sizes = {2, 2}, .is_complex = true}, {0, 2, 9, 9, 0, 1, 4, 0}},
                    one_b, (Values){vector, {0, -1, 2, 0}});
}
END_TEST

// The squares of these pivots are out of float32's range.
START_TEST(a_complex_pivot_may_be_huge_or_tiny) {
    Shape vector = {1, .sizes = {2}, .is_complex = true};
    assert_solution(
        set_ups[_i], "",
        (Values){{2, .sizes = {2, 2}, .is_complex = true}, {3e30F, 4e30F, 0, 0, 0, 0, 0, 1e-30F}},
        (Values){vector, {25e30F, 0, 2e-30F, 0}}, (Values){vector, {3, -4, 0, -2}});
}
END_TEST

// With -1 all under a diagonal of 1.1, errors nearly double in each row. The exact x is all 1.
START_TEST(an_ill_conditioned_matrix_is_judged_by_its_residual) {
    enum { N = 32 };
    float a[N][N], b[N];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++)
            a[i][j] = i == j ? 1.1F : -1;
        b[i] = 1.1F - (float)i;
    }
    g_autoptr(json_t) report = report_of("{%s, kernel: solve, inputs: {a: %s, b: %s}}", set_ups[_i],
                                         scratch_tensor("a.npy", (Shape){2, .sizes = {N, N}}, a[0]),
                                         scratch_tensor("b.npy", (Shape){1, .sizes = {N}}, b));
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

static void assert_solve_refused(const char *message, const char *set_up, const char *problem,
                                 Values a, Values b) {
    g_autofree char *keys = experiment_with(set_up, problem, a, b);
    assert_refused(NULL, STATUS_BAD_INPUT, message, "{%s}", keys);
}

START_TEST(names_the_first_singular_matrix) {
    const char *set_up = set_ups[_i];
    Values zeros = {{4, .sizes = {2, 2, 2, 2}}, {1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1}};
    assert_solve_refused("matrix [0, 1] is singular: its pivot in row 1 is 0", set_up, "", zeros,
                         one_b);
    Values tiny = {{3, .sizes = {2, 2, 2}}, {1, 1, 0, 1, 1e-30F, 1, 0, 1e-30F}};
    assert_solve_refused("matrix 1 is singular to working precision: x overflows at its pivot in "
                         "row 0",
                         set_up, "triangle: upper", tiny, one_b);
    assert_solve_refused("x overflows at its pivot in row 1", set_up, "type: float16",
                         (Values){{2, .sizes = {2, 2}}, {1, 0, 0, 1e-4F}}, one_b);
}
END_TEST

START_TEST(refuses_shapes_that_do_not_agree) {
    const char *set_up = set_ups[0];
    Values row = {{2, .sizes = {1, 2}}, {1, 1}};
    assert_solve_refused("takes square matrices", set_up, "", row, one_b);
    assert_solve_refused("so it has 1 row, but a has 2 (if its rows are", set_up, "", one_a, row);
    assert_solve_refused("its leading axes are not those of a", set_up, "", three_a,
                         (Values){{3, .sizes = {2, 2, 1}}, {1, 1, 1, 1}});
    assert_refused(NULL, STATUS_BAD_INPUT, "r = 5 needs 25 compute and 10 memory tiles",
                   "{machine: raw, kernel: solve, mapping: {r: 5}}");
}
END_TEST

static float spoiling_factor;

static void spoil_and_check(ts_plan *plan) {
    ts_buffer *x = ts_tensor_buffer(plan, "x");
    x->words[ts_buffer_words(x) / 2] *= spoiling_factor;
    solve_kernel.check(plan);
}

START_TEST(a_wrong_solution_fails_and_is_not_blamed_on_the_input) {
    static const float factors[] = {1.0001F, INFINITY, NAN};
    ts_kernel kernel = solve_kernel;
    kernel.check = spoil_and_check;
    spoiling_factor = factors[_i];
    g_autoptr(Node) experiment = experiment_of("{machine: stream, problem: {n: 8, batch: 3}}");
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &kernel}, NULL);
    ck_assert(json_is_false(report_get(report, "verified")));
}
END_TEST

// Like the multiply, it nears R / (R + 2) from below as N / R grows.
START_TEST(the_array_is_efficient) {
    double last = 0;
    for (int n = 16; n <= 64; n *= 2) {
        g_autoptr(json_t) report = timed_report_of(
            "{machine: stream, kernel: solve, problem: {n: %d, complex: %d}, mapping: {r: 4}}", n,
            _i);
        ck_assert_int_eq(integer_at(report, "ops.useful"), (_i ? 4 : 1) * n * n * n);
        ck_assert_double_gt(report_number(report, "efficiency"), last);
        last = report_number(report, "efficiency");
    }
    ck_assert_double_gt(last, 0.85 * 4 / 6);
    ck_assert_double_lt(last, 4.0 / 6);
}
END_TEST

START_TEST(fills_the_machine_with_many_matrices_or_one) {
    static const struct {
        const char *keys;
        size_t pes;
    } cases[] = {
        {"machine: coolidge, problem: {n: 4, columns: 1, batch: 1000}", 80},
        {"machine: coolidge, problem: {n: 160}", 80},
        {"machine: raw, problem: {n: 4, columns: 1, batch: 100}", 16},
    };
    g_autoptr(json_t) report = timed_report_of("{kernel: solve, %s}", cases[_i].keys);
    ck_assert_uint_eq(json_array_size(report_get(report, "pes")), cases[_i].pes);
}
END_TEST

START_TEST(a_matrix_may_be_larger_than_a_scratchpad) {
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, clusters: 2, pes_per_cluster: 4, l2.bytes: 0, "
        "scratchpad.bytes: "
        "32 KiB}, kernel: solve, problem: {n: 90, columns: 30, complex: true, op_a: adjoint}}");
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

// Both kernels read a stage and feed one. The first solve's b is one vector, or a matrix for each.
START_TEST(a_beamformer_fuses_with_the_same_bits) {
    static const char *const keys[] = {"columns: 5", "columns: 1", "columns: 3, type: float16"};
    g_autofree char *vector = g_strdup_printf(", b: %s", scratch_file("b.csv", "1\n2\n3\n4\n"));
    float a[7][4][4];
    for (int i = 0; i < 7 * 16; i++)
        a[i / 16][i / 4 % 4][i % 4] = i % 16 % 5 ? sinf((float)i) : 4;
    g_autofree char *stages = g_strdup_printf(
        "machine: {base: coolidge, clusters: 2, pes_per_cluster: 3}, stages: ["
        "{name: a, kernel: convert, inputs: {x: %s}}, "
        "{name: l, kernel: cholesky, problem: {complex: %d}, inputs: {a: {from: a}}}, "
        "{name: y, kernel: solve, problem: {%s}, inputs: {a: {from: l}%s}}, "
        "{name: x, kernel: solve, problem: {op_a: adjoint}, inputs: {a: {from: l}, b: {from: y}}}, "
        "{name: z, kernel: convert, inputs: {x: {from: x}}, outputs: {y: ",
        scratch_tensor("a.npy", (Shape){3, .sizes = {7, 4, 4}}, a[0][0]), _i % 2, keys[_i % 3],
        _i % 3 == 1 ? vector : "");
    g_autofree char *apart = g_strdup_printf("{fuse: none, %s apart.npy}}]}", stages);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("apart.yaml", apart));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(json_t) report =
        report_of("{fuse: [[a, l, y, x, z]], strip: %d, %s {expect: %s, tolerance: 0}}}]}",
                  1 + 13 * _i, stages, scratch_path("apart.npy"));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_uint_eq(json_array_size(report_get(report, "fused")), 1);
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    static const char *const types[] = {"float32", "float32", "float16", "float32", "bfloat16"};
    static const char *const operations[] = {"none", "transpose", "adjoint"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 4);
    int n = g_rand_int_range(random, 1, 18), columns = g_rand_int_range(random, 1, 8);
    int batch = g_rand_int_range(random, 1, 3), r = g_rand_int_range(random, 1, 5);
    int block = _i % 4 == 2 ? n : g_rand_int_range(random, 2, 7);
    int chunk = g_rand_int_range(random, 2, 9), buffers = g_rand_int_range(random, 1, 3);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: solve, problem: {n: %d, columns: %d, batch: %d, complex: %d, "
        "triangle: %s, op_a: %s, type: %s}, mapping: {style: %s, r: %d, block: %d, chunk: %d, "
        "buffers: %d}}",
        machine, n, columns, batch, _i / 4 % 2, _i / 8 % 2 ? "upper" : "lower", operations[_i % 3],
        types[_i % 5], _i % 4 < 2 ? "stream" : "blocked", r, block, chunk, buffers);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_ge(integer_at(report, "ops.executed"), integer_at(report, "ops.useful"));
}
END_TEST

// b [3, 2, 2] cannot be matrices for a [3, 2, 2, 2], although its last two axes are a square.
START_TEST(vectors_may_have_a_last_batch_axis_of_n) {
    float a[6][2][2], b[6][2], x[6][2];
    for (int i = 0; i < 6; i++) {
        float pivot = (float)(1 << i);
        a[i][0][0] = a[i][1][1] = pivot;
        a[i][0][1] = a[i][1][0] = 1;
        x[i][0] = 3;
        x[i][1] = (float)i;
        b[i][0] = pivot * 3;
        b[i][1] = 3 + pivot * (float)i;
    }
    Shape vectors = {3, .sizes = {3, 2, 2}};
    g_autoptr(json_t) report = report_of(
        "{machine: coolidge, kernel: solve, inputs: {a: %s, b: %s}, outputs: {x: {expect: %s}}}",
        scratch_tensor("a.npy", (Shape){4, .sizes = {3, 2, 2, 2}}, a[0][0]),
        scratch_tensor("b.npy", vectors, b[0]), scratch_tensor("x.npy", vectors, x[0]));
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

START_TEST(streams_on_a_machine_too_small_for_an_array) {
    g_autoptr(json_t) report =
        report_of("{machine: {base: coolidge, clusters: 1, pes_per_cluster: 2}, kernel: solve, "
                  "problem: {n: 5}, mapping: {style: stream}}");
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("solve", a_real_input_with_a_complex_one_is_complex, refuses_shapes_that_do_not_agree,
              a_matrix_may_be_larger_than_a_scratchpad, vectors_may_have_a_last_batch_axis_of_n,
              streams_on_a_machine_too_small_for_an_array);
    suite_add_loop(suite, takes_each_triangle_and_operation, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, either_input_may_serve_for_the_whole_batch, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, a_complex_pivot_may_be_huge_or_tiny, 3);
    suite_add_loop(suite, an_ill_conditioned_matrix_is_judged_by_its_residual, 3);
    suite_add_loop(suite, names_the_first_singular_matrix, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, a_wrong_solution_fails_and_is_not_blamed_on_the_input, 3);
    suite_add_loop(suite, the_array_is_efficient, 2);
    suite_add_loop(suite, fills_the_machine_with_many_matrices_or_one, 3);
    suite_add_loop(suite, a_beamformer_fuses_with_the_same_bits, 6);
    return suite_add_seeds(suite, is_sound_on_random_machines, 16);
}
