// The runtime, driven as a host program would drive it.
#include "models/machine/read.h"
#include "models/plan/arguments.h"
#include "models/plan/build.h"
#include "models/plan/placement.h"
#include "models/runtime/runtime.h"
#include "tests/support/support.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORDS = 1000 };

typedef struct {
    ts_buffer *x, *y, *room;
} Doubler;

static void double_words(ts_task *task, const void *arguments) {
    const Doubler *doubler = arguments;
    ts_view room = ts_range(doubler->room, 0, WORDS);
    ts_copy(task, room, ts_range(doubler->x, 0, WORDS));
    TS_APPLY(task, WORDS, TS_ADD, ts_in(room), ts_in(room), ts_in(room));
    ts_copy(task, ts_range(doubler->y, 0, WORDS), room);
}

static void plan_doubler(ts_plan *plan) {
    Doubler *doubler = ts_host_memory(plan, 1, sizeof *doubler);
    ts_task *task = ts_task_new(plan, (ts_task_def){double_words, .arguments = doubler}, "doubler");
    *doubler = (Doubler){ts_tensor_buffer(plan, "x"), ts_tensor_buffer(plan, "y"),
                         ts_local_new(plan, task, "room", WORDS)};
}

static const ts_kernel doubler_kernel = {
    "doubler", .inputs = (const ts_tensor[]){{"x", .shape = "1000"}, {0}},
    .outputs = (const ts_tensor[]){{"y", .shape = "1000"}, {0}}, .blocked = plan_doubler};

static bool launch_and_wait(Runtime *runtime, Machine *machine, ts_buffer *x, ts_buffer *y) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ts_plan) plan = plan_new(&doubler_kernel, (Mark){0}, machine, NULL, NULL, 0, &error);
    if (!plan || !plan_build(plan, &error) || !plan_place(plan, &error))
        return false;
    runtime_bind(arguments_find(plan, "x")->buffer, x);
    runtime_bind(arguments_find(plan, "y")->buffer, y);
    return runtime_launch(runtime, plan, runtime_next_cycle(runtime), &error) &&
           runtime_run_until(runtime, CYCLE_NEVER, &error) == ENGINE_FINISHED;
}

// A host program: it doubles its numbers once for each launch, between two buffers on the chip.
typedef struct {
    int launches;
    float first; // its numbers count up from this
    float results[WORDS];
    Cycle cycles;
    HostTraffic traffic;
    bool has_run;
} Program;

static void *run_program(void *argument) {
    Program *program = argument;
    g_autoptr(Node) name = experiment_of("machine: {base: coolidge, ddr.device: flat}");
    g_autoptr(Machine) machine = machine_read(node_get(name, "machine"), NULL);
    g_autoptr(Runtime) runtime = runtime_new(machine, (EngineOptions){0});
    float numbers[WORDS];
    for (int i = 0; i < WORDS; i++)
        numbers[i] = program->first + (float)i;
    ts_buffer *buffers[] = {
        runtime_allocate(runtime, (BufferDef){"ping", .bytes = sizeof numbers}, NULL),
        runtime_allocate(runtime, (BufferDef){"pong", .bytes = sizeof numbers}, NULL)};
    runtime_write(runtime, buffers[0], 0, numbers, sizeof numbers);
    program->has_run = true;
    for (int i = 0; i < program->launches; i++)
        program->has_run &= launch_and_wait(runtime, machine, buffers[i % 2], buffers[1 - i % 2]);
    runtime_read(runtime, buffers[program->launches % 2], 0, program->results, sizeof numbers);
    program->cycles = runtime_next_cycle(runtime);
    program->traffic = runtime->host;
    return NULL;
}

static void assert_doubled(const Program *program) {
    ck_assert(program->has_run);
    for (int i = 0; i < WORDS; i++)
        ck_assert_float_eq(program->results[i],
                           ldexpf(program->first + (float)i, program->launches));
}

START_TEST(buffers_and_the_clock_outlive_a_launch) {
    Program once = {.launches = 1}, thrice = {.launches = 3};
    run_program(&once);
    run_program(&thrice);
    assert_doubled(&thrice);
    // DDR carries fractions of a cycle from one burst to the next.
    ck_assert_int_le(llabs(thrice.cycles - 3 * once.cycles), 3);
    ck_assert_int_eq(thrice.traffic.written.bytes, 4000);
    ck_assert_int_eq(thrice.traffic.read.bytes, 4000);
    // A latency of 1100 cycles, and 4000 bytes at 28.6 a cycle.
    ck_assert_int_eq(thrice.traffic.written.cycles, 1100 + 140);
}
END_TEST

START_TEST(two_runtimes_run_in_two_threads) {
    Program alone[] = {{.launches = 100, .first = 1}, {.launches = 90, .first = -5000}};
    Program together[] = {alone[0], alone[1]};
    GThread *threads[2];
    for (int i = 0; i < 2; i++)
        threads[i] = g_thread_new("host", run_program, &together[i]);
    for (int i = 0; i < 2; i++)
        g_thread_join(threads[i]);
    for (int i = 0; i < 2; i++) {
        run_program(&alone[i]);
        assert_doubled(&together[i]);
        ck_assert_int_eq(together[i].cycles, alone[i].cycles);
    }
}
END_TEST

static const char *const experiments[] = {
    "{machine: coolidge, kernel: matmul, problem: {n: 192}}",
    "{machine: raw, kernel: qr, problem: {m: 96, n: 48}}",
    "{machine: coolidge, kernel: configs/examples/os_cfar.c}",
    "{machine: coolidge, kernel: tests/opencl/features.cl, problem: {entry: gather, global: 16384,"
    " args: {stride: 1, x: {shape: 16384}, y: {shape: 16384}}}}",
    "{machine: coolidge, frames: 3, stages: [{kernel: fft, problem: {n: 512, batch: 64}},"
    " {kernel: magnitude, inputs: {x: {from: fft}}}]}",
};

static void *report_in_thread(void *experiment) {
    return report_of_experiment(experiment, (RunOptions){0}, NULL);
}

// Each is run beside itself, so that both threads are in the same code.
START_TEST(two_experiments_run_in_two_threads) {
    g_autoptr(Node) first = experiment_of("%s", experiments[_i]);
    g_autoptr(Node) second = experiment_of("%s", experiments[_i]);
    GThread *thread = g_thread_new("other", report_in_thread, first);
    g_autoptr(json_t) here = report_in_thread(second);
    g_autoptr(json_t) there = g_thread_join(thread);
    g_autoptr(json_t) alone = report_of("%s", experiments[_i]);
    ck_assert(json_equal(here, alone));
    ck_assert(json_equal(there, alone));
}
END_TEST

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static ino_t standard_output(void) {
    struct stat status;
    ck_assert_int_eq(fstat(STDOUT_FILENO, &status), 0);
    return status.st_ino;
}

static void assert_process_is_untouched(ino_t output) {
    ck_assert_uint_eq(standard_output(), output);
    for (int i = 0; i < TS_COUNT(crash_signals); i++)
        ck_assert(signal(crash_signals[i], SIG_DFL) == SIG_DFL);
}

START_TEST(a_run_leaves_signals_and_standard_output_alone) {
    for (int i = 0; i < TS_COUNT(crash_signals); i++)
        signal(crash_signals[i], SIG_DFL);
    ck_assert_ptr_nonnull(freopen(scratch_path("out.txt"), "w", stdout));
    ino_t output = standard_output();
    g_autoptr(Node) experiment = experiment_of("%s", experiments[_i]);
    g_autoptr(Run) run = run_new(experiment, (RunOptions){0}, NULL);
    ck_assert_int_eq(run_until(run, 100, NULL), ENGINE_PAUSED);
    assert_process_is_untouched(output);
    ck_assert_int_eq(run_until(run, CYCLE_NEVER, NULL), ENGINE_FINISHED);
    assert_process_is_untouched(output);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("runtime", buffers_and_the_clock_outlive_a_launch, two_runtimes_run_in_two_threads);
    suite_add_loop(suite, two_experiments_run_in_two_threads, TS_COUNT(experiments));
    return suite_add_loop(suite, a_run_leaves_signals_and_standard_output_alone,
                          TS_COUNT(experiments));
}
