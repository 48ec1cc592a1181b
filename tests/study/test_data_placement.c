// `data`, which places a pipeline's hand-overs on clusters.
#include "tests/support/support.h"

enum { TENSOR_BYTES = 64 * 64 * 4 };

// Four transposes in a row, each on one cluster. The first `%s` is more keys for the last.
#define CHAIN                                                                                      \
    "machine: coolidge\nstages:\n"                                                                 \
    "- {name: a, kernel: transpose, problem: {m: 64, n: 64}, mapping: {clusters: 1}}\n"            \
    "- {name: b, kernel: transpose, mapping: {clusters: 1}, inputs: {x: {from: a}}}\n"             \
    "- {name: c, kernel: transpose, mapping: {clusters: 1}, inputs: {x: {from: b}}}\n"             \
    "- {name: d, kernel: transpose, mapping: {clusters: 1}, inputs: {x: {from: c}}, %s}\n%s"

static const struct {
    const char *last_stage, *keys;
    int crossings; // of the network by a tensor, beside the first and last, from and to DDR
} cases[] = {
    {"", "data: auto", 3},
    {"", "data: unaware", 3},
    {"", "data: greedy", 2},
    {"", "data: global", 0},
    {"first_cluster: 4", "data: global", 0},
    {"", "data: global\nframes: 2", 3}, // stages that overlap stay apart
    {"", "data: {a.y: 4, b: 4, c: {y: 4}}", 6},
    {"", "data: {a.y: [0, 1], b.y: 1}", 3},
};

START_TEST(placement_sets_the_traffic) {
    g_autoptr(json_t) report = sound_report_of(NULL, CHAIN, cases[_i].last_stage, cases[_i].keys);
    int64_t through_ddr =
        integer_at(report, "bytes.ddr_read") + integer_at(report, "bytes.ddr_written");
    ck_assert_int_eq(integer_at(report, "bytes.noc") - through_ddr,
                     integer_at(report, "frames.count") * cases[_i].crossings * TENSOR_BYTES);
    if (*cases[_i].last_stage)
        ck_assert_int_eq(integer_at(entry_named(report, "stages", "d"), "first_cluster"), 4);
    g_autofree char *saved = json_dumps(report_get(report, "experiment"), 0);
    g_autoptr(json_t) again = report_of("%s", saved);
    ck_assert(json_equal(report, again));
}
END_TEST

START_TEST(distant_data_costs_cycles) {
    g_autoptr(json_t) near = report_of(CHAIN, "", "data: global");
    g_autoptr(json_t) far = report_of(CHAIN, "", "data: {a: 4, b: 4, c: 4}");
    ck_assert_int_lt(integer_at(near, "cycles"), integer_at(far, "cycles"));
}
END_TEST

// A scratchpad holds one of these tensors, and not two.
START_TEST(data_that_is_too_large_is_spread) {
    g_autoptr(json_t) report = report_of(
        "machine: {base: coolidge, scratchpad: {bytes: 512 KiB}}\ndata: global\nhandover: "
        "scratchpad\n"
        "stages:\n"
        "- {name: a, kernel: transpose, problem: {m: 256, n: 256}, mapping: {clusters: 1}}\n"
        "- {name: b, kernel: transpose, mapping: {clusters: 1}, inputs: {x: {from: a}}}\n"
        "- {name: c, kernel: transpose, mapping: {clusters: 1}, inputs: {x: {from: b}}}\n");
    ck_assert(json_is_true(report_get(report, "verified")));
    const json_t *homes = report_get(report, "experiment.data");
    ck_assert(!json_equal(json_object_get(homes, "a.y"), json_object_get(homes, "b.y")));
}
END_TEST

START_TEST(bad_maps_are_refused) {
    static const char *const refusals[][2] = {
        {"data: globl", "auto, unaware, greedy, global"},
        {"data: {d.y: 1}", "'d.y' is no tensor"},
        {"data: {a: 5}", "from 0 to 4, not 5"},
        {"data: {a: -1}", "data.a.y"},
        {"data: {a: []}", "names no cluster"},
        {"data: {a: [1, 3]}", "consecutive"},
        {"data: {a: 1, A.y: 2}", "a.y is placed twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, refusals[i][1], CHAIN, "", refusals[i][0]);
    assert_refused(NULL, STATUS_BAD_INPUT, "is no tensor",
                   "{machine: coolidge, kernel: dot, data: {a: 1}}");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("data", distant_data_costs_cycles, data_that_is_too_large_is_spread,
                                bad_maps_are_refused),
                          placement_sets_the_traffic, G_N_ELEMENTS(cases));
}
