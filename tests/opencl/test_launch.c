// The examples, the modes, arguments, the host's side and the profile.
#include "sim/data/formats/tensor_file.h"
#include "tests/opencl/launches.h"

START_TEST(dot4_begins_as_the_tutorial_does) {
    g_autoptr(Outcome) outcome = shell(
        "tilesim run configs/examples/dot4.yaml --set mapping.mode=%s --set outputs.c.file=%s",
        _i ? "linearized" : "spmd", scratch_path("c.npy"));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(Tensor) c = read_tensor(scratch_path("c.npy"));
    const float start[] = {0, 8, 32, 72, 128};
    for (int i = 0; i < TS_COUNT(start); i++)
        ck_assert_float_eq(c->words[i], start[i]);
    ck_assert_int_eq(shape_words(&c->shape), 269);
    assert_contains(outcome->out, "Profile of dot4: 1 launch of 17 work-groups");
    assert_contains(outcome->out, "c[i] = dot(a[i], b[i]);");
}
END_TEST

// On a ramp the filter gives each pixel's own value.
START_TEST(each_step_of_the_filter_is_right_and_faster) {
    enum { WIDTH = 640, HEIGHT = 480 };
    const char *steps[] = {"1-plain", "2-tiled", "3-dma", "4-double-buffered"};
    g_autofree float *ramp = g_new(float, (size_t)WIDTH *HEIGHT);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            ramp[y * WIDTH + x] = (float)((y + 1) * (WIDTH + 2) + x + 1);
    const char *expected = scratch_tensor("ramp.npy", (Shape){2, .sizes = {HEIGHT, WIDTH}}, ramp);
    int64_t cycles = INT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(Outcome) outcome = shell("tilesim run configs/examples/filter-%s.yaml --json "
                                           "--set problem.args.image.fill=index "
                                           "--set 'outputs.smooth={expect: %s, tolerance: 0}'",
                                           steps[i], expected);
        g_autoptr(json_t) report = json_loads(outcome->out, 0, NULL);
        assert_verified(report);
        ck_assert_int_lt(integer_at(report, "cycles"), cycles);
        cycles = integer_at(report, "cycles");
    }
}
END_TEST

#define GATHER LAUNCH("features", "gather")

// Six groups of four.
START_TEST(a_mode_decides_the_pes) {
    const struct {
        const char *mapping;
        size_t pes;
        int last_cluster;
    } cases[] = {
        {"local: 4", 20, 4},
        {"local: 4, clusters: 2", 8, 1},
        {"local: 4, mode: linearized", 6, 4},
        {"mode: native", 5, 4},
        {"local: 24", 1, 0},
        {"local: auto", 24, 1},
    };
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        GATHER "global: 24, args: {stride: 1, x: {shape: [24], fill: index}}}, mapping: {%s}, "
               "outputs: {y: {expect: %s}}}",
        cases[_i].mapping,
        file_of_values("0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34,36,38,40,42,44,46"));
    const json_t *pes = report_get(report, "pes");
    assert_verified(report);
    ck_assert_uint_eq(json_array_size(pes), cases[_i].pes);
    ck_assert_int_eq(integer_at(json_array_get(pes, cases[_i].pes - 1), "cluster"),
                     cases[_i].last_cluster);
    ck_assert_int_eq(integer_at(report, "ops.executed"), 48);
    ck_assert_double_eq(report_number(report, "q"), 2);
}
END_TEST

START_TEST(barriers_and_copies_do_not_depend_on_the_engine) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, true);
    json_decref(sound_report_of(
        NULL,
        "{machine: %s, kernel: tests/opencl/kernels/fft.cl, mapping: {local: 16}, problem: "
        "{global: "
        "112, args: {x: {shape: [448], fill: random}}}, outputs: {y: {shape: [448]}}}",
        _i % 2 ? machine : "{base: coolidge, cache.write_back: true}"));
}
END_TEST

START_TEST(a_range_may_start_anywhere) {
    g_autoptr(json_t) report = report_of(
        LAUNCH("features", "ids") "global: [2, 2], offset: [10, 20]}, mapping: {local: [1, 2]}, "
                                  "outputs: {out: {expect: %s}}}",
        file_of_values("10,20,0,1\n11,20,1,1\n10,21,0,1\n11,21,1,1"));
    assert_verified(report);
}
END_TEST

START_TEST(an_output_has_an_element_for_each_item_by_default) {
    g_autoptr(Outcome) outcome = shell(
        "tilesim run %s --set kernel=tests/opencl/features.cl",
        scratch_file(
            "ids.yaml",
            "{machine: coolidge, problem: {entry: ids, global: [3, 2]}, outputs: {out: out.npy}}"));
    g_autoptr(Tensor) out = read_tensor(scratch_path("out.npy"));
    g_autofree char *shape = shape_text(&out->shape);
    ck_assert_int_eq(outcome->status, 0);
    ck_assert_str_eq(shape, "[2, 3, 4]");
}
END_TEST

START_TEST(arguments_keep_their_types) {
    const char *experiment = scratch_file(
        "values.yaml",
        "{machine: coolidge, problem: {entry: values, global: 1, args: {wide: 0x7000000000000001, "
        "more: [3, 2.5f, 40000, 7], records: [[-1, 0.1, 2, 3], [4, 1e10, 5, 6]]}}, "
        "outputs: {out: {file: out.npy, shape: [7]}, records: records.npy}}");
    g_autoptr(Outcome) outcome =
        shell("tilesim run %s --set kernel=tests/opencl/features.cl", experiment);
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    assert_contains(outcome->out, "\neast +0003 2.5 40000,7 0x7000000000000001 x -1 100%\n");
    g_autoptr(Tensor) out = read_exact_tensor(scratch_path("out.npy"));
    g_autoptr(Tensor) records = read_exact_tensor(scratch_path("records.npy"));
    const int64_t answers[] = {0x7000000000000002, 24, -2, -3, 3, 3, 0};
    for (int i = 0; i < TS_COUNT(answers); i++)
        ck_assert_int_eq((int64_t)tensor_number(out, i), answers[i]);
    ck_assert_double_eq((double)tensor_number(records, 1), 0.1);
    ck_assert_double_eq((double)tensor_number(records, 5), 1e10 + 10.5);
}
END_TEST

START_TEST(the_host_is_timed_apart) {
    const char *format = "{machine: {base: coolidge, clock_mhz: 1000, host: {%s}}, kernel: "
                         "tests/opencl/features.cl, problem: {entry: gather, global: 80, launches: "
                         "3, args: {stride: 2, x: {shape: [160]}}}, outputs: {y: {shape: [80]}}}";
    g_autoptr(json_t) usual = report_of(format, "");
    g_autoptr(json_t) slow =
        report_of(format, "bytes_per_cycle: 2, latency_cycles: 100, launch_cycles: 5000");
    ck_assert_int_eq(integer_at(slow, "cycles"), integer_at(usual, "cycles"));
    ck_assert_double_eq(report_number(slow, "metrics.host_write_cycles"), 100 + 320);
    ck_assert_double_eq(report_number(slow, "metrics.host_read_cycles"), 100 + 160);
    ck_assert_double_eq_tol(report_number(profile_of(slow), "host.launch_seconds"), 15e-6, 1e-12);
    ck_assert_int_eq(integer_at(profile_of(slow), "launches"), 3);
}
END_TEST

START_TEST(the_profile_accounts_for_each_cycle_and_marks_strides) {
    g_autoptr(json_t) report = report_of(
        GATHER "global: 320, args: {stride: %d, x: {shape: [20480]}, y: {shape: [320]}}}}",
        _i ? 64 : 1);
    int64_t busy = 0, listed = 0;
    size_t i;
    json_t *item;
    json_array_foreach(report_get(report, "pes"), i, item)
        busy += integer_at(report, "cycles") - integer_at(item, "cycles.idle");
    json_array_foreach(report_get(profile_of(report), "lines"), i, item) {
        bool is_load = strstr(json_string_value(report_get(item, "text")), "* stride");
        ck_assert_int_eq(json_is_true(report_get(item, "uncoalesced")), _i && is_load);
        listed += integer_at(item, "cycles");
    }
    ck_assert_int_eq(listed, busy);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("launch", each_step_of_the_filter_is_right_and_faster, a_range_may_start_anywhere,
              an_output_has_an_element_for_each_item_by_default, arguments_keep_their_types,
              the_host_is_timed_apart);
    suite_add_loop(suite, dot4_begins_as_the_tutorial_does, 2);
    suite_add_loop(suite, a_mode_decides_the_pes, 6);
    suite_add_loop(suite, barriers_and_copies_do_not_depend_on_the_engine, 6);
    return suite_add_loop(suite, the_profile_accounts_for_each_cycle_and_marks_strides, 2);
}
