#include "study/experiment/file.h"
#include "tests/support/support.h"

#include <math.h>

static const char *const set_ups[] = {
    "machine: stream, mapping: {r: 2}",
    "machine: stream, mapping: {r: 2, block: 2}",
    "machine: coolidge, mapping: {style: stream, r: 2, block: 1}",
    "machine: coolidge, mapping: {style: stream}",
    "machine: coolidge, mapping: {style: blocked}",
};

START_TEST(multiplies_a_users_matrices) {
    const char *a =
        scratch_tensor("a.npy", (Shape){2, .sizes = {2, 3}}, (float[]){1, 2, 3, 4, 5, 6});
    const char *b =
        scratch_tensor("b.npy", (Shape){2, .sizes = {3, 2}}, (float[]){7, 8, 9, 10, 11, 12});
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: matmul, inputs: {a: %s, b: %s}, outputs: {c: c.npy}}", set_ups[_i], a, b);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_int_eq(outcome->status, 0);
    g_autoptr(Tensor) c = read_tensor(scratch_path("c.npy"));
    ck_assert_int_eq(shape_words(&c->shape), 4);
    ck_assert_mem_eq(c->words, ((float[]){58, 64, 139, 154}), 4 * sizeof(float));
}
END_TEST

START_TEST(padding_is_not_work) {
    g_autoptr(json_t) report = sound_report_of(
        NULL, "{machine: stream, kernel: matmul, problem: {n: 7}, mapping: {r: 4}}");
    ck_assert_int_eq(integer_at(report, "ops.useful"), 686);
    ck_assert_int_eq(integer_at(report, "ops.executed"), 686);
}
END_TEST

START_TEST(takes_the_time_of_the_paper) {
    static const int edges[] = {2, 3, 4, 8, 16, 32};
    int r = edges[_i];
    for (int n = r; n <= MIN(16 * r, 128); n *= 2) {
        g_autoptr(json_t) report = report_of(
            "{machine: stream, kernel: matmul, problem: {n: %d}, mapping: {r: %d}}", n, r);
        double expected = 2.0 * n * n * n / (r * r) + 3 * r;
        ck_assert(json_is_true(report_get(report, "verified")));
        ck_assert_double_le(fabs(report_number(report, "cycles") - expected),
                            expected / 100 + 2 * r);
    }
}
END_TEST

static int64_t cycles_with_links(int hop_cycles, int buffer_flits) {
    g_autoptr(json_t) report =
        report_of("{machine: {base: stream, noc: {hop_cycles: %d, buffer_flits: %d}}, "
                  "kernel: matmul, problem: {n: 16}, mapping: {r: 4}}",
                  hop_cycles, buffer_flits);
    return integer_at(report, "cycles");
}

START_TEST(responds_to_latency_and_depth) {
    ck_assert_int_gt(cycles_with_links(3, 4), cycles_with_links(1, 4));
    // One word for each round trip of 6 cycles, in place of one every 2.
    ck_assert_int_ge(cycles_with_links(3, 1), 6 * 16 * 16);
    ck_assert_int_lt(cycles_with_links(3, 8), 3 * 16 * 16);
}
END_TEST

START_TEST(fills_coolidge) {
    g_autoptr(Node) experiment = experiment_read("configs/matmul.yaml", NULL, NULL);
    g_autoptr(json_t) stream = report_of_experiment(experiment, (RunOptions){0}, NULL);
    ck_assert(json_is_true(report_get(stream, "verified")));
    ck_assert_int_eq(integer_at(stream, "ops.useful"), INT64_C(2147483648));
    ck_assert_uint_eq(json_array_size(report_get(stream, "pes")), 80);
    ck_assert_double_eq_tol(report_number(stream, "efficiency"), 0.78, 0.02);
    ck_assert(experiment_set(experiment, "mapping.style=blocked", NULL));
    g_autoptr(json_t) blocked = report_of_experiment(experiment, (RunOptions){0}, NULL);
    ck_assert(json_is_true(report_get(blocked, "verified")));
    ck_assert_double_eq_tol(report_number(blocked, "efficiency_machine"), 0.95, 0.05);
}
END_TEST

START_TEST(faster_ddr_never_loses_cycles) {
    int64_t before = INT64_MAX;
    for (int rate = 1; rate <= 4096; rate *= 8) {
        g_autoptr(json_t) report = sound_report_of(
            NULL,
            "{machine: {base: coolidge, ddr.bytes_per_cycle: %d}, kernel: matmul, problem: {n: 8}}",
            rate);
        ck_assert_int_le(integer_at(report, "cycles"), before);
        before = integer_at(report, "cycles");
    }
}
END_TEST

START_TEST(runs_on_odd_meshes) {
    static const int grids[][2] = {{1, 1}, {1, 5}, {3, 5}, {5, 3}, {64, 64}};
    int columns = grids[_i][0], rows = grids[_i][1];
    for (int is_static = 0; is_static < 1 + (rows > 1); is_static++)
        json_decref(sound_report_of(NULL,
                                    "{machine: {base: %s, clusters: %d, noc: {columns: %d, rows: "
                                    "%d}}, kernel: matmul, problem: {n: 9}}",
                                    is_static ? "stream" : "coolidge", columns * rows, columns,
                                    rows));
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    int n[7];
    for (int i = 0; i < 7; i++)
        n[i] = g_rand_int_range(random, 1, i < 3 ? 30 : 5);
    g_autoptr(json_t) report =
        sound_report_of(NULL,
                        "{machine: %s, kernel: matmul, problem: {m: %d, n: %d, k: %d}, mapping: "
                        "{style: %s, r: %d, block: %d, chunk: %d, buffers: %d}}",
                        machine, n[0], n[1], n[2], _i % 3 == 2 ? "blocked" : "stream", n[3], n[4],
                        n[5], n[6] % 2 + 1);
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("matmul", padding_is_not_work, responds_to_latency_and_depth,
                         fills_coolidge, faster_ddr_never_loses_cycles);
    suite_add_loop(suite, multiplies_a_users_matrices, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, takes_the_time_of_the_paper, 6);
    suite_add_loop(suite, runs_on_odd_meshes, 5);
    return suite_add_seeds(suite, is_sound_on_random_machines, 60);
}
