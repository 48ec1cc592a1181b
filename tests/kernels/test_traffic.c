#include "kernels/traffic/latencies.h"
#include "tests/support/support.h"

#include <math.h>

// 4 x 4 nodes, on which L flits over H hops take 4H + 1 + L cycles.
#define EXPERIMENT                                                                                 \
    "{machine: {base: coolidge, noc: {columns: 4, rows: 4, buffer_flits: 8, virtual_channels: "    \
    "2}}, kernel: traffic, problem: {%s}}"

static double metric(const json_t *report, const char *name) {
    return report_number(report_get(report, "metrics"), name);
}

static const struct {
    const char *problem;
    double hops, most_hops;
} patterns[] = {
    {"pattern: uniform", 2.5, 6},
    {"pattern: transpose", 2.5, 6},
    {"pattern: bitcomp", 4, 6},
    {"pattern: neighbour", 3, 6},
    {"pattern: neighbor", 3, 6},
    {"pattern: hotspot, hot_share: 1", 2, 4},
    {"pattern: hotspot, hot_share: 0.5, hot_node: 0", 2.75, 6},
};

START_TEST(an_idle_network_takes_the_time_of_the_hops) {
    g_autofree char *problem =
        g_strconcat(patterns[_i].problem, ", load: 0.0001, cycles: 1e7", NULL);
    g_autoptr(json_t) report = report_of(EXPERIMENT, problem);
    ck_assert_double_eq_tol(metric(report, "packets"), 4000, 200);
    ck_assert_double_eq_tol(metric(report, "hops"), patterns[_i].hops, 0.1);
    ck_assert_double_eq_tol(metric(report, "packet_latency_cycles"), 4 * metric(report, "hops") + 5,
                            0.02);
    ck_assert_double_eq(metric(report, "packet_latency_p99_cycles"),
                        4 * patterns[_i].most_hops + 5);
}
END_TEST

// One node that sends to itself is a queue with Bernoulli arrivals and a fixed service time L,
// where the mean wait is load (L - 1) / (2 (1 - load)).
START_TEST(a_source_queues_as_theory_says) {
    g_autoptr(json_t) report =
        report_of("{machine: {base: coolidge, clusters: 1, noc: {columns: 1, rows: 1}}, kernel: "
                  "traffic, problem: {load: 0.5, packet_flits: 9}}");
    ck_assert_double_eq_tol(metric(report, "packet_latency_cycles"), 1 + 9 + 4, 0.2);
}
END_TEST

START_TEST(a_load_that_fits_is_accepted) {
    g_autoptr(json_t) report = sound_report_of(NULL, EXPERIMENT, "load: 0.4, cycles: 4000");
    ck_assert_double_eq_tol(metric(report, "accepted_load"), 0.4, 0.015);
    ck_assert(json_is_false(report_get(report, "metrics.saturated")));
    g_autoptr(json_t) silent = sound_report_of(NULL, EXPERIMENT, "load: 0");
    ck_assert(json_is_null(report_get(silent, "metrics.packet_latency_cycles")));
}
END_TEST

// The hot spot takes in one flit a cycle, from 16 nodes.
START_TEST(saturation_ends_and_is_named) {
    g_autofree char *text =
        g_strdup_printf(EXPERIMENT, "pattern: hotspot, hot_share: 1, load: 4, cycles: 1000");
    g_autoptr(json_t) report = report_of("%s", text);
    ck_assert_double_eq_tol(metric(report, "accepted_load"), 1.0 / 16, 0.001);
    ck_assert_double_eq(metric(report, "offered_load"), 4);
    ck_assert(json_is_true(report_get(report, "metrics.saturated")));
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("hot.yaml", text));
    ck_assert_int_eq(outcome->status, 0);
    assert_contains(outcome->err, "the network is saturated");
}
END_TEST

START_TEST(percentiles_are_exact_or_close) {
    g_autofree Latencies *latencies = g_new0(Latencies, 1);
    ck_assert(isnan(latencies_percentile(latencies, 50)));
    for (int64_t i = 1; i <= 100; i++)
        latencies_add(latencies, i <= 90 ? 20 * i : 1000003 * i);
    ck_assert_double_eq(latencies_percentile(latencies, 50), 1000);
    ck_assert_double_eq(latencies_percentile(latencies, 90), 1800);
    ck_assert_double_eq_tol(latencies_percentile(latencies, 99), 99000297, 99000297 / 1024.0);
    ck_assert_double_eq(latencies_percentile(latencies, 100), 100000300);
}
END_TEST

START_TEST(what_cannot_run_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, "must be at most 4", EXPERIMENT, "load: 5");
    assert_refused(NULL, STATUS_BAD_INPUT, "only 0 to 15", EXPERIMENT, "hot_node: 16");
    assert_refused(NULL, STATUS_BAD_INPUT, "only 0 to 0", EXPERIMENT, "network: 1");
    assert_refused(NULL, STATUS_BAD_INPUT, "the limit is 1e+10", EXPERIMENT, "cycles: 1e12");
    assert_refused(NULL, STATUS_BAD_INPUT, "a square grid, not 10 x 12",
                   "{machine: wormhole, kernel: traffic, problem: {pattern: transpose}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "needs a packet network",
                   "{machine: stream, kernel: traffic}");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("traffic", a_source_queues_as_theory_says,
                                a_load_that_fits_is_accepted, saturation_ends_and_is_named,
                                percentiles_are_exact_or_close, what_cannot_run_is_refused),
                          an_idle_network_takes_the_time_of_the_hops, TS_COUNT(patterns));
}
