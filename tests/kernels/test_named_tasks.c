// A stored `placement` names tasks, which must still be there however the defaults are estimated.
#include "tests/support/support.h"

// The counts are those of format 1, and each placement names the last of its tasks.
static const struct {
    const char *experiment, *task;
    size_t tasks;
} cases[] = {
    {"machine: coolidge, kernel: conv, problem: {n: 64, taps: 16, channels: 16}", "worker_39", 40},
    {"machine: raw, kernel: conv, problem: {n: 64, taps: 16}", "tile_0_5", 8},
    {"machine: raw, kernel: multiply, problem: {n: 64}", "worker_7", 8},
    {"machine: raw, kernel: transpose, problem: {n: 64}", "writer_3", 8},
    {"machine: raw, kernel: blur, problem: {width: 256, height: 8}", "store_3", 12},
    {"machine: {base: coolidge, scratchpad: {bytes: 32768}}, kernel: fft, problem: {n: 16, batch: "
     "40}",
     "worker_1_15", 32},
};

START_TEST(a_placement_keeps_the_tasks_that_it_was_written_for) {
    g_autoptr(json_t) report =
        report_of("{%s, mapping: {placement: {%s: [3, 0]}}}", cases[_i].experiment, cases[_i].task);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_uint_eq(json_array_size(report_get(report, "tasks")), cases[_i].tasks);
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", cases[_i].task), "cluster"), 3);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(suite_create("named tasks"),
                          a_placement_keeps_the_tasks_that_it_was_written_for, G_N_ELEMENTS(cases));
}
