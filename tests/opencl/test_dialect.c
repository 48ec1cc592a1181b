// Kalray's dialect: block copies, __builtin_kvx functions, PAPI, and what its C files call.
#include "tests/opencl/launches.h"

static const struct {
    const char *entry, *problem, *held;
} kernels[] = {
    {"copies", "args: {x: {shape: [60], fill: index}, back: {shape: [4]}}", "6"},
    {"builtins", "args: {one: 1}, options: -Werror -Dd=1", "25"},
    {"calls_c", "args: {x: [0]}, link: tests/opencl/dialect_in_c.c, link_options: -DNUMERATOR",
     "3"},
    {"counts", "args: {count: 64, x: {shape: [64], fill: index}}", "8"},
};

START_TEST(each_result_is_as_worked_out_by_hand) {
    g_autoptr(json_t) report =
        report_of("{machine: {base: coolidge, clock_mhz: 1}, kernel: tests/opencl/dialect.cl, "
                  "problem: {entry: %s, global: 1, %s}, outputs: {held: {expect: %s}}}",
                  kernels[_i].entry, kernels[_i].problem, file_of_values(kernels[_i].held));
    const char *printed = printed_by(report);
    ck_assert_msg(!printed || !*printed, "%s", printed);
    assert_verified(report);
}
END_TEST

static Outcome *run_source(const char *source) {
    return shell("tilesim run %s --set kernel=%s",
                 scratch_file("run.yaml", "{machine: coolidge, problem: {global: 1}}"),
                 scratch_file("mine.cl", source));
}

START_TEST(a_source_may_define_the_names_itself) {
    g_autoptr(Outcome) outcome =
        run_source("int async_work_group_copy_block_2D2D(int x) { return x + 1; }\n"
                   "kernel void k() {\n"
                   "    int set = PAPI_NULL;\n"
                   "    PAPI_create_eventset(&set);\n"
                   "    PAPI_add_named_event(set, \"ICME\");\n"
                   "    printf(\"own %d\", async_work_group_copy_block_2D2D(6));\n"
                   "}\n");
    assert_contains(outcome->out, "own 7");
    assert_contains(outcome->err,
                    "mine.cl:5: note: these PAPI events are not simulated, and read as 0: ICME");
}
END_TEST

START_TEST(a_rounding_that_is_not_simulated_is_refused) {
    g_autoptr(Outcome) outcome =
        run_source("kernel void k(global float *x) {\n*x = __builtin_kvx_faddw(*x, 1, \".rz\"); }");
    assert_contains(outcome->err,
                    "mine.cl:2: '__builtin_kvx_faddw' is not supported with the modifiers \".rz\"");
    ck_assert_int_eq(outcome->status, STATUS_BAD_INPUT);
}
END_TEST

START_TEST(link_options_are_checked) {
    const char *format = LAUNCH("dialect", "builtins") "link_options: '%s'}}";
    assert_refused(NULL, STATUS_BAD_INPUT, "'-fplugin=x' is not an option", format, "-fplugin=x");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("dialect", a_source_may_define_the_names_itself,
                                a_rounding_that_is_not_simulated_is_refused,
                                link_options_are_checked),
                          each_result_is_as_worked_out_by_hand, TS_COUNT(kernels));
}
