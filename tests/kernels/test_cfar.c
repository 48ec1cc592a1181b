#include "tests/support/support.h"

#include <math.h>

static const char *const set_ups[] = {
    "machine: stream",
    "machine: stream, mapping: {schedule: split, r: 5}",
    "machine: raw",
    "machine: raw, mapping: {schedule: split}",
    "machine: coolidge, mapping: {style: stream}",
    "machine: coolidge, mapping: {style: stream, schedule: split}",
    "machine: coolidge",
    "machine: coolidge, mapping: {chunk: 23}",
};

static Tensor *detections_of(const char *set_up, const char *path, int window, int guard, int mu) {
    g_autofree char *text =
        g_strdup_printf("{%s, kernel: cfar, problem: {window: %d, guard: %d, mu: %d}, inputs: {x: "
                        "%s}, outputs: {detections: hits.npy}}",
                        set_up, window, guard, mu, path);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    return read_tensor(scratch_path("hits.npy"));
}

// Gate 0 has 16 x 2 / 4 > 1 + 1. Gate 4 has 4 x 4 / 4, which only equals its 1 + 1 + 1 + 1.
// Gate 8 has 9 x 2 / 4 > 1 + 1, with gate 7 in its guard; gate 7 has 9 x 2 / 4 < 4 + 1.
START_TEST(follows_the_definition) {
    const char *path = scratch_tensor("x.npy", (Shape){2, .sizes = {2, 9}},
                                      (float[]){4, 1, 1, 1, 2, 1, 1, 3, -3, //
                                                1, 1, 1, 1, 2, 1, 1, 1, 1});
    g_autoptr(Tensor) hits = detections_of(set_ups[_i], path, 2, 1, 4);
    ck_assert_mem_eq(hits->words, ((float[18]){[0] = 1, [8] = 1}), 18 * sizeof(float));
}
END_TEST

// Each row has a target 200 dB above the noise, after which a running sum would be nonsense.
START_TEST(agrees_with_direct_sums_past_a_strong_target) {
    enum { ROWS = 7, N = 300, GUARD = 3, MU = 2 };
    int parts = 1 + _i % 2, window = _i / 2 % 2 ? 40 : 7, found = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float x[ROWS * N * 2];
    double powers[ROWS * N] = {0};
    for (int i = 0; i < ROWS * N * parts; i++) {
        x[i] = i / parts % (N + 11) ? (float)g_rand_double_range(random, -1, 1) : 1e10F;
        powers[i / parts] += (double)x[i] * x[i];
    }
    const char *path =
        scratch_tensor("x.npy", (Shape){2, .sizes = {ROWS, N}, .is_complex = parts == 2}, x);
    g_autoptr(Tensor) hits = detections_of(set_ups[_i / 4], path, window, GUARD, MU);
    for (int j = 0; j < ROWS * N; j++) {
        double sum = 0, count = 0;
        for (int i = j / N * N; i < (j / N + 1) * N; i++) {
            bool is_in_window = abs(i - j) > GUARD && abs(i - j) <= GUARD + window;
            sum += is_in_window * powers[i];
            count += is_in_window;
        }
        ck_assert_float_eq(hits->words[j], powers[j] * count / MU > sum);
        found += hits->words[j] == 1;
    }
    ck_assert_int_gt(found, 100);
}
END_TEST

START_TEST(finds_the_hpec_targets) {
    const char *path = reference_path("hpec/cfar_x.npy");
    g_autoptr(Tensor) hits = detections_of(set_ups[_i], path, 5, 4, 100);
    g_autoptr(Tensor) expected = read_tensor(reference_path("hpec/cfar_detections.npy"));
    ck_assert_int_eq(hits->shape.rank, 3);
    ck_assert_mem_eq(hits->words, expected->words,
                     (size_t)shape_words(&expected->shape) * sizeof(float));
}
END_TEST

// The false alarms of a million cells are about 105, give or take 10.
START_TEST(keeps_ddr_busy_and_false_alarms_rare) {
    g_autoptr(json_t) report = report_of("{machine: {base: coolidge, ddr.device: flat}, kernel: "
                                         "cfar, problem: {n: 16384, rows: 64, complex: %d}}",
                                         _i);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 80);
    ck_assert_int_eq(integer_at(report, "ops.useful"), (7 + 2 * _i) << 20);
    ck_assert_double_eq_tol(report_number(report, "metrics.detections"), 64 + 105, 40);
    double ddr_cycles = (8.0 + 4 * _i) * (1 << 20) / (2 * 23);
    ck_assert_double_eq_tol(report_number(report, "cycles") / ddr_cycles, 1.05, 0.05);
}
END_TEST

START_TEST(a_cell_costs_the_same_in_any_window) {
    for (int window = 8; window <= 512; window *= 4) {
        g_autoptr(json_t) report = report_of("{machine: stream, kernel: cfar, problem: {n: 16384, "
                                             "rows: 1, window: %d}, mapping: {r: 1}}",
                                             window);
        ck_assert_double_eq_tol(report_number(report, "q"), 7, 0.55);
    }
}
END_TEST

static double stream_efficiency(const char *schedule, int r) {
    g_autoptr(json_t) report = report_of("{machine: stream, kernel: cfar, problem: {n: 128, rows: "
                                         "1024, window: 4}, mapping: {schedule: %s, r: %d}}",
                                         schedule, r);
    ck_assert(json_is_true(report_get(report, "verified")));
    return report_number(report, "efficiency");
}

// Four corners that each move a word a cycle pass two cells a cycle.
START_TEST(the_corners_limit_a_large_array) {
    for (int r = 8; r <= 32; r *= 2)
        ck_assert_double_eq_tol(stream_efficiency("quadrants", r) * (r * r + 4), 13, 1);
}
END_TEST

START_TEST(a_split_row_loses) {
    double split = stream_efficiency("split", 18);
    ck_assert_double_lt(split, 0.6 * stream_efficiency("quadrants", 4));
    ck_assert_double_lt(split, stream_efficiency("split", 6));
}
END_TEST

// A tile holds 12 bytes for each gate, and its cache has 32 KiB.
START_TEST(slows_on_raw_once_a_row_outgrows_the_cache) {
    double efficiencies[3];
    for (int i = 0; i < 3; i++) {
        g_autoptr(json_t) report =
            report_of("{machine: raw, kernel: cfar, problem: {n: %d, rows: 64}}", 1024 << i);
        ck_assert_int_eq(integer_at(report, "tiles.compute"), 16);
        efficiencies[i] = report_number(report, "efficiency");
    }
    ck_assert_double_eq_tol(efficiencies[1] / efficiencies[0], 1, 0.05);
    ck_assert_double_lt(efficiencies[2] / efficiencies[1], 0.75);
}
END_TEST

START_TEST(defaults_suit_odd_problems_and_machines) {
    static const char *const cases[] = {
        "machine: coolidge, problem: {n: 3, rows: 1, window: 1, guard: 0}",
        "machine: coolidge, problem: {n: 30011, rows: 1, window: 15000, guard: 5}",
        "machine: {base: coolidge, scratchpad.bytes: 2 KiB}, problem: {rows: 2}",
        "machine: {base: coolidge, clusters: 1, pes_per_cluster: 1}, problem: {rows: 2}",
        "machine: {base: stream, noc: {columns: 2, rows: 1}}, problem: {rows: 2}",
        "machine: {base: stream, noc: {columns: 3, rows: 3}}, problem: {rows: 7}",
        "machine: stream, problem: {n: 3, window: 1, guard: 0}, mapping: {schedule: split}",
    };
    json_decref(sound_report_of(NULL, "{kernel: cfar, %s}", cases[_i]));
}
END_TEST

START_TEST(refuses_what_it_cannot_do) {
    static const char *const cases[][2] = {
        {"problem: {n: 36}", "a row of 36 gates is shorter than its window, which spans 37"},
        {"problem: {window: 0}", "problem.window"},
        {"problem: {guard: -1}", "problem.guard"},
        {"problem: {mu: 0}", "problem.mu"},
        {"problem: {n: 1000000, rows: 1, window: 400000}", "does not fit"},
        {"mapping: {style: stream, r: 9}", "r = 9 needs 85 tiles, but there is room for 80"},
        {"mapping: {style: stream, schedule: split, r: 79}", "r = 79 needs 81 tiles"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, cases[i][1], "{machine: coolidge, kernel: cfar, %s}",
                       cases[i][0]);
}
END_TEST

START_TEST(an_overflow_fails_the_check) {
    g_autoptr(json_t) report = report_of(
        "{machine: stream, kernel: cfar, problem: {window: 1, guard: 0}, inputs: {x: %s}}",
        scratch_tensor("x.npy", (Shape){1, .sizes = {3}}, (float[]){1e20F, 1e30F, 1e20F}));
    ck_assert(json_is_false(report_get(report, "verified")));
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    int window = g_rand_int_range(random, 1, 45), guard = g_rand_int_range(random, 0, 9);
    int n = 2 * (window + guard) + g_rand_int_range(random, 1, _i % 5 ? 60 : 600);
    int rows = g_rand_int_range(random, 1, 24), r = g_rand_int_range(random, 1, 5);
    int chunk = g_rand_int_range(random, 20, 400), buffers = g_rand_int_range(random, 1, 3);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: cfar, problem: {n: %d, rows: %d, window: %d, guard: %d, mu: 1.5, "
        "complex: %d}, mapping: {style: %s, schedule: %s, r: %d, chunk: %d, buffers: %d}}",
        machine, n, rows, window, guard, _i % 2, _i % 3 == 2 ? "blocked" : "stream",
        _i / 2 % 2 ? "split" : "quadrants", r, chunk, buffers);
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("cfar", slows_on_raw_once_a_row_outgrows_the_cache,
                         a_cell_costs_the_same_in_any_window, the_corners_limit_a_large_array,
                         a_split_row_loses, refuses_what_it_cannot_do, an_overflow_fails_the_check);
    suite_add_loop(suite, follows_the_definition, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, agrees_with_direct_sums_past_a_strong_target, 4 * G_N_ELEMENTS(set_ups));
    suite_add_reference(suite, finds_the_hpec_targets, G_N_ELEMENTS(set_ups));
    suite_add_large(suite, keeps_ddr_busy_and_false_alarms_rare, 2);
    suite_add_loop(suite, defaults_suit_odd_problems_and_machines, 7);
    return suite_add_seeds(suite, is_sound_on_random_machines, 60);
}
