#include "tests/support/support.h"

static const char *const set_ups[] = {
    "machine: stream",
    "machine: coolidge, mapping: {style: stream, r: 2}",
    "machine: coolidge",
};

START_TEST(gives_the_tutorials_products) {
    enum { ROWS = 269, LANES = 4 };
    float a[ROWS][LANES], b[ROWS][LANES];
    for (int i = 0; i < ROWS * LANES; i++) {
        a[i / LANES][i % LANES] = (float)(i / LANES % 200);
        b[i / LANES][i % LANES] = (float)(i / LANES * 2 % 300);
    }
    scratch_tensor("a.npy", (Shape){2, .sizes = {ROWS, LANES}}, &a[0][0]);
    scratch_tensor("b.npy", (Shape){2, .sizes = {ROWS, LANES}}, &b[0][0]);
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: dot, inputs: {a: a.npy, b: b.npy}, outputs: {c: c.npy}}", set_ups[_i]);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_int_eq(outcome->status, 0);
    g_autoptr(Tensor) c = read_tensor(scratch_path("c.npy"));
    ck_assert_int_eq(shape_words(&c->shape), ROWS);
    ck_assert_mem_eq(c->words, ((float[]){0, 8, 32, 72, 128}), 5 * sizeof(float));
    ck_assert_float_eq(c->words[268], 4 * 68 * 236);
}
END_TEST

START_TEST(few_rows_spread_over_the_clusters) {
    g_autoptr(json_t) report =
        sound_report_of(NULL, "{machine: coolidge, kernel: dot, problem: {n: 10000, batch: 3}}");
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 78);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 2 * 3 * 10000 * 4);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 3 * 4);
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    static const int ends[] = {1500, 9, 9, 20, 600, 3};
    int n[6];
    for (int i = 0; i < 6; i++)
        n[i] = g_rand_int_range(random, 1, i == 0 && _i % 2 ? 9 : ends[i]);
    g_autoptr(json_t) report =
        sound_report_of(NULL,
                        "{machine: %s, kernel: dot, problem: {n: %d, batch: %d}, mapping: {style: "
                        "%s, r: %d, block: %d, chunk: %d, buffers: %d}}",
                        machine, n[0], n[1], _i % 3 == 2 ? "blocked" : "stream", n[2],
                        _i % 4 ? n[3] : 1, n[4], n[5]);
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("dot", few_rows_spread_over_the_clusters);
    suite_add_loop(suite, gives_the_tutorials_products, G_N_ELEMENTS(set_ups));
    return suite_add_seeds(suite, is_sound_on_random_machines, 45);
}
