#include "tests/support/support.h"

static const char *const machines[] = {"coolidge", "stream", "raw"};

START_TEST(turns_three_by_five) {
    static const float turned[] = {0, 5, 10, 1, 6, 11, 2, 7, 12, 3, 8, 13, 4, 9, 14};
    scratch_file("x.csv", "0,1,2,3,4\n5,6,7,8,9\n10,11,12,13,14\n");
    g_autofree char *text = g_strdup_printf(
        "{machine: %s, kernel: transpose, inputs: {x: x.csv}, outputs: {y: y.npy}}", machines[_i]);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_int_eq(outcome->status, 0);
    g_autoptr(Tensor) y = read_tensor(scratch_path("y.npy"));
    ck_assert_int_eq(y->shape.sizes[0], 5);
    ck_assert_mem_eq(y->words, turned, sizeof turned);
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    int m = g_rand_int_range(random, 1, 40), n = g_rand_int_range(random, 1, 40);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: transpose, problem: {m: %d, n: %d, batch: %d, complex: %d}, "
        "mapping: {style: %s, block: %d, buffers: %d, r: %d}}",
        machine, m, n, 1 + _i % 4, _i % 2, _i % 3 == 2 ? "blocked" : "stream", 1 + _i % 17,
        1 + _i / 3 % 2, 1 + _i % 5);
    ck_assert_double_eq(report_number(report, "max_error"), 0);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("transpose", NULL);
    suite_add_loop(suite, turns_three_by_five, G_N_ELEMENTS(machines));
    return suite_add_seeds(suite, is_sound_on_random_machines, 30);
}
