// The matrix unit's cycles, worked out by hand.
#include "tests/support/rig.h"

enum { WORDS = 4096 };

static const struct {
    const char *unit;
    int64_t m, n, k;
    int64_t cycles;
} products[] = {
    // 16 x 16 x 32 multiply-adds at 16 a cycle. The loads and stores hide behind them.
    {"float32: 16", 16, 16, 32, 512},
    {"float32: 16, passes: 4", 16, 16, 32, 2048},
    // As 8 x 8 x 8, in whole tiles.
    {"float32: 16, depth: 8", 5, 7, 3, 32},
    // Registers hold all 16 tiles of sums, so a and b are read once: 4096 bytes.
    {"float32: 16, operand_bytes_per_cycle: 4", 16, 16, 32, 1024},
    // With 2 x 2 tiles at a time, twice.
    {"float32: 16, operand_bytes_per_cycle: 4, sum_tiles: 4", 16, 16, 32, 2048},
    // A quarter of the 512 cycles of multiplying is not hidden.
    {"float32: 16, operand_bytes_per_cycle: 4, overlap: 0.75", 16, 16, 32, 1152},
    // Without a path of its own: 128 loads and 32 stores of 32 bytes.
    {"float32: 8192, depth: 1", 16, 16, 32, 160},
};

static int product;

static void multiply(ts_task *task, const Rig *rig) {
    int64_t m = products[product].m, n = products[product].n, k = products[product].k;
    ts_block_multiply(task, ts_matrix(rig->local, 0, m, n, n), TS_SET,
                      ts_matrix(rig->local, 1024, m, k, k), ts_matrix(rig->local, 2048, k, n, n));
}

static void do_nothing(ts_task *task, const Rig *rig) {
    (void)task, (void)rig;
}

START_TEST(a_product_takes_its_tiles_or_its_operands) {
    product = _i;
    g_autofree char *machine = g_strdup_printf(
        "{base: coolidge, ddr.device: flat, scratchpad.latency_cycles: 1, pe.matrix: {%s}}",
        products[_i].unit);
    int64_t cycles = rig_cycles((RigDef){multiply, 1, WORDS, false}, machine) -
                     rig_cycles((RigDef){do_nothing, 1, WORDS, false}, machine);
    ck_assert_int_eq(cycles, products[_i].cycles);
}
END_TEST

START_TEST(efficiency_is_against_the_unit_in_use) {
    static const char form[] = "{machine: %s, kernel: matmul, problem: {n: 1024, type: int8}, "
                               "mapping: {matrix: %s, teams: 5}}";
    g_autoptr(json_t) with = timed_report_of(form, "coolidge", "auto");
    g_autoptr(json_t) without = timed_report_of(form, "coolidge", "false");
    g_autoptr(json_t) second = timed_report_of(form, "coolidge2", "true");
    ck_assert_str_eq(json_string_value(report_get(with, "peak_unit")), "matrix");
    ck_assert_str_eq(json_string_value(report_get(without, "peak_unit")), "vector");
    ck_assert_int_eq(integer_at(with, "peak_ops_per_tile_cycle"), 256);
    ck_assert_int_eq(integer_at(second, "peak_ops_per_tile_cycle"), 512);
    ck_assert_double_eq_tol(report_number(with, "efficiency"),
                            0x1p31 / (80 * 256 * report_number(with, "cycles")), 1e-9);
    ck_assert_int_lt(2 * integer_at(with, "cycles"), integer_at(without, "cycles"));
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("matrix_unit", efficiency_is_against_the_unit_in_use),
                          a_product_takes_its_tiles_or_its_operands, TS_COUNT(products));
}
