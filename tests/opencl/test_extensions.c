// Kalray's extensions, and native mode.
#include "tests/opencl/launches.h"

START_TEST(copies_of_each_kind) {
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        LAUNCH("features", "copies") "global: 4, args: {x: {shape: [60], fill: index}}}, mapping: "
                                     "{mode: %s}, outputs: {y: {expect: %s}}}",
        _i ? "linearized" : "spmd",
        file_of_values("26,27,28,81\n31,32,33,96\n46,47,48,141\n51,52,53,156"));
    assert_verified(report);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 24 + 24);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 24 + 8);
}
END_TEST

// 16 PEs of one cluster read the same line of x, and one of y.
static json_t *gather_with(const char *problem, const char *mapping) {
    return sound_report_of(
        NULL,
        LAUNCH("features", "gather") "global: 16, args: {stride: 1, x: {shape: [16], fill: "
                                     "index}}, %s}, mapping: {%s}, outputs: {y: {shape: [16]}}}",
        problem, mapping);
}

START_TEST(a_part_of_the_scratchpad_is_a_cache) {
    g_autoptr(json_t) without = gather_with("", "cache_bytes: 0");
    g_autoptr(json_t) with = gather_with("", "cache_bytes: 64 KiB");
    ck_assert_int_eq(integer_at(without, "bytes.ddr_read"), 2048);
    ck_assert_int_eq(integer_at(with, "bytes.ddr_read"), 256); // x and y share a line
    ck_assert_int_eq(integer_at(with, "bytes.scratchpad_peak"), 65536);
}
END_TEST

START_TEST(caches_stay_warm_without_maintenance) {
    g_autoptr(json_t) cold = gather_with("launches: 3", "");
    g_autoptr(json_t) warm = gather_with("launches: 3, invalidate_before: false", "");
    g_autoptr(json_t) unflushed =
        gather_with("launches: 3, invalidate_before: false, flush_after: false", "");
    ck_assert_int_eq(integer_at(cold, "bytes.ddr_read"), 3 * 256);
    ck_assert_int_eq(integer_at(warm, "bytes.ddr_read"), 256);
    ck_assert_int_lt(integer_at(warm, "cycles"), integer_at(cold, "cycles"));
    ck_assert_int_lt(integer_at(unflushed, "cycles"), integer_at(warm, "cycles"));
}
END_TEST

START_TEST(global_buffers_may_be_in_scratchpads) {
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        LAUNCH("features", "gather") "global: 4, args: {stride: 1, x: [1, 2, 3, 4], y: [10, 20, "
                                     "30, 40]}}, mapping: {local: 2, in_scratchpad: {x: 0, y: 1}}, "
                                     "outputs: {y: {expect: %s}}}",
        file_of_values("12,24,36,48"));
    assert_verified(report);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 0);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 0);
}
END_TEST

START_TEST(a_kernel_calls_c) {
    g_autoptr(json_t) report =
        report_of(LAUNCH("features", "calls_c") "global: 1, link: tests/opencl/primes.c}, outputs: "
                                                "{out: {expect: %s}}}",
                  file_of_values("10,29"));
    const json_t *costliest = json_array_get(report_get(profile_of(report), "lines"), 0);
    assert_verified(report);
    assert_contains(json_string_value(report_get(costliest, "file")), "primes.c");
}
END_TEST

START_TEST(a_native_task_forks_over_its_cluster) {
    float squares[100];
    for (int i = 0; i < 100; i++)
        squares[i] = (float)((i % 20) * (i % 20));
    g_autoptr(json_t) report =
        sound_report_of(NULL, LAUNCH("features", "forks") "}, outputs: {out: {expect: %s}}}",
                        scratch_tensor("squares.npy", (Shape){1, .sizes = {100}}, squares));
    assert_verified(report);
    ck_assert_uint_eq(json_array_size(report_get(report, "pes")), 80);
    size_t i;
    json_t *pe;
    json_array_foreach(report_get(report, "pes"), i, pe)
        ck_assert_int_gt(integer_at(pe, "cycles.overhead"), 0);
    assert_refused(NULL, STATUS_BAD_INPUT, "needs mode: native",
                   LAUNCH("features", "forks") "global: 1}, mapping: {mode: spmd}}");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("extensions", a_part_of_the_scratchpad_is_a_cache,
                                caches_stay_warm_without_maintenance,
                                global_buffers_may_be_in_scratchpads, a_kernel_calls_c,
                                a_native_task_forks_over_its_cluster),
                          copies_of_each_kind, 2);
}
