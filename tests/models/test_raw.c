// RAW's cache, networks and edge ports, against the figures in its papers.
#include "tests/support/rig.h"

#define RAW_MATMUL "machine: raw\nkernel: matmul\nproblem: {n: 24}\n"

static void load_lines_twice(ts_task *task, const Rig *rig) {
    for (int pass = 0; pass < 2; pass++)
        for (int64_t word = 0; word < ts_buffer_words(rig->global); word += 8)
            ts_load(task, rig->global, word);
}

static void do_nothing(ts_task *task, const Rig *rig) {
    (void)task, (void)rig;
}

static int64_t loading_cycles(int64_t lines) {
    static const char machine[] = "{base: raw, noc: {edge_ports: false}}";
    return rig_cycles((RigDef){load_lines_twice, 1, lines * 8, false}, machine) -
           rig_cycles((RigDef){do_nothing, 1, lines * 8, false}, machine);
}

// A load takes 3 cycles, and a miss 54 more. 32 KiB is 1024 lines.
START_TEST(a_second_pass_hits_only_if_it_fits) {
    ck_assert_double_eq_tol((double)loading_cycles(512) / 512, 57 + 3, 1.5);
    ck_assert_double_eq_tol((double)loading_cycles(2048) / 2048, 57 + 57, 2.5);
}
END_TEST

START_TEST(memory_roles_move_to_the_ports) {
    g_autoptr(json_t) report = sound_report_of(NULL, RAW_MATMUL "mapping: {r: 4}");
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 16);
    ck_assert_int_eq(integer_at(report, "tiles.memory"), 0);
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", "tile_1_2"), "cluster"), 6);
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", "north_2"), "cluster"), 16 + 2);
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", "west_3"), "cluster"), 16 + 4 + 3);
    // Each of the 36 phases streams 4 rows of a and 4 columns of b, with no cache between.
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 36 * 8 * 24 * 4);
}
END_TEST

START_TEST(any_port_can_be_named) {
    g_autoptr(json_t) report =
        sound_report_of(NULL, RAW_MATMUL "mapping: {r: 2, placement: {west_0: [%d, 0]}}", 16 + _i);
    static const int tiles[] = {0, 1, 2, 3, 0, 4, 8, 12, 12, 13, 14, 15, 3, 7, 11, 15};
    g_autofree char *link = g_strdup_printf("link%d>%d", 16 + _i, tiles[_i]);
    ck_assert_int_gt(integer_at(entry_named(report, "resources", link), "bytes"), 0);
}
END_TEST

START_TEST(a_port_does_not_compute) {
    assert_refused(NULL, STATUS_BAD_INPUT,
                   "task tile_0_0 computes, so it needs one of the 16 tiles",
                   RAW_MATMUL "mapping: {placement: {tile_0_0: [20, 0]}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "r = 5 needs 25", RAW_MATMUL "mapping: {r: 5}");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("raw", a_second_pass_hits_only_if_it_fits,
                                memory_roles_move_to_the_ports, a_port_does_not_compute),
                          any_port_can_be_named, 16);
}
