// Linked C and C++, with OpenMP and Pthreads. The programs of native/ check their own values.
#include "tests/opencl/launches.h"

// The start of an experiment on two clusters, whose `problem` is left open.
#define NATIVE(file)                                                                               \
    "{machine: coolidge, kernel: tests/opencl/native/task.cl, problem: {global: 2, link: " file    \
    ", link_options: -fopenmp -pthread -std=c++17, args: {which: %d}"
#define OWN(file) NATIVE("tests/opencl/native/" file)
#define EXPECTING "}, outputs: {out: {expect: %s}}}"

// Each cluster counts its own runs, from launch to launch.
START_TEST(openmp_gives_the_values_that_its_standard_says) {
    g_autoptr(json_t) report =
        sound_report_of(NULL, OWN("openmp.c") ", launches: 2" EXPECTING, 0, file_of_values("2,2"));
    assert_verified(report);
    ck_assert_uint_eq(json_array_size(report_get(report, "pes")), 32);
    assert_refused(NULL, STATUS_PROGRAM_FAULT, "an assertion fails: count_leaves(3 + which) == 8",
                   OWN("openmp.c") EXPECTING, 1, file_of_values("1,1"));
    assert_refused(NULL, STATUS_PROGRAM_FAULT,
                   "  thread 0 waits at openmp.c:170 for its team to end a parallel region\n"
                   "  threads 1 to 15 wait at openmp.c:172 at an OpenMP barrier of 16 threads",
                   OWN("openmp.c") EXPECTING, 2, file_of_values("1,1"));
    assert_refused(NULL, STATUS_BAD_INPUT, "needs mode: native",
                   OWN("openmp.c") "}, mapping: {mode: spmd}}", 0);
}
END_TEST

START_TEST(pthreads_may_outnumber_the_pes) {
    g_autoptr(json_t) report =
        sound_report_of(NULL, OWN("pthreads.c") EXPECTING, 0, file_of_values("8,8"));
    assert_verified(report);
    ck_assert_str_eq(printed_by(report), "done\ndone\n");
    g_autoptr(json_t) crowded = sound_report_of(
        NULL,
        "{machine: {base: coolidge, pes_per_cluster: 3}, kernel: tests/opencl/native/task.cl, "
        "problem: {global: 1, link: tests/opencl/native/pthreads.c, link_options: -fopenmp "
        "-pthread "
        "-std=c++17, args: {which: 0}" EXPECTING,
        file_of_values("8"));
    assert_verified(crowded);
}
END_TEST

static const char deadlock[] =
    "deadlock:\n"
    "  thread 0 waits at pthreads.c:36 to join thread 1\n"
    "  thread 1 waits at pthreads.c:149 for a mutex in 'first', held by thread 2\n"
    "  thread 2 waits at pthreads.c:149 for a mutex in 'second', held by thread 1\n"
    "  threads 3 to 5 wait at pthreads.c:146 for a semaphore in 'room'";

static const char *const faults[] = {
    deadlock,
    "pthreads.c:155: work-item 0 of group 0, thread 5: out of bounds: it writes element 4 of",
    "pthreads.c:104: work-item 0 of group 0: stack overflow: its calls are 1000 deep",
    "pthreads.c:168: work-item 0 of group 0: it calls through a pointer that points to no function",
    "it reads element 3 of 'heap block', which has 3",
    "pthreads.c:172: work-item 0 of group 0: it calls pthread_exit",
    "pthreads.c:174: work-item 0 of group 0: it frees a pointer that malloc or new did not return",
    "pthreads.c:27: work-item 0 of group 0: stack overflow",
    "pthreads.c:179: work-item 0 of group 0: it reads a block of the heap that has been freed",
    "pthreads.c:180: work-item 0 of group 0: it frees a block that is already free",
};

START_TEST(a_fault_names_its_line_and_thread) {
    assert_refused(NULL, STATUS_PROGRAM_FAULT, faults[_i], OWN("pthreads.c") EXPECTING, _i + 1,
                   file_of_values("0,0"));
}
END_TEST

START_TEST(c_may_recurse_in_every_mode) {
    for (int i = 0; i < 2; i++) {
        g_autoptr(json_t) report = sound_report_of(
            NULL,
            LAUNCH("native/recursion", "pairs") "global: 8, link: tests/opencl/native/pthreads.c}, "
                                                "mapping: {local: 4, mode: %s" EXPECTING,
            i ? "linearized" : "spmd", file_of_values("2,2,2,2,13,9,6,5"));
        assert_verified(report);
    }
}
END_TEST

START_TEST(cplusplus_runs_until_it_throws) {
    const char *values = file_of_values("32,32");
    g_autoptr(json_t) report = sound_report_of(NULL, OWN("classes.cpp") EXPECTING, 0, values);
    assert_verified(report);
    assert_refused(NULL, STATUS_PROGRAM_FAULT,
                   "classes.cpp:111: work-item 0 of group 0: it throws std::out_of_range",
                   OWN("classes.cpp") EXPECTING, 1, values);
    assert_refused(NULL, STATUS_PROGRAM_FAULT,
                   "classes.cpp:113: work-item 0 of group 0: it throws an exception",
                   OWN("classes.cpp") EXPECTING, 2, values);
}
END_TEST

START_TEST(containers_keep_their_order) {
    g_autoptr(json_t) report =
        report_of(OWN("containers.cpp") EXPECTING, 0, file_of_values("2541,2541"));
    assert_verified(report);
}
END_TEST

enum { REGION, BARRIER, CRITICAL, REDUCTION, UNEVEN_STATIC, UNEVEN_DYNAMIC, MUTEX, THREAD };

static int cycles_of(int construct, const char *machine_keys) {
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, %s}, kernel: tests/opencl/native/task.cl, problem: {global: "
        "1, "
        "link: tests/opencl/native/costs.c, link_options: -fopenmp, args: {which: %d}}, outputs: "
        "{out: {shape: [1]}}}",
        machine_keys, construct);
    return (int)g_ascii_strtoll(printed_by(report), NULL, 10);
}

static int growth_of(int construct, const char *machine_keys) {
    return cycles_of(construct, machine_keys) - cycles_of(construct, "");
}

START_TEST(synchronisation_takes_the_machines_time) {
    const char *slow_signals = "barrier_cycles: 1040";
    // A region has a signal at each end, and its reduction a tree of 4 levels and a last barrier.
    ck_assert_int_eq(growth_of(BARRIER, slow_signals), 1000);
    ck_assert_int_eq(growth_of(REGION, slow_signals), 2000);
    ck_assert_int_eq(growth_of(REDUCTION, slow_signals), 7000);
    ck_assert_int_eq(growth_of(THREAD, slow_signals), 2000);
    // Each of 16 threads hands the section on. An open mutex needs no signal, but three loads.
    ck_assert_int_eq(growth_of(CRITICAL, slow_signals), 16000);
    ck_assert_int_eq(growth_of(MUTEX, slow_signals), 0);
    ck_assert_int_ge(growth_of(MUTEX, "scratchpad: {latency_cycles: 53}"), 3 * 30);
    ck_assert_int_lt(cycles_of(UNEVEN_DYNAMIC, ""), cycles_of(UNEVEN_STATIC, "") / 6);
}
END_TEST

static const struct {
    const char *file, *text, *message;
} unsupported[] = {
    {"a.c", "int task(int n) {\n#pragma omp task\nn++; return n; }",
     "a.c:2: OpenMP's tasks are not supported"},
    {"a.c", "#include <pthread.h>\nint task(int n) { return pthread_cancel(n); }",
     "a.c:2: this part of Pthreads is not supported ('pthread_cancel')"},
    {"a.c",
     "int sum(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); return "
     "__builtin_va_arg(l, int); }\nint task(int n) { return sum(n, 1); }",
     "a.c:1: 'sum' takes a variable number of arguments"},
    {"a.c", "int task(int n) { return *(int *)__builtin_frame_address(0); }",
     "the built-in 'llvm.frameaddress"},
    {"a.cpp", "#include <locale>\nextern \"C\" int task(int n) { std::locale l; return n; }",
     "a.cpp:2: this part of C++'s library is not supported ('std::locale::locale()')"},
    {"a.cpp", "int task(int n) { return n; }", "must make it extern \"C\""},
};

START_TEST(what_is_not_supported_is_refused_by_name) {
    assert_refused(NULL, STATUS_BAD_INPUT, unsupported[_i].message, NATIVE("%s") "}}",
                   scratch_file(unsupported[_i].file, unsupported[_i].text), 0);
}
END_TEST

START_TEST(openmp_needs_its_option) {
    assert_refused(NULL, STATUS_BAD_INPUT, "needs -fopenmp",
                   LAUNCH("native/task", "start") "link: tests/opencl/native/openmp.c}}");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("native mode", openmp_gives_the_values_that_its_standard_says,
                         pthreads_may_outnumber_the_pes, cplusplus_runs_until_it_throws,
                         c_may_recurse_in_every_mode, containers_keep_their_order,
                         synchronisation_takes_the_machines_time, openmp_needs_its_option);
    suite_add_loop(suite, a_fault_names_its_line_and_thread, TS_COUNT(faults));
    return suite_add_loop(suite, what_is_not_supported_is_refused_by_name, TS_COUNT(unsupported));
}
