// Arithmetic, channels and barriers, to the cycle.
#include "tests/support/rig.h"

static void calculate(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_word two = ts_constant(task, 2);
    ts_sqrt(task, ts_div(task, ts_fma(task, two, two, ts_add(task, two, two)), two));
}

START_TEST(operations_cost_their_slots) {
    ck_assert_int_eq(rig_cycles((RigDef){calculate, 1, 1, false}, "stream"), 1 + 2 + 1 + 1);
    ck_assert_int_eq(
        rig_cycles((RigDef){calculate, 1, 1, false}, "{base: coolidge, pe.root_cycles: 200}"),
        4 + 4 + 60 + 200);
}
END_TEST

static void scale(ts_task *task, const Rig *rig) {
    ts_operand x = ts_in(ts_range(rig->local, 0, 1000));
    TS_APPLY(task, 1000, TS_MUL, x, x, ts_each(ts_constant(task, 3)));
}

static void add_up(ts_task *task, const Rig *rig) {
    ts_word sum = {0};
    TS_APPLY(task, 1000, TS_ADD, ts_reg(&sum), ts_reg(&sum), ts_in(ts_range(rig->local, 0, 1000)));
}

// Four multiplies issue as one, and each add of a sum waits 4 cycles for the last.
START_TEST(only_independent_elements_share_lanes) {
    ck_assert_int_eq(rig_cycles((RigDef){scale, 1, 1000, false}, "coolidge"), 250 + 22);
    ck_assert_int_eq(rig_cycles((RigDef){add_up, 1, 1000, false}, "coolidge"), 4000 + 22);
}
END_TEST

static void shift_in_place(ts_task *task, const Rig *rig) {
    ts_copy(task, ts_range(rig->local, 0, 5), ts_range(rig->global, 0, 5));
    ts_operand next = ts_in(ts_range(rig->local, 1, 4));
    TS_APPLY(task, 4, TS_ADD, next, next, ts_in(ts_range(rig->local, 0, 4)));
}

START_TEST(a_stream_equals_its_loop) {
    g_autoptr(Tensor) y = rig_values((RigDef){shift_in_place, 1, 5, false}, "coolidge");
    ck_assert_mem_eq(y->words, ((float[]){0, 1, 3, 6, 10}), 5 * sizeof(float));
}
END_TEST

static void pass_one_word(ts_task *task, const Rig *rig) {
    if (rig->index == 0)
        ts_send(task, rig->out, (ts_word){0});
    else
        ts_receive(task, rig->in);
}

START_TEST(corner_to_corner_is_six_hops) {
    g_autoptr(json_t) report =
        sound_report_of(rig_kernel((RigDef){pass_one_word, 2, 1, false}),
                        "{machine: {base: stream, noc: {columns: 3, rows: 5, hop_cycles: 10}}, "
                        "mapping: {placement: {task0: [0, 0], task1: [14, 0]}}}");
    ck_assert_int_eq(integer_at(report, "cycles"), 60);
    ck_assert_uint_eq(json_array_size(report_get(report, "resources")), 6);
}
END_TEST

static void receive_first(ts_task *task, const Rig *rig) {
    ts_spend(task, 5);
    ts_send(task, rig->out, ts_receive(task, rig->in));
}

START_TEST(a_deadlock_names_its_cycle_of_waiters) {
    const ts_kernel *kernel = rig_kernel((RigDef){receive_first, 2, 1, false});
    assert_refused(
        kernel, STATUS_PROGRAM_FAULT,
        "task0 on cluster 0, PE 0 has waited since cycle 5 to receive on 'ring', for task1",
        "machine: stream");
    assert_refused(
        kernel, STATUS_PROGRAM_FAULT,
        "task1 on cluster 0, PE 1 has waited since cycle 5 to receive on 'ring', for task0",
        "machine: coolidge");
}
END_TEST

static void keep_others_waiting(ts_task *task, const Rig *rig) {
    ts_spend(task, rig->index == 7 ? 5000000000 : 0);
    ts_barrier_wait(task, rig->barrier);
}

START_TEST(a_long_wait_is_no_deadlock) {
    ck_assert_int_eq(rig_cycles((RigDef){keep_others_waiting, 80, 1, false}, "coolidge"),
                     5000000000 + 40 + 68);
}
END_TEST

Suite *test_suite(void) {
    return SUITE("tasks", operations_cost_their_slots, only_independent_elements_share_lanes,
                 a_stream_equals_its_loop, corner_to_corner_is_six_hops,
                 a_deadlock_names_its_cycle_of_waiters, a_long_wait_is_no_deadlock);
}
