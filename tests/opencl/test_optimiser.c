// What the compiler makes of a kernel, seen in the kernel's own counts and times.
#include "tests/opencl/launches.h"

#include <math.h>
#include <stdlib.h>

static void read_printed(const json_t *report, double *numbers, int count) {
    char *text = (char *)printed_by(report);
    for (int i = 0; i < count; i++)
        numbers[i] = strtod(text, &text);
}

START_TEST(an_accumulator_stays_in_a_register_unless_it_may_alias) {
    g_autoptr(json_t) report = report_of(
        LAUNCH("optimiser", "accesses") "global: 1, args: {n: 20, near: {local: 4}, x: {shape: "
                                        "[40]}, own: [0, 0], a: [0, 0, 0], b: {shape: [40]}}}}");
    ck_assert_str_eq(printed_by(report), "1 20 1 1 20 3 ");
}
END_TEST

START_TEST(a_barrier_orders_restrict_memory) {
    g_autoptr(json_t) report = report_of(
        LAUNCH("optimiser", "takes_turns") "global: 5, args: {turns: 5, shared: {local: 4}}}, "
                                           "mapping: {local: 5}, outputs: {total: {expect: %s}}}",
        file_of_values("26"));
    assert_verified(report);
}
END_TEST

START_TEST(a_triangular_nest_unrolls_into_registers) {
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, work_group_cycles: 0}, kernel: tests/opencl/optimiser.cl, "
        "problem: {entry: triangle, global: 1, args: {weight: 1, x: {shape: [16]}}}, "
        "outputs: {last: {expect: %s}}}",
        file_of_values("32768"));
    assert_verified(report);
    ck_assert_int_eq(integer_at(profile_of(report), "private_bytes"), 0);
    // Loops would add an index and a branch to each of the 120 multiply-adds.
    ck_assert_int_lt(integer_at(profile_of(report), "causes.overhead"), 10);
}
END_TEST

START_TEST(a_nest_that_would_be_too_large_stays_rolled) {
    g_autofree char *text = g_strdup_printf(
        "{machine: coolidge, problem: {entry: triangle, global: 1, defines: {ROWS: 650}, "
        "args: {weight: 0, x: {shape: [650]}}}, outputs: {last: {expect: %s}}}",
        file_of_values("1"));
    g_autoptr(Outcome) outcome = shell("tilesim run %s --set kernel=tests/opencl/optimiser.cl",
                                       scratch_file("large.yaml", text));
    assert_contains(outcome->err, "Only its innermost loops are unrolled");
    ck_assert_int_eq(outcome->status, 0);
}
END_TEST

// On this machine a branch takes 100 cycles, so a loop's time says how often it went round.
START_TEST(hints_say_how_far_to_unroll) {
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, pe: {hardware_loops: false, branch_cycles: 100}}, kernel: "
        "tests/opencl/optimiser.cl, problem: {entry: hints, global: 1, args: {n: 41, near: {local: "
        "512}}}}");
    double printed[6];
    read_printed(report, printed, 6);
    ck_assert_double_ge(printed[0], 8 * 100);
    ck_assert_double_lt(printed[1], 100);
    ck_assert_double_ge(printed[2], 41 * 100);
    // 10 rounds of four, 1 of one, and the tests that choose them.
    ck_assert_double_ge(printed[3], 11 * 100);
    ck_assert_double_lt(printed[3], 16 * 100);
    ck_assert_double_eq(printed[4], 105);
    ck_assert_double_eq(printed[5], 41);
}
END_TEST

// Which of a root, native_sqrt, a root in C and a divide in C the options relax.
static const struct {
    const char *options, *link_options;
    bool is_relaxed[4];
} relaxations[] = {
    {"-cl-mad-enable", "-ffast-math", {false, true, true, true}},
    {"-cl-fast-relaxed-math", "-Ofast -fno-fast-math -freciprocal-math", {true, true, false, true}},
};

START_TEST(options_relax_the_cost_and_not_the_value) {
    float expected = 1;
    for (int i = 0; i < 3; i++)
        expected = sqrtf(expected + 2);
    expected = 3 / (expected + 2);
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, pe: {root_cycles: 1000, divide_cycles: 1000}}, kernel: "
        "tests/opencl/optimiser.cl, problem: {entry: relaxes, global: 1, args: {n: 4, x: {shape: "
        "[4]}}, link: "
        "tests/opencl/dialect_in_c.c, options: '%s', link_options: '-DNUMERATOR=3 %s'}}",
        relaxations[_i].options, relaxations[_i].link_options);
    double printed[5];
    read_printed(report, printed, 5);
    for (int i = 0; i < 4; i++)
        ck_assert_msg((printed[i] < 4 * 1000) == relaxations[_i].is_relaxed[i], "%s",
                      printed_by(report));
    ck_assert_float_eq((float)printed[4], expected);
}
END_TEST

static const struct {
    int index;
    const char *message;
} overruns[] = {
    {4, "optimiser.cl:104: work-item 0 of group 0: out of bounds: it writes element 4 of 'unread'"},
    {8, "optimiser.cl:106: work-item 0 of group 0: out of bounds: it reads element 8 of 'x'"},
    {2, "optimiser.cl:108: work-item 0 of group 0: out of bounds: it reads element 2 of 'y'"},
    {1, "optimiser.cl:112: work-item 0 of group 0: out of bounds: it reads element 1 of 'x'"},
};

START_TEST(a_fault_survives_with_its_line) {
    assert_refused(
        NULL, STATUS_PROGRAM_FAULT, overruns[_i].message,
        LAUNCH("optimiser",
               "overruns") "global: 1, args: {index: %d, x: [0], y: [0, 0], near: {local: 4}}}}",
        overruns[_i].index);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("optimiser", an_accumulator_stays_in_a_register_unless_it_may_alias,
                         a_barrier_orders_restrict_memory, a_triangular_nest_unrolls_into_registers,
                         a_nest_that_would_be_too_large_stays_rolled, hints_say_how_far_to_unroll);
    suite_add_loop(suite, options_relax_the_cost_and_not_the_value, TS_COUNT(relaxations));
    return suite_add_loop(suite, a_fault_survives_with_its_line, TS_COUNT(overruns));
}
