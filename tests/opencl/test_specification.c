// The corners of OpenCL C 1.2: special values, and asynchronous copies that break its rules.
#include "tests/opencl/launches.h"

START_TEST(special_values_are_as_specified) {
    g_autoptr(json_t) report = report_of(LAUNCH("edges", "edges") "global: 1, args: {one: 1}}}");
    ck_assert_str_eq(printed_by(report), "checked\n");
}
END_TEST

// For each variant of the kernel, the copy that is left under way.
static const char *const unawaited[] = {"edges.cl:48: note: ", "edges.cl:51: note: ", NULL, NULL};

START_TEST(a_copy_left_under_way_completes_with_one_note) {
    int variant = _i / 2;
    g_autofree char *text =
        g_strdup_printf("{machine: coolidge, problem: {entry: copies, global: 4, launches: 2, "
                        "args: {variant: %d}}, "
                        "mapping: {local: 4, mode: %s}, outputs: {x: {expect: %s}}}",
                        variant, _i % 2 ? "linearized" : "spmd", file_of_values("7,7,7,7"));
    g_autoptr(Outcome) outcome =
        shell("tilesim run %s --set kernel=tests/opencl/edges.cl", scratch_file("e.yaml", text));
    ck_assert_msg(outcome->status == 0, "%.1000s%.1000s", outcome->err, outcome->out);
    if (unawaited[variant]) {
        assert_contains(outcome->err, unawaited[variant]);
        ck_assert_str_eq(strchr(outcome->err, '\n'), "\n");
    } else {
        ck_assert_str_eq(outcome->err, "");
    }
}
END_TEST

static const char *const mismatches[] = {
    "local float to[4]; async_work_group_copy(to, x, 4, 0);",
    "local int4 from[4]; async_work_group_strided_copy(x, from, 4, 2, 0);",
    "uint to[4]; async_work_item_copy(to, x, 4, 0);",
};

START_TEST(a_copy_between_types_is_refused) {
    g_autofree char *source =
        g_strdup_printf("kernel void k(global int *x) {\n%s\n}", mismatches[_i]);
    g_autoptr(Outcome) outcome =
        shell("tilesim run configs/examples/vector_mul.yaml --set kernel=%s",
              scratch_file("bad.cl", source));
    assert_contains(outcome->err, "bad.cl:2:");
    assert_contains(outcome->err, "must have the same type");
    ck_assert_int_eq(outcome->status, STATUS_BAD_INPUT);
}
END_TEST

// Clang 14 warns of this, and later ones would refuse it.
START_TEST(loose_pointer_types_are_errors_only_on_request) {
    const char *format = "{machine: coolidge, kernel: %s, problem: {global: 1, options: '%s'}, "
                         "outputs: {x: {expect: %s}}}";
    const char *kernel =
        scratch_file("loose.cl", "kernel void k(global int *x) { global float *f = x; *f = 2; }");
    const char *bits_of_2 = file_of_values("1073741824");
    g_autoptr(json_t) report = report_of(format, kernel, "", bits_of_2);
    assert_verified(report);
    assert_refused(NULL, STATUS_BAD_INPUT, "incompatible pointer types", format, kernel, "-Werror",
                   bits_of_2);
}
END_TEST

START_TEST(arguments_are_laid_out_as_in_the_source) {
    g_autoptr(json_t) report = report_of(
        LAUNCH("edges", "layouts") "global: 1, args: {x: [-1, 2, 3, 0.5, 4.5, 5.5, 6.5, 7, 8, 9, "
                                   "65535]}}}");
    ck_assert_str_eq(printed_by(report), "-1 2 3 0.5 6.5 9 65535\n");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("specification", special_values_are_as_specified,
                         loose_pointer_types_are_errors_only_on_request,
                         arguments_are_laid_out_as_in_the_source);
    suite_add_loop(suite, a_copy_left_under_way_completes_with_one_note, 2 * TS_COUNT(unawaited));
    return suite_add_loop(suite, a_copy_between_types_is_refused, TS_COUNT(mismatches));
}
