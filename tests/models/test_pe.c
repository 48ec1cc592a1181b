// One PE model under every front end, typed buffers, and counters against figures from paper.
#include "tests/support/rig.h"

enum { WORDS = 8192 };

static int64_t length; // of the loop that is being timed

static void scalar_chain(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_word sum = {0}, one = ts_constant(task, 1);
    for (int64_t i = 0; i < length; i++)
        sum = ts_fma(task, one, one, sum);
}

static void scalar_chains(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_word sums[8] = {{0}}, one = ts_constant(task, 1);
    for (int64_t i = 0; i < length; i++)
        sums[i % 8] = ts_fma(task, one, one, sums[i % 8]);
}

static void stream_chain(ts_task *task, const Rig *rig) {
    ts_word sum = {0};
    ts_operand x = ts_in(ts_range(rig->local, 0, length));
    TS_APPLY(task, length, TS_FMA, ts_reg(&sum), x, x, ts_reg(&sum));
}

static void stream_without_chain(ts_task *task, const Rig *rig) {
    ts_operand x = ts_in(ts_range(rig->local, 0, length));
    TS_APPLY(task, length, TS_FMA, x, x, x, x);
}

static void dot(ts_task *task, const Rig *rig) {
    ts_dot(task, ts_range(rig->local, 0, length), ts_range(rig->local, 1024, length));
}

static void multiply_blocks(ts_task *task, const Rig *rig, int64_t edge) {
    ts_block_multiply(task, ts_matrix(rig->local, 0, edge, edge, edge), TS_SET,
                      ts_matrix(rig->local, 64, edge, length, length),
                      ts_matrix(rig->local, 4096, length, edge, edge));
}

static void block_of_one(ts_task *task, const Rig *rig) {
    multiply_blocks(task, rig, 1);
}

static void block_of_eight(ts_task *task, const Rig *rig) {
    multiply_blocks(task, rig, 8);
}

// A multiply-add takes 4 cycles, and one on 2 lanes can start in each.
static const struct {
    void (*run)(ts_task *task, const Rig *rig);
    int64_t cycles_for_100;
} loops[] = {
    {scalar_chain, 400},            // each waits for the last
    {scalar_chains, 100},           // 8 sums hide the wait
    {stream_chain, 400},            // the recurrence
    {stream_without_chain, 50},     // the lanes
    {dot, 50},                      // 4 accumulators hide the wait
    {block_of_one, 400},            // one sum
    {block_of_eight, 100 * 64 / 2}, // 64 sums
};

static int64_t compute_cycles(const json_t *report) {
    return integer_at(json_array_get(report_get(report, "pes"), 0), "cycles.compute");
}

START_TEST(a_loop_runs_at_its_busiest_unit_or_its_longest_chain) {
    int64_t cycles[2];
    for (int i = 0; i < 2; i++) {
        length = INT64_C(100) * (2 * i + 2);
        g_autoptr(json_t) report =
            sound_report_of(rig_kernel((RigDef){loops[_i].run, 1, WORDS, false}),
                            "machine: {base: coolidge, pe.fma_cycles: 4}");
        cycles[i] = compute_cycles(report);
    }
    ck_assert_int_eq(cycles[1] - cycles[0], 2 * loops[_i].cycles_for_100);
}
END_TEST

static json_t *opencl_report(const char *machine, const char *body, int global) {
    g_autofree char *source = g_strdup_printf("__kernel void k(__global const float *x, __global "
                                              "float *y) { size_t i = get_global_id(0); %s }",
                                              body);
    return sound_report_of(
        NULL,
        "{machine: {base: coolidge, %s}, kernel: %s, problem: {global: %d, args: "
        "{x: {shape: %d}, y: {shape: %d}}}}",
        machine, scratch_file("k.cl", source), global, WORDS, WORDS);
}

START_TEST(opencl_waits_for_the_same_chain) {
    int64_t cycles[2];
    for (int i = 0; i < 2; i++) {
        g_autofree char *body = g_strdup_printf("float v = x[i];\n#pragma unroll\nfor (int j = 0; "
                                                "j < %d; j++) v = fma(v, v, 0.1f); y[i] = v;",
                                                100 * (i + 1));
        g_autoptr(json_t) report = opencl_report("pe.fma_cycles: 4", body, 1);
        cycles[i] = compute_cycles(report);
    }
    ck_assert_int_eq(cycles[1] - cycles[0], 400);
}
END_TEST

START_TEST(without_a_cache_a_load_fetches_one_burst) {
    g_autoptr(json_t) report = opencl_report("cache.bytes: 0, l2.bytes: 0", "y[i] = x[i];", WORDS);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 32768);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 32768);
}
END_TEST

// ---- Counters ----

static void work_unevenly(ts_task *task, const Rig *rig) {
    ts_word one = ts_constant(task, 1);
    if (rig->index == 0) {
        ts_spend(task, 100);
        for (int i = 0; i < 10; i++)
            ts_add(task, one, one);
        ts_neg(task, ts_load(task, rig->local, 0));
    } else {
        ts_div(task, one, one);
    }
    ts_barrier_wait(task, rig->barrier);
    if (rig->index == 0)
        ts_spend(task, 7);
}

// Counters that are not in `expected` must be 0.
static void assert_counters(const json_t *counters, const char *expected) {
    g_autoptr(json_t) wanted = json_loads(expected, 0, NULL);
    g_autoptr(json_t) found = json_object();
    const char *key;
    json_t *cycles;
    json_object_foreach((json_t *)counters, key, cycles) {
        if (json_integer_value(cycles))
            json_object_set(found, key, cycles);
    }
    g_autofree char *text = json_dumps(found, 0);
    ck_assert_msg(json_equal(found, wanted), "%s is not %s", text, expected);
}

static const json_t *counters_of(const json_t *report, size_t pe) {
    return report_get(json_array_get(report_get(report, "pes"), pe), "cycles");
}

// The first task comes to the barrier at 100 + 10 + 23 + 1, and both leave 40 later.
START_TEST(each_cycle_goes_to_its_cause) {
    g_autoptr(json_t) report =
        sound_report_of(rig_kernel((RigDef){work_unevenly, 2, 1, false}), "machine: coolidge");
    const char *first = "{\"overhead\": 107, \"compute\": 11, \"memory\": 23, \"barrier\": 40}";
    ck_assert_int_eq(integer_at(report, "cycles"), 181);
    assert_counters(counters_of(report, 0), first);
    assert_counters(counters_of(report, 1), "{\"compute\": 60, \"barrier\": 114, \"idle\": 7}");
    assert_counters(report_get(json_array_get(report_get(report, "stages"), 0), "critical"), first);
}
END_TEST

static void send_late(ts_task *task, const Rig *rig) {
    if (rig->index == 0) {
        ts_spend(task, 50);
        ts_send(task, rig->out, (ts_word){0});
    } else {
        ts_word word = ts_receive(task, rig->in);
        ts_fma(task, word, word, word);
    }
}

// The word leaves at 50, and takes one hop of 10. A multiply-add is two slots here.
START_TEST(a_wait_for_a_word_is_receive) {
    g_autoptr(json_t) report = sound_report_of(rig_kernel((RigDef){send_late, 2, 1, false}),
                                               "machine: {base: stream, noc.hop_cycles: 10}");
    assert_counters(counters_of(report, 0), "{\"overhead\": 50, \"idle\": 12}");
    assert_counters(counters_of(report, 1), "{\"receive\": 60, \"compute\": 2}");
}
END_TEST

// ---- Typed buffers ----

typedef struct {
    ts_buffer *x, *y, *room;
} Narrowing;

static ts_number_type narrow_type;
static bool uses_dma;

static void narrow_and_widen(ts_task *task, const void *arguments) {
    const Narrowing *narrowing = arguments;
    ts_view room = ts_range(narrowing->room, 0, 6);
    if (uses_dma)
        ts_dma_start(task, room, ts_range(narrowing->x, 0, 6));
    ts_copy(task, room, ts_range(narrowing->x, 0, 6));
    ts_copy(task, ts_range(narrowing->y, 0, 6), room);
}

static void plan_narrowing(ts_plan *plan) {
    Narrowing *narrowing = ts_host_memory(plan, 1, sizeof *narrowing);
    ts_task *task =
        ts_task_new(plan, (ts_task_def){narrow_and_widen, .arguments = narrowing}, "one");
    *narrowing = (Narrowing){ts_tensor_buffer(plan, "x"), ts_tensor_buffer(plan, "y"),
                             ts_local_new_of(plan, task, "room", narrow_type, 6)};
}

static const ts_kernel narrowing_kernel = {
    "narrowing", .inputs = (const ts_tensor[]){{"x", .shape = "6"}, {0}},
    .outputs = (const ts_tensor[]){{"y", .shape = "6"}, {0}}, .blocked = plan_narrowing};

static const struct {
    ts_number_type type;
    const char *stored;
} narrowings[] = {
    {TS_INT8, "0, 2, -2, 127, -128, 127"},
    {TS_UINT8, "0, 2, 0, 255, 0, 255"},
    {TS_INT16, "0, 2, -2, 300, -32768, 2049"},
    {TS_FLOAT16, "0.5, 1.5, -2.5, 300.25, -40000, 2048"},
    {TS_FLOAT64, "0.5, 1.5, -2.5, 300.25, -40000, 2049"},
};

START_TEST(a_store_rounds_to_even_and_saturates) {
    narrow_type = narrowings[_i].type;
    g_autoptr(json_t) report = sound_report_of(
        &narrowing_kernel,
        "{machine: coolidge, inputs: {x: %s}, outputs: {y: {expect: %s, tolerance: 0}}}",
        scratch_file("x.csv", "0.5, 1.5, -2.5, 300.25, -40000, 2049"),
        scratch_file("y.csv", narrowings[_i].stored));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_gt(compute_cycles(report), 0);
}
END_TEST

START_TEST(dma_does_not_convert) {
    narrow_type = TS_INT16;
    uses_dma = true;
    assert_refused(&narrowing_kernel, STATUS_PROGRAM_FAULT, "int16", "machine: coolidge");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("pe", opencl_waits_for_the_same_chain, without_a_cache_a_load_fetches_one_burst,
              each_cycle_goes_to_its_cause, a_wait_for_a_word_is_receive, dma_does_not_convert);
    suite_add_loop(suite, a_store_rounds_to_even_and_saturates, TS_COUNT(narrowings));
    return suite_add_loop(suite, a_loop_runs_at_its_busiest_unit_or_its_longest_chain,
                          TS_COUNT(loops));
}
