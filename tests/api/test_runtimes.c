// The runtimes of libtilesim.
#include "api/include/libtilesim.h"
#include "tests/support/support.h"

#include <fenv.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tilesim_runtime, tilesim_runtime_free)

#define BIND(...) ((const tilesim_binding[]){__VA_ARGS__, {0}})
#define assert_succeeds(chip, call) ck_assert_msg(call, "%s", tilesim_runtime_status(chip).message)

static tilesim_buffer *matrix(tilesim_runtime *chip, int64_t n, const float *values, int cluster) {
    tilesim_buffer *buffer =
        tilesim_allocate(chip, &(tilesim_array){"m", "float32", 2, {n, n}, values}, cluster);
    assert_succeeds(chip, buffer);
    return buffer;
}

static void multiply(tilesim_runtime *chip, const char *keys, tilesim_buffer *a, tilesim_buffer *b,
                     tilesim_buffer *c) {
    g_autofree char *stage = g_strdup_printf("{kernel: matmul, %s}", keys);
    assert_succeeds(chip, tilesim_launch(chip, stage, BIND({"a", a}, {"b", b}), BIND({"c", c})));
}

static json_t *results_of(tilesim_runtime *chip) {
    assert_succeeds(chip, tilesim_finish(chip));
    return json_loads(tilesim_runtime_json(chip), 0, NULL);
}

static void assert_status(const tilesim_runtime *chip, Status status, const char *part) {
    ck_assert_int_eq(tilesim_runtime_status(chip).exit_code, status);
    assert_contains(tilesim_runtime_status(chip).message, part);
}

// The powers of [[1, 1], [1, 0]] hold Fibonacci's numbers. Each squaring overwrites what the one
// before it read.
START_TEST(buffers_outlive_launches) {
    const char *machines[] = {"coolidge", "coolidge", "raw"};
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new(machines[_i]);
    tilesim_buffer *even = matrix(chip, 2, (float[]){1, 1, 1, 0}, TILESIM_IN_DDR);
    tilesim_buffer *odd = matrix(chip, 2, NULL, _i == 1 ? 2 : TILESIM_IN_DDR);
    for (int i = 0; i < 2; i++) {
        multiply(chip, "", even, even, odd);
        multiply(chip, "", odd, odd, even);
    }
    ck_assert_int_eq(tilesim_pending(chip), 4);
    g_autoptr(json_t) results = results_of(chip);
    float power[4] = {0};
    assert_succeeds(chip, tilesim_read(even, power) && tilesim_release(odd));
    ck_assert(power[0] == 1597 && power[1] == 987 && power[2] == 987 && power[3] == 610);
    ck_assert_int_eq(integer_at(results, "cycles"), tilesim_now(chip));
    ck_assert_uint_eq(json_array_size(report_get(results, "stages")), 4);
}
END_TEST

START_TEST(takes_as_long_as_an_experiment) {
    g_autoptr(json_t) report = report_of("{machine: coolidge, kernel: matmul, problem: {n: 96}}");
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("coolidge");
    fesetround(FE_UPWARD);
    assert_succeeds(chip, tilesim_launch(chip, "{kernel: matmul, problem: {n: 96}}", NULL, NULL));
    // Where it pauses changes nothing.
    for (int64_t cycle = 100; cycle < 2000; cycle += 333)
        assert_succeeds(chip, tilesim_run_until(chip, cycle) && tilesim_now(chip) == cycle);
    assert_succeeds(chip, tilesim_finish(chip));
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    g_autoptr(json_t) results = results_of(chip);
    const json_t *own = entry_named(results, "stages", "matmul");
    const json_t *stage = entry_named(report, "stages", "matmul");
    ck_assert_int_eq(tilesim_now(chip), integer_at(report, "cycles"));
    ck_assert(json_equal(report_get(own, "critical"), report_get(stage, "critical")));
    ck_assert_double_eq(report_number(own, "max_error"), report_number(stage, "max_error"));
}
END_TEST

START_TEST(only_what_must_wait_does) {
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("{base: coolidge, barrier_cycles: 70}");
    tilesim_buffer *m[4];
    for (int i = 0; i < 4; i++)
        m[i] = matrix(chip, 16, NULL, TILESIM_IN_DDR);
    assert_succeeds(chip, tilesim_run_until(chip, 1000));
    multiply(chip, "name: first, mapping: {clusters: 1}", m[0], m[0], m[1]);
    multiply(chip, "name: beside, mapping: {clusters: 1}, first_cluster: 1", m[0], m[0], m[2]);
    multiply(chip, "name: reader, mapping: {clusters: 1}, first_cluster: 2", m[1], m[1], m[3]);
    multiply(chip, "name: writer, mapping: {clusters: 1}, first_cluster: 3", m[2], m[2], m[1]);
    g_autoptr(json_t) results = results_of(chip);
    ck_assert_int_eq(stage_figure(results, "writer", "start_cycle"),
                     stage_figure(results, "reader", "end_cycle") + 70);
    ck_assert_int_eq(stage_figure(results, "first", "start_cycle"), 1000);
    ck_assert_int_eq(stage_figure(results, "beside", "start_cycle"), 1000);
    ck_assert_int_eq(stage_figure(results, "reader", "start_cycle"),
                     stage_figure(results, "first", "end_cycle") + 70);
}
END_TEST

START_TEST(runs_opencl_in_place) {
    const char *source = scratch_file(
        "twice.cl", "__kernel void twice(__global int *x) { x[get_global_id(0)] *= 2; }");
    g_autofree char *stage = g_strdup_printf("{kernel: %s, problem: {global: 4}}", source);
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("coolidge");
    int32_t values[] = {1, 2, 3, 4};
    tilesim_buffer *x =
        tilesim_allocate(chip, &(tilesim_array){"x", "int32", 1, {4}, values}, TILESIM_IN_DDR);
    assert_succeeds(chip, tilesim_launch(chip, stage, BIND({"x", x}), BIND({"x", x})));
    assert_succeeds(chip, tilesim_launch(chip, stage, BIND({"x", x}), NULL));
    assert_succeeds(chip, tilesim_finish(chip) && tilesim_read(x, values));
    ck_assert(values[0] == 4 && values[1] == 8 && values[2] == 12 && values[3] == 16);
}
END_TEST

static const char *const refused_launches[][2] = {
    {"{kernel: matmul, problem: {type: int16, n: 2}}",
     "16 bytes of float32, but the kernel takes 8"},
    {"{kernel: matmul, frames: 2}", "<launch>:1:18: unknown key 'frames'"},
    {"{kernel: matmul, first_cluster: 5}", "there are only 0 to 4"},
    {"{kernel: matmul, inputs: {a: a.npy}}", "given twice"},
    {"{kernel: matmul, inputs: {b: {from: x}}}", "takes no `from`"},
    {"{kernel: matmul, inputs: {b: {memory: scratchpad}}}", "takes no `memory`"},
    {"{kernel: matmul, outputs: {c: c.npy}}", "takes no file to write"},
    {"{kernel: matmul, problem: {n: 3}}", "output c has shape [2, 3]"},
    {"kernel: fft", "unknown key 'a'"},
    {"{}", "no kernel"},
};

START_TEST(goes_on_after_a_refusal) {
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("coolidge");
    tilesim_buffer *a = matrix(chip, 2, NULL, TILESIM_IN_DDR), *c = matrix(chip, 2, NULL, 0);
    ck_assert(!tilesim_launch(chip, refused_launches[_i][0], BIND({"a", a}), BIND({"c", c})));
    assert_status(chip, STATUS_BAD_INPUT, refused_launches[_i][1]);
    multiply(chip, "", a, a, c);
    assert_succeeds(chip, tilesim_finish(chip));
}
END_TEST

START_TEST(guards_its_buffers) {
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("coolidge");
    g_autoptr(tilesim_runtime) other = tilesim_runtime_new("coolidge");
    tilesim_buffer *a = matrix(chip, 2, NULL, TILESIM_IN_DDR), *c = matrix(chip, 2, NULL, 0);
    ck_assert(!tilesim_launch(other, "kernel: matmul", BIND({"a", a}), NULL));
    assert_status(other, STATUS_BAD_INPUT, "not one of this runtime's");
    ck_assert(!tilesim_launch(chip, "kernel: matmul", BIND({"a", a}, {"b", a}), BIND({"c", a})));
    assert_status(chip, STATUS_BAD_INPUT, "has the same buffer");
    ck_assert(!tilesim_allocate(chip, &(tilesim_array){"big", "int8", 1, {5 << 20}, NULL}, 1));
    assert_status(chip, STATUS_BAD_INPUT, "'big' needs 5242880 bytes");
    multiply(chip, "", a, a, c);
    ck_assert(!tilesim_read(c, (float[4]){0}) && !tilesim_release(a));
    assert_status(chip, STATUS_BAD_INPUT, "in use by a launch");
    ck_assert_ptr_null(tilesim_runtime_json(chip));
}
END_TEST

START_TEST(refuses_a_bad_machine_for_good) {
    g_autoptr(tilesim_runtime) growing = tilesim_runtime_new("stream");
    assert_status(growing, STATUS_BAD_INPUT, "a machine of a fixed size");
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("coolige");
    ck_assert(!tilesim_launch(chip, "kernel: fft", NULL, NULL) && !tilesim_finish(chip));
    assert_status(chip, STATUS_BAD_INPUT, "did you mean 'coolidge'");
}
END_TEST

START_TEST(tells_a_wrong_result_from_a_fault) {
    g_autoptr(tilesim_runtime) chip = tilesim_runtime_new("coolidge");
    const char *wrong = "{kernel: tests/api/wayward.c, problem: {act: miscount}}";
    ck_assert(tilesim_launch(chip, wrong, NULL, NULL) && !tilesim_finish(chip));
    assert_status(chip, STATUS_CHECK_FAILED, "y[0] is 3, and should be 2");
    const char *stuck = "{kernel: tests/api/wayward.c, problem: {act: deadlock}}";
    ck_assert(tilesim_launch(chip, stuck, NULL, NULL) && !tilesim_finish(chip));
    ck_assert(!tilesim_launch(chip, "kernel: fft", NULL, NULL));
    assert_status(chip, STATUS_PROGRAM_FAULT, "deadlock");
    assert_contains(tilesim_runtime_json(chip), "\"waits_for\": \"left\"");
}
END_TEST

// Only the tests' main thread has a guard. Any other is as a caller of the library.
static void *run_exiting_kernel(void *error) {
    g_autoptr(Node) experiment =
        experiment_of("{machine: coolidge, kernel: tests/api/wayward.c, problem: {act: exit}}");
    return report_of_experiment(experiment, (RunOptions){0}, error);
}

START_TEST(an_exit_is_a_fault_even_with_no_guard) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(g_thread_join(g_thread_new("unguarded", run_exiting_kernel, &error)));
    ck_assert_int_eq(error->code, STATUS_PROGRAM_FAULT);
    assert_contains(error->message, "it called exit");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("runtimes", takes_as_long_as_an_experiment, only_what_must_wait_does,
                         runs_opencl_in_place, guards_its_buffers, refuses_a_bad_machine_for_good,
                         tells_a_wrong_result_from_a_fault, an_exit_is_a_fault_even_with_no_guard);
    suite_add_loop(suite, buffers_outlive_launches, 3);
    return suite_add_loop(suite, goes_on_after_a_refusal, G_N_ELEMENTS(refused_launches));
}
