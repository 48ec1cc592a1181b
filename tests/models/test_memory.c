// DMA, DDR, banks and the cache, against figures worked out on paper.
#include "tests/support/rig.h"

static void fetch_all(ts_task *task, const Rig *rig) {
    int64_t words = ts_buffer_words(rig->local);
    ts_copy(task, ts_range(rig->local, 0, words), ts_range(rig->global, 0, words));
}

START_TEST(a_ddr_channel_is_shared) {
    int64_t cycles =
        rig_cycles((RigDef){fetch_all, 5, 1 << 18, true},
                   "{base: coolidge, ddr: {device: flat, channels: 1, bytes_per_cycle: 32}}");
    // 5 MiB at 32 bytes a cycle, and a header flit for every 32 on the way out.
    ck_assert_int_ge(cycles, 163840);
    ck_assert_int_le(cycles, 163840 * 33 / 32 + 1000);
}
END_TEST

START_TEST(a_fractional_rate_is_carried) {
    int64_t cycles =
        rig_cycles((RigDef){fetch_all, 1, 1 << 16, false},
                   "{base: coolidge, ddr: {device: flat, channels: 1, bytes_per_cycle: 2.5}}");
    ck_assert_int_ge(cycles, 104858);
    ck_assert_int_le(cycles, 104858 + 500);
}
END_TEST

static void fetch_a_share(ts_task *task, const Rig *rig) {
    ts_span rows = ts_share(3, 5, rig->index);
    ts_copy(task, ts_matrix(rig->local, 0, rows.count, 4, 4),
            ts_matrix(rig->global, rows.first * 4, rows.count, 4, 4));
    ts_barrier_wait(task, rig->barrier);
}

START_TEST(empty_transfers_finish) {
    g_autoptr(json_t) report =
        sound_report_of(rig_kernel((RigDef){fetch_a_share, 5, 12, true}), "machine: coolidge");
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 48);
}
END_TEST

static void gather(ts_task *task, const Rig *rig) {
    ts_copy(task, ts_range(rig->local, 0, 8), ts_strided(rig->global, 0, 8, 2));
    ts_copy(task, ts_range(rig->local, 8, 15), ts_transposed(ts_matrix(rig->global, 0, 3, 5, 5)));
    ts_copy(task, ts_range(rig->local, 23, 8),
            ts_repeat(ts_matrix(rig->global, 1, 2, 2, 4), 2, 16));
}

START_TEST(strides_are_kept) {
    static const float expected[] = {0,  2, 4, 6,  8, 10, 12, 14, 0, 5, 10, 1,  6,  11, 2, 7,
                                     12, 3, 8, 13, 4, 9,  14, 1,  2, 5, 6,  17, 18, 21, 22};
    g_autoptr(Tensor) y = rig_values((RigDef){gather, 1, 31, false}, _i ? "stream" : "coolidge");
    ck_assert_mem_eq(y->words, expected, sizeof expected);
}
END_TEST

static void read_too_early(ts_task *task, const Rig *rig) {
    ts_dma_start(task, ts_range(rig->local, 0, 1024), ts_range(rig->global, 0, 1024));
    ts_spend(task, 100000);
    ts_load(task, rig->local, 1023);
}

START_TEST(dma_owns_its_target_until_the_wait) {
    g_autoptr(Tensor) y = rig_values((RigDef){fetch_all, 1, 1024, false}, "coolidge");
    ck_assert_float_eq(y->words[1023], 1023);
    assert_refused(rig_kernel((RigDef){read_too_early, 1, 1024, false}), STATUS_PROGRAM_FAULT,
                   "task task0 on cluster 0, PE 0, cycle 100004: DMA hazard: it reads bytes 4092 "
                   "to 4095 of 'local'",
                   "machine: coolidge");
}
END_TEST

// Every 256th word is in the same bank.
static void read_one_bank(ts_task *task, const Rig *rig) {
    ts_view line = ts_repeat(ts_matrix(rig->first, 0, 16, 16, 256), 500, 0);
    TS_APPLY(task, 128000, TS_MOVE, ts_to(NULL), ts_in(line));
}

static void read_own_bank(ts_task *task, const Rig *rig) {
    ts_view line = ts_repeat(ts_matrix(rig->first, INT64_C(16) * rig->index, 16, 16, 256), 500, 0);
    TS_APPLY(task, 128000, TS_MOVE, ts_to(NULL), ts_in(line));
}

START_TEST(bank_conflicts_follow_addresses) {
    ck_assert_double_eq_tol(
        (double)rig_cycles((RigDef){read_own_bank, 16, 4096, false}, "coolidge"), 16000, 50);
    ck_assert_double_eq_tol(
        (double)rig_cycles((RigDef){read_one_bank, 16, 4096, false}, "coolidge"), 16 * 16000, 50);
}
END_TEST

static void load_twice(ts_task *task, const Rig *rig) {
    for (int64_t i = 0; i < 2 * ts_buffer_words(rig->global); i++)
        ts_load(task, rig->global, i % ts_buffer_words(rig->global));
}

START_TEST(the_cache_keeps_what_fits) {
    g_autoptr(json_t) fits =
        sound_report_of(rig_kernel((RigDef){load_twice, 1, 4096, false}), "machine: coolidge");
    g_autoptr(json_t) spills =
        sound_report_of(rig_kernel((RigDef){load_twice, 1, 8192, false}), "machine: coolidge");
    ck_assert_int_eq(integer_at(fits, "bytes.ddr_read"), 16384);
    ck_assert_int_eq(integer_at(spills, "bytes.ddr_read"), 2 * 32768);
}
END_TEST

static void load_past_the_end(ts_task *task, const Rig *rig) {
    ts_spend(task, 50 - rig->index);
    ts_load(task, rig->local, 16);
}

static void allocate_too_much(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_allocate(task, "huge", 1 << 20);
}

START_TEST(the_earliest_fault_is_named) {
    assert_refused(rig_kernel((RigDef){load_past_the_end, 3, 16, false}), STATUS_PROGRAM_FAULT,
                   "task2 on cluster 0, PE 2, cycle 48: out of bounds: it reads word 16 of 'local'",
                   "machine: coolidge");
    assert_refused(rig_kernel((RigDef){allocate_too_much, 1, 16, false}), STATUS_PROGRAM_FAULT,
                   "cycle 0: scratchpad overflow: buffer 'huge' needs 4194304 bytes",
                   "machine: coolidge");
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("memory", a_ddr_channel_is_shared, a_fractional_rate_is_carried,
                                empty_transfers_finish, dma_owns_its_target_until_the_wait,
                                bank_conflicts_follow_addresses, the_cache_keeps_what_fits,
                                the_earliest_fault_is_named),
                          strides_are_kept, 2);
}
