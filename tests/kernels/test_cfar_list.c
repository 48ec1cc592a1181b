// The list of detections.
#include "tests/support/support.h"

// A stage with three targets on a floor of ones, in two matrices of 5 x 8.
static const char *stage_with(const char *list) {
    float x[80];
    for (int i = 0; i < 80; i++)
        x[i] = i == 3 || i == 39 || i == 56 ? 9 : 1;
    g_autofree char *text = g_strdup_printf(
        "kernel: cfar, problem: {window: 1, guard: 0, window_rows: 1}, inputs: {x: %s}, outputs: "
        "{list: %s}",
        scratch_tensor("x.npy", (Shape){3, .sizes = {2, 5, 8}}, x), list);
    return g_intern_string(text);
}

static const char targets[] = "{expect: [[0, 0, 3], [0, 4, 7], [1, 2, 0]]}";

static Outcome *run_with(const char *list, const char *flags) {
    g_autofree char *text = g_strdup_printf("{machine: coolidge, %s}", stage_with(list));
    return shell("tilesim run %s %s", scratch_file("run.yaml", text), flags);
}

static void assert_run(const char *list, const char *flags, int status, const char *part) {
    g_autoptr(Outcome) outcome = run_with(list, flags);
    ck_assert_msg(outcome->status == status, "%s%s", outcome->out, outcome->err);
    assert_contains(status == STATUS_BAD_INPUT ? outcome->err : outcome->out, part);
}

START_TEST(has_each_index_in_order) {
    static const char *const set_ups[] = {"machine: coolidge", "machine: raw", "machine: stream",
                                          "machine: coolidge, frames: 2, mapping: {style: stream}"};
    g_autoptr(json_t) report = sound_report_of(NULL, "{%s, %s}", set_ups[_i], stage_with(targets));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq((int)report_number(report, "metrics.list_rows"), 3);
    assert_path_has_no_gap(report);
    assert_reruns(report);
}
END_TEST

START_TEST(is_written_and_read_back) {
    assert_run("hits.csv", "", STATUS_DONE, "verified");
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(scratch_path("hits.csv"), &text, NULL, NULL));
    ck_assert_str_eq(text, "0,0,3\n0,4,7\n1,2,0\n");
    assert_run("{file: hits.npy, expect: hits.csv}", "", STATUS_DONE, "verified");
    g_autoptr(Tensor) hits = read_exact_tensor(scratch_path("hits.npy"));
    g_autofree char *shape = shape_text(&hits->shape);
    ck_assert_str_eq(shape, "[3, 3]");
    ck_assert_str_eq(number_type_name(hits->type), "int32");
}
END_TEST

START_TEST(a_table_of_it_holds_only_indices) {
    static const char form[] =
        "{machine: coolidge, kernel: cfar, problem: {window: 4, guard: 1}, outputs: {list: "
        "{expect: %s}}, "
        "inputs: {x: {signal: cells, shape: [3, 40], at: [[0, 7], [1, 11], [2, 30]]}}}";
    json_decref(sound_report_of(NULL, form, scratch_file("a.csv", "row,gate\n0,7\n1,11\n2,30\n")));
    assert_refused(NULL, STATUS_BAD_INPUT, "row 2 of the expected list holds 11.5", form,
                   scratch_file("b.csv", "0,7\n1,11.5\n"));
}
END_TEST

START_TEST(may_be_empty) {
    static const char flags[] = "--set problem.mu=1000";
    assert_run("{file: none.npy, expect: []}", flags, STATUS_DONE, "verified");
    g_autofree char *bytes = NULL;
    ck_assert(g_file_get_contents(scratch_path("none.npy"), &bytes, NULL, NULL));
    assert_contains(bytes + 10, "(0, 3");
    assert_run("{file: none.csv, expect: none.npy}", flags, STATUS_DONE, "verified");
    assert_run("{expect: none.csv}", flags, STATUS_DONE, "verified");
    scratch_file("headings.csv", "channel,range,doppler\n");
    assert_run("{expect: headings.csv}", "", STATUS_CHECK_FAILED, "expected 0, got 3");
}
END_TEST

START_TEST(another_list_is_a_wrong_result) {
    scratch_file("one.csv", "0,0,3\n");
    static const char *const cases[][2] = {
        {"{expect: one.csv}",
         "rows in list, which has the unexpected [0, 4, 7]: expected 1, got 3"},
        {"{expect: [[0, 0, 3], [0, 1, 1], [0, 4, 7], [1, 2, 0]]}", "which lacks [0, 1, 1]"},
        {"{expect: [[0, 0, 3], [0, 4, 7], [1, 2, 1]]}", "list[2, 2]: expected 1, got 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_run(cases[i][0], "", STATUS_CHECK_FAILED, cases[i][1]);
}
END_TEST

START_TEST(refuses_what_is_no_list) {
    static const char *const cases[][2] = {
        {"{expect: [[0, 3]]}", "an index of 3 numbers, one for each axis of detections"},
        {"{expect: [[0, 0, 3], [4, 7]]}", "this index has 2 numbers, but those before it have 3"},
        {"{expect: [[0, 0, -3]]}", "an index"},
        {"{shape: [3, 3]}", "output list takes no shape"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, cases[i][1], "{machine: coolidge, %s}",
                       stage_with(cases[i][0]));
    assert_refused(NULL, STATUS_BAD_INPUT, "no stage can read cfar.list",
                   "{machine: coolidge, stages: [{%s}, {kernel: convert, inputs: {x: {from: "
                   "cfar.list}}}]}",
                   stage_with(targets));
}
END_TEST

// Its time depends on the values, so --timing-only must not leave them out.
START_TEST(costs_cycles_only_if_named) {
    static const char form[] = "{machine: coolidge, kernel: cfar, problem: {rows: 8, mu: %d}, "
                               "outputs: {list: %s}}";
    g_autoptr(json_t) none = timed_report_of(form, 2, "null");
    g_autoptr(json_t) few = timed_report_of(form, 20, "{}");
    g_autoptr(json_t) many = timed_report_of(form, 2, "{}");
    ck_assert_int_lt(integer_at(none, "cycles"), integer_at(few, "cycles"));
    ck_assert_int_lt(integer_at(few, "cycles"), integer_at(many, "cycles"));
}
END_TEST

// In the last stage of a group, and in one that feeds another.
START_TEST(its_stage_still_fuses) {
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: coolidge, fuse: [[a, b%s]], stages: [{name: a, kernel: fft, problem: {n: 64, "
        "batch: 8}}, {name: b, kernel: cfar, problem: {edges: wrap, pfa: 0.05}, inputs: {x: {from: "
        "a}}, outputs: {list: {}}}, {name: c, kernel: convert, inputs: {x: {from: b}}}]}",
        _i ? ", c" : "");
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq((int)json_array_size(report_get(report, "fused")), 1);
    const json_t *stage = entry_named(report, "stages", "b");
    ck_assert_double_gt(report_number(stage, "metrics.list_rows"), 10);
    ck_assert_double_eq(report_number(stage, "metrics.list_rows"),
                        report_number(stage, "metrics.detections"));
    assert_path_has_no_gap(report);
}
END_TEST

// With a tiny mu nearly every cell is a detection, and a PE has no room for all its rows.
START_TEST(is_sound_on_random_machines) {
    static const char *const types[] = {"float32", "uint8", "float16"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine =
        _i ? random_machine(random, _i % 2) : g_strdup("{base: coolidge, scratchpad.bytes: 8 KiB}");
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: cfar, problem: {n: %d, rows: %d, window: 2, mu: %s, output_type: "
        "%s}, outputs: {list: {}}}",
        machine, g_rand_int_range(random, 100, 300), g_rand_int_range(random, 1, 9),
        _i % 4 ? "4" : "0.01", types[_i % 3]);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_double_eq(report_number(report, "metrics.list_rows"),
                        report_number(report, "metrics.detections"));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("cfar list", is_written_and_read_back, a_table_of_it_holds_only_indices, may_be_empty,
              another_list_is_a_wrong_result, refuses_what_is_no_list, costs_cycles_only_if_named);
    suite_add_loop(suite, has_each_index_in_order, 4);
    suite_add_loop(suite, its_stage_still_fuses, 2);
    return suite_add_seeds(suite, is_sound_on_random_machines, 6);
}
