// The PE as an in-order VLIW: its units, latencies, library and registers, and its cache in front
// of the scratchpad. The figures are worked out from Coolidge's table.
#include "tests/support/rig.h"

enum { WORDS = 4096 };

// Round numbers in place of those that are fitted or assumed, and no refresh to blur a difference.
#define MACHINE                                                                                    \
    "base: coolidge, ddr.device: flat, pe.root_cycles: 200, pe.divide_cycles: 60, "                \
    "pe.library.hypot_cycles: 30, "                                                                \
    "pe.library.exp_cycles: 80, pe.relaxed.exp_cycles: 40, pe.library.trig_cycles: 120"

static int64_t length;

// What each further step of the task's loop takes.
static double cycles_a_step(void (*run)(ts_task *task, const Rig *rig), const char *keys) {
    g_autofree char *machine = g_strdup_printf("{" MACHINE ", %s}", keys);
    int64_t cycles[2];
    for (int i = 0; i < 2; i++) {
        length = INT64_C(64) * (i + 1);
        cycles[i] = rig_cycles((RigDef){run, 1, WORDS, false}, machine);
    }
    return (double)(cycles[1] - cycles[0]) / 64;
}

// ---- Single operations and streams ----

static void multiply_and_compare(ts_task *task, const Rig *rig) {
    (void)rig;
    for (int64_t i = 0; i < length; i++) {
        ts_mul(task, (ts_word){0}, (ts_word){0});
        ts_max(task, (ts_word){0}, (ts_word){0});
        ts_min(task, (ts_word){0}, (ts_word){0});
    }
}

static void multiply_add_and_store(ts_task *task, const Rig *rig) {
    for (int64_t i = 0; i < length; i++) {
        ts_fma(task, (ts_word){0}, (ts_word){0}, (ts_word){0});
        ts_store(task, rig->local, 0, (ts_word){0});
    }
}

static void use_each_load(ts_task *task, const Rig *rig, int64_t stride) {
    for (int64_t i = 0; i < length; i++)
        ts_neg(task, ts_load(task, rig->local, i * stride));
}

static void load_one_line(ts_task *task, const Rig *rig) {
    use_each_load(task, rig, 0);
}

static void load_new_lines(ts_task *task, const Rig *rig) {
    use_each_load(task, rig, 16);
}

static void load_after_barriers(ts_task *task, const Rig *rig) {
    for (int64_t i = 0; i < length; i++) {
        ts_barrier_wait(task, rig->barrier);
        ts_neg(task, ts_load(task, rig->local, 0));
    }
}

static void take_roots(ts_task *task, const Rig *rig) {
    ts_operand x = ts_in(ts_range(rig->local, 0, length));
    TS_APPLY(task, length, TS_SQRT, x, x);
}

// 40 sums, each of which takes one term for each element.
static void keep_many_sums(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_word sums[40] = {{0}};
    ts_step steps[40];
    for (int i = 0; i < 40; i++)
        steps[i] = TS_STEP(TS_FMA, ts_reg(&sums[i]), ts_each((ts_word){0}), ts_each((ts_word){0}),
                           ts_reg(&sums[i]));
    ts_stream(task, length, steps, 40);
}

static const struct {
    void (*run)(ts_task *task, const Rig *rig);
    const char *keys;
    double cycles;
} tasks[] = {
    {multiply_and_compare, "", 1},                  // the real unit and two ALUs
    {multiply_and_compare, "pe.issue_slots: 1", 3}, // one after another
    {multiply_add_and_store, "", 2},                // they share a port
    {multiply_add_and_store, "pe.shared_store_port: false", 1},
    {load_one_line, "", 3},                               // a hit, which issues beside the last use
    {load_new_lines, "", 23 + 1},                         // a miss
    {load_one_line, "scratchpad.cached: false", 23},      // the banks' latency
    {load_after_barriers, "", 40 + 23 + 1},               // others may have written the line
    {take_roots, "", 200.25},                             // a call each; a load or a store for 8
    {take_roots, "pe.software_divide: false", 200.0 / 2}, // a unit with 2 lanes
    {keep_many_sums, "", 40},
};

START_TEST(a_task_takes_what_the_table_says) {
    ck_assert_double_eq(cycles_a_step(tasks[_i].run, tasks[_i].keys), tasks[_i].cycles);
}
END_TEST

// With 32 registers at least 8 sums are stored for each element, and a store keeps a multiply-add
// from issuing.
START_TEST(a_stream_spills_what_does_not_fit) {
    double cycles = cycles_a_step(keep_many_sums, "pe.register_words: 64");
    ck_assert_double_ge(cycles, 40 + 8);
    ck_assert_double_le(cycles, 40 + 2 * 9);
}
END_TEST

// 4096 numbers on one PE: their roots take a call each, or a slot each beside their squares'.
START_TEST(a_built_in_kernel_can_relax_its_roots) {
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: {" MACHINE ", clusters: 1, pes_per_cluster: 1}, kernel: magnitude, "
        "problem: {n: 4096, relaxed: %s}}",
        _i ? "true" : "false");
    int64_t compute = integer_at(json_array_get(report_get(report, "pes"), 0), "cycles.compute");
    ck_assert_int_eq(compute, 4096 * (_i ? 1 : 200) + 4096 / 4 + 4096 / 2);
}
END_TEST

// ---- OpenCL ----

static int64_t opencl_cycles(const char *keys, const char *options, const char *body, int items,
                             int n) {
    g_autofree char *source = g_strdup_printf(
        "__kernel void k(__global float *y, int n) { __local float x[64]; float s = y[0];\n"
        "for (int i = 0; i < 64; i++) x[i] = s + i;\n%s\ny[1] = s; }",
        body);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: {" MACHINE ", %s}, kernel: %s, mapping: {local: 1, clusters: 1}, problem: "
        "{global: %d, options: '%s', args: {n: %d, y: {shape: 1024}}}}",
        keys, scratch_file("k.cl", source), items, options, n);
    return integer_at(report, "cycles");
}

#define LOOP "for (int i = 0; i < n; i++) "

static const struct {
    const char *keys, *options, *body;
    int64_t cycles;
} loops[] = {
    // The loads and the indices issue in the shadow of the chain.
    {"", "", LOOP "s += x[i & 63] * x[(i + 5) & 63];", 4},
    {"pe.fma_cycles: 7", "", LOOP "s += x[i & 63] * x[(i + 5) & 63];", 7},
    // The counter has a cycle before the call, and its comparison one after.
    {"", "", LOOP "s = sqrt(s);", 200 + 1},
    {"", "", LOOP "s = hypot(s, 3.0f);", 230 + 1},
    {"", "", LOOP "s = exp(-s);", 80 + 1},
    {"", "", LOOP "s = sin(s);", 120 + 1},
    {"", "", LOOP "s = native_exp(-s);", 40 + 1},
    {"", "", LOOP "s = native_sqrt(s);", 19},
    {"", "", LOOP "s = native_rsqrt(s);", 19},
    {"", "", LOOP "s = 3 / s;", 60 + 1},
    {"", "-cl-fast-relaxed-math", LOOP "s = 3 / s;", 19},
};

START_TEST(an_opencl_loop_takes_what_the_table_says) {
    int64_t cycles[2];
    for (int i = 0; i < 2; i++)
        cycles[i] =
            opencl_cycles(loops[_i].keys, loops[_i].options, loops[_i].body, 1, 100 * (i + 1));
    // A compiler may leave the counter one instruction longer.
    ck_assert_int_ge(cycles[1] - cycles[0], 100 * loops[_i].cycles);
    ck_assert_int_le(cycles[1] - cycles[0], 100 * (loops[_i].cycles + (loops[_i].cycles > 19)));
}
END_TEST

// The cycles of each multiply-add, with that many sums side by side.
static double cycles_with_sums(int sums) {
    g_autofree char *body = g_strdup_printf(
        "float sums[%d];\n#pragma unroll\nfor (int j = 0; j < %d; j++) sums[j] = s + j;\n" LOOP
        "\n#pragma unroll\nfor (int j = 0; j < %d; j++) sums[j] = fma(sums[j], s, s);\n"
        "#pragma unroll\nfor (int j = 0; j < %d; j++) y[j + 2] = sums[j];",
        sums, sums, sums, sums);
    int64_t cycles = opencl_cycles("", "", body, 1, 20) - opencl_cycles("", "", body, 1, 10);
    return (double)cycles / 10 / sums;
}

// Of 128 sums, 64 do not fit, and each of those takes a store's turn at the shared port.
START_TEST(unrolling_pays_until_the_registers_are_full) {
    ck_assert_double_eq(cycles_with_sums(2), 2);
    ck_assert_double_eq(cycles_with_sums(16), 1);
    ck_assert_double_ge(cycles_with_sums(128), 1.5);
}
END_TEST

START_TEST(each_work_group_is_dealt_out) {
    ck_assert_int_eq(opencl_cycles("work_group_cycles: 1100", "", "", 7, 0) -
                         opencl_cycles("work_group_cycles: 1000", "", "", 7, 0),
                     7 * 100);
}
END_TEST

// The second Coolidge lists 6400 KB of local memory, which the first does not have.
START_TEST(the_second_coolidge_has_more_local_memory) {
    const char *path = scratch_file("k.cl", "__kernel void k(__local int *room) { room[0] = 1; }");
    const char *format = "{machine: %s, kernel: %s, problem: {global: 1, args: "
                         "{room: {local: 6400 KiB}}}}";
    g_autofree char *first = g_strdup_printf(format, "coolidge", path);
    g_autofree char *second = g_strdup_printf(format, "coolidge2", path);
    assert_refused(NULL, STATUS_BAD_INPUT, "local memory", "%s", first);
    g_autoptr(json_t) report = sound_report_of(NULL, "%s", second);
    ck_assert_int_eq(integer_at(report, "peak_ops_per_tile_cycle"), 8);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("vliw", a_stream_spills_what_does_not_fit,
                         unrolling_pays_until_the_registers_are_full, each_work_group_is_dealt_out,
                         the_second_coolidge_has_more_local_memory);
    suite_add_loop(suite, a_task_takes_what_the_table_says, TS_COUNT(tasks));
    suite_add_loop(suite, a_built_in_kernel_can_relax_its_roots, 2);
    return suite_add_loop(suite, an_opencl_loop_takes_what_the_table_says, TS_COUNT(loops));
}
