// multiply, magnitude, pad and slice.
#include "tests/support/support.h"

static const struct {
    const char *keys;
    Shape a_shape, b_shape; // b only for multiply
    float a[12], b[4];
    int count;
    float expected[12];
} cases[] = {
    {"multiply", {1, {2}, true}, {1, {1}, true}, {1, 2, 3, 4}, {5, 6}, 4, {-7, 16, -9, 38}},
    {"multiply, problem: {conjugate: true}",
     {1, {1}, true},
     {1, {1}, true},
     {1, 2},
     {5, 6},
     2,
     {17, 4}},
    {"multiply", {1, {2}, true}, {1, {2}, false}, {1, 2, 3, 4}, {2, 3}, 4, {2, 4, 9, 12}},
    {"multiply", {2, {2, 2}, false}, {2, {2, 1}, false}, {1, 2, 3, 4}, {2, 3}, 4, {2, 4, 9, 12}},
    {"multiply",
     {3, {2, 2, 2}, false},
     {3, {2, 1, 2}, false},
     {1, 1, 2, 2, 3, 3, 4, 4},
     {1, 2, 3, 4},
     8,
     {1, 2, 2, 4, 9, 12, 12, 16}},
    {"multiply",
     {3, {2, 2, 2}, false},
     {2, {2, 2}, false},
     {1, 1, 2, 2, 3, 3, 4, 4},
     {1, 2, 3, 4},
     8,
     {1, 2, 6, 8, 3, 6, 12, 16}},
    {"magnitude", {1, {2}, true}, {0}, {3, -4, -5, 12}, {0}, 2, {5, 13}},
    {"magnitude", {1, {2}, false}, {0}, {3, -4}, {0}, 2, {3, 4}},
    {"magnitude, problem: {squared: true}",
     {1, {2}, true},
     {0},
     {3, -4, -5, 12},
     {0},
     2,
     {25, 169}},
    {"pad, problem: {before: 1}",
     {2, {2, 2}, false},
     {0},
     {1, 2, 3, 4},
     {0},
     8,
     {0, 1, 2, 0, 0, 3, 4, 0}},
    {"slice, problem: {first: 1, step: 2}",
     {2, {2, 5}, false},
     {0},
     {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
     {0},
     4,
     {1, 3, 6, 8}},
};

START_TEST(gives_the_values_worked_out_on_paper) {
    const char *a = scratch_tensor("a.npy", cases[_i].a_shape, cases[_i].a);
    g_autofree char *tensors =
        cases[_i].b_shape.rank
            ? g_strdup_printf("{a: %s, b: %s}, outputs: {c", a,
                              scratch_tensor("b.npy", cases[_i].b_shape, cases[_i].b))
            : g_strdup_printf("{x: %s}, outputs: {y", a);
    g_autofree char *text =
        g_strdup_printf("{kernel: %s, inputs: %s: out.npy}}", cases[_i].keys, tensors);
    for (int i = 0; i < 2; i++) {
        g_autoptr(Outcome) outcome =
            shell("tilesim run %s --set machine=%s", scratch_file("run.yaml", text),
                  i ? "stream" : "coolidge");
        ck_assert_msg(outcome->status == 0, "%s%s", outcome->err, outcome->out);
        g_autoptr(Tensor) out = read_tensor(scratch_path("out.npy"));
        ck_assert_int_eq(shape_words(&out->shape), cases[_i].count);
        for (int at = 0; at < cases[_i].count; at++)
            ck_assert_float_eq(out->words[at], cases[_i].expected[at]);
    }
}
END_TEST

START_TEST(any_size_and_mapping_is_sound) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 5);
    int n = g_rand_int_range(random, 4, 90), batch = g_rand_int_range(random, 1, 70);
    int some = g_rand_int_range(random, 1, 4), chunk = 1 << g_rand_int_range(random, 2, 9);
    static const char *const kernels[] = {"multiply", "magnitude", "pad", "slice"};
    g_autofree char *keys =
        _i % 4 == 0 ? g_strdup_printf("b_n: %d, b_batch: %d", some == 1 ? 1 : n, _i % 8 ? 1 : batch)
        : _i % 4 == 1 ? g_strdup_printf("squared: %d", some == 1)
        : _i % 4 == 2 ? g_strdup_printf("before: %d", 11 * some)
                      : g_strdup_printf("first: %d, step: %d", some, some);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: %s, problem: {n: %d, batch: %d, complex: %d, %s}, "
        "mapping: {chunk: %d, buffers: %d}}",
        machine, kernels[_i % 4], n, batch, _i % 3 > 0, keys, chunk, 1 + g_rand_boolean(random));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "ops.executed"), integer_at(report, "ops.useful"));
}
END_TEST

START_TEST(a_broadcast_row_is_fetched_once_by_each_pe) {
    g_autoptr(json_t) report =
        report_of("{machine: coolidge, kernel: multiply, problem: {n: 256, batch: 800}, "
                  "mapping: {chunk: 256}}");
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), (800 + 80) * INT64_C(1024));
}
END_TEST

START_TEST(sizes_that_make_no_sense_are_refused) {
    static const char *const refusals[][2] = {
        {"multiply, problem: {n: 8, b_n: 4}", "on axis -1, a has 8 and b has 4"},
        {"multiply, problem: {batch: 2, b_batch: 3}", "on axis -2, a has 2 and b has 3"},
        {"pad, problem: {n: 8, length: 7}", "a row needs 8"},
        {"slice, problem: {n: 8, first: 8}", "only 0 to 7"},
        {"slice, problem: {n: 8, step: 3, length: 4}", "gives only 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, refusals[i][1], "{machine: coolidge, kernel: %s}",
                       refusals[i][0]);
}
END_TEST

START_TEST(an_underflow_passes_only_beside_larger_values) {
    const char *const inputs[] = {"3e-25+4e-25j,3e-25+4e-25j", "3e-25+4e-25j,1"};
    for (int i = 0; i < 2; i++) {
        g_autoptr(json_t) report =
            report_of("{machine: coolidge, kernel: magnitude, inputs: {x: %s}}",
                      scratch_file("x.csv", inputs[i]));
        ck_assert_int_eq(json_is_true(report_get(report, "verified")), i);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("elementwise", a_broadcast_row_is_fetched_once_by_each_pe,
              sizes_that_make_no_sense_are_refused, an_underflow_passes_only_beside_larger_values);
    suite_add_loop(suite, gives_the_values_worked_out_on_paper, G_N_ELEMENTS(cases));
    return suite_add_seeds(suite, any_size_and_mapping_is_sound, 40);
}
