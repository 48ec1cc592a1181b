// Semaphores, and the flags that a multicast raises.
#include "tests/support/support.h"

enum { WORDS = 64 };

typedef struct {
    ts_semaphore *semaphore; // the receiver's, in the next cluster
    ts_buffer *source, *target, *y;
} Pair;

static void (*sending)(ts_task *task, const Pair *pair);
static int raises_awaited;

static void send(ts_task *task, const void *pair) {
    sending(task, pair);
}

static void receive(ts_task *task, const void *arguments) {
    const Pair *pair = arguments;
    ts_semaphore_wait(task, pair->semaphore, raises_awaited);
    ts_copy(task, ts_range(pair->y, 0, WORDS), ts_range(pair->target, 0, WORDS));
}

static void plan_pair(ts_plan *plan) {
    Pair *pair = ts_host_memory(plan, 1, sizeof *pair);
    ts_task_new(plan, (ts_task_def){send, pair, .place = ts_in_cluster(0)}, "sender");
    ts_task *receiver =
        ts_task_new(plan, (ts_task_def){receive, pair, .place = ts_in_cluster(1)}, "receiver");
    *pair = (Pair){ts_semaphore_new(plan, "flag", receiver), ts_tensor_buffer(plan, "x"),
                   ts_local_new(plan, receiver, "target", WORDS), ts_tensor_buffer(plan, "y")};
}

static void check_copy(ts_plan *plan) {
    const float *x = ts_tensor_values(plan, "x"), *y = ts_tensor_values(plan, "y");
    for (int i = 0; i < WORDS; i++)
        ts_expect_at(plan, &y[i], x[i], 0);
}

static ts_kernel pair_kernel = {"pair", .inputs = (const ts_tensor[]){{"x", .shape = "64"}, {0}},
                                .outputs = (const ts_tensor[]){{"y", .shape = "64"}, {0}},
                                .blocked = plan_pair};

static void raise_twice(ts_task *task, const Pair *pair) {
    ts_semaphore_raise(task, pair->semaphore);
    ts_spend(task, 1000);
    ts_semaphore_raise(task, pair->semaphore);
}

// A raise takes a cycle to send, and half of a load's round trip to arrive.
START_TEST(the_owner_waits_for_as_many_raises_as_it_asks) {
    static const int64_t waits[] = {0, 1 + 50, 1002 + 50};
    sending = raise_twice;
    raises_awaited = _i;
    g_autoptr(json_t) report = sound_report_of(
        &pair_kernel, "machine: {base: coolidge, scratchpad.remote_latency_cycles: 100}");
    const json_t *receiver = json_array_get(report_get(report, "pes"), 1);
    ck_assert_int_eq(integer_at(receiver, "cycles.receive"), waits[_i]);
}
END_TEST

START_TEST(too_few_raises_are_a_deadlock) {
    sending = raise_twice;
    raises_awaited = 3;
    assert_refused(&pair_kernel, STATUS_PROGRAM_FAULT, "to receive on 'flag'", "machine: coolidge");
}
END_TEST

static void multicast_and_work_on(ts_task *task, const Pair *pair) {
    ts_view target = ts_range(pair->target, 0, WORDS);
    ts_dma_multicast(task, (ts_multicast){&target, 1, ts_range(pair->source, 0, WORDS),
                                          .flags = &pair->semaphore});
    ts_spend(task, 100000);
}

START_TEST(a_flag_frees_the_target_before_the_sender_has_waited) {
    sending = multicast_and_work_on;
    pair_kernel.check = check_copy;
    raises_awaited = 1;
    g_autoptr(json_t) report = sound_report_of(&pair_kernel, "machine: coolidge");
    ck_assert_int_lt(integer_at(report, "cycles"), 100100);

    raises_awaited = 0;
    assert_refused(&pair_kernel, STATUS_PROGRAM_FAULT, "DMA hazard", "machine: coolidge");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("semaphores", too_few_raises_are_a_deadlock,
                         a_flag_frees_the_target_before_the_sender_has_waited);
    return suite_add_loop(suite, the_owner_waits_for_as_many_raises_as_it_asks, 3);
}
