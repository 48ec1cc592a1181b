// The multiply that multicasts its panels.
#include "tests/support/support.h"

static const char *pick(GRand *random, const char *const *choices, int count) {
    return choices[g_rand_int_range(random, 0, count)];
}

static int sized(GRand *random, int multiple, int most) {
    return multiple * g_rand_int_range(random, 1, most / multiple + 1);
}

START_TEST(any_shape_on_any_grid_is_right) {
    static const char *const types[] = {"float32", "int16", "int8",
                                        "bfp8",    "bfp4",  "bfloat16, sum_type: bfloat16"};
    static const char *const memories[] = {"ddr", "scratchpad"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    const char *type = types[_i % TS_COUNT(types)];
    int multiple = g_str_has_prefix(type, "bfp") ? 16 : 1;
    int pes = sized(random, 1, 5), rows = sized(random, 1, 3), columns = sized(random, 1, 3);
    int m = sized(random, 1, 50), n = sized(random, multiple, 64), k = sized(random, multiple, 80);
    int block_m = sized(random, 1, 20), block_n = sized(random, multiple, 32);
    int block_k = sized(random, multiple, 32), sub_m = sized(random, 1, 8);
    int buffers = sized(random, 1, 2);
    const char *a = pick(random, memories, 2), *b = pick(random, memories, 2);
    const char *c = pick(random, memories, 2);
    g_autofree char *text = g_strdup_printf(
        "{machine: {base: coolidge, clusters: 9, pes_per_cluster: %d}, kernel: matmul, frames: 2, "
        "problem: {m: %d, n: %d, k: %d, type: %s}, mapping: {schedule: multicast, rows: %d, "
        "columns: %d, block_m: %d, block_n: %d, block_k: %d, sub_m: %d, buffers: %d}, "
        "inputs: {a: {memory: %s}, b: {memory: %s}}, outputs: {c: {memory: %s}}}",
        pes, m, n, k, type, rows, columns, block_m, block_n, block_k, sub_m, buffers, a, b, c);
    g_autoptr(json_t) full = sound_report_of(NULL, "%s", text);
    g_autoptr(json_t) timed = timed_report_of("%s", text);
    ck_assert_int_eq(integer_at(timed, "cycles"), integer_at(full, "cycles"));
}
END_TEST

#define ON_WORMHOLE                                                                                \
    "{machine: %s, kernel: matmul, problem: {m: 128, n: 192, k: 256, type: bfp8}, mapping: "       \
    "{schedule: multicast, rows: 2, columns: 3}, inputs: {a: {memory: %s}}, outputs: {c: "         \
    "{memory: %s}}}"

// A tile of 32 x 32 is 1088 bytes. There are 4 x 8 in a, 8 x 6 in b and 4 x 6 in c.
START_TEST(ddr_gives_each_tile_once_and_its_channels_take_them_in_turn) {
    static const char *const machines[] = {"wormhole", "{base: wormhole, ddr.device: ddr4_3200}"};
    g_autoptr(json_t) from_ddr = sound_report_of(NULL, ON_WORMHOLE, machines[_i], "ddr", "ddr");
    ck_assert_int_eq(integer_at(from_ddr, "bytes.ddr_read"), INT64_C(1088) * (32 + 48));
    ck_assert_int_eq(integer_at(from_ddr, "bytes.ddr_written"), INT64_C(1088) * 24);

    g_autoptr(json_t) resident = report_of(ON_WORMHOLE, machines[_i], "scratchpad", "scratchpad");
    ck_assert_int_eq(integer_at(resident, "bytes.ddr_written"), 0);
    for (int channel = 0; channel < 12; channel++) {
        g_autofree char *name = g_strdup_printf("ddr%d", channel);
        ck_assert_int_eq(integer_at(entry_named(resident, "resources", name), "bytes"),
                         INT64_C(1088) * 4);
    }
}
END_TEST

// Wormhole's DDR is in columns 0 and 5 of its 10.
START_TEST(the_grid_keeps_out_of_the_columns_of_ddr) {
    g_autoptr(json_t) report = timed_report_of(
        "{machine: wormhole, kernel: matmul, problem: {n: 256, type: bfloat16}, mapping: "
        "{schedule: multicast, rows: 2, columns: 8}}");
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", "worker_0_0_0"), "cluster"), 1);
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", "worker_1_4_0"), "cluster"), 16);
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 16);
}
END_TEST

START_TEST(what_cannot_be_mapped_is_refused) {
    static const char form[] =
        "{machine: coolidge, kernel: matmul, problem: {%s}, mapping: {schedule: multicast, %s}}";
    assert_refused(NULL, STATUS_BAD_INPUT, "need 6 clusters, but there are 5", form, "n: 64",
                   "rows: 2, columns: 3");
    assert_refused(NULL, STATUS_BAD_INPUT, "needs a multiple of 16", form, "type: bfp8",
                   "block_k: 24");
    assert_refused(NULL, STATUS_BAD_INPUT, "does not fit", form, "n: 2048",
                   "block_m: 2048, block_k: 2048");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("matmul_multicast", the_grid_keeps_out_of_the_columns_of_ddr,
                         what_cannot_be_mapped_is_refused);
    suite_add_loop(suite, ddr_gives_each_tile_once_and_its_channels_take_them_in_turn, 2);
    return suite_add_seeds(suite, any_shape_on_any_grid_is_right, 36);
}
