// What a script needs of the command: pipes, faults as JSON, and files that can be moved.
#include "tests/support/support.h"

#define WAYWARD "echo '{machine: coolidge, kernel: tests/api/wayward.c}' | tilesim"

START_TEST(reads_standard_input) {
    scratch_file("a.csv", "1,2\n3,4\n");
    g_autoptr(json_t) report =
        json_of(shell("cd %s && echo '{machine: coolidge, kernel: transpose, inputs: {x: a.csv}}' |"
                      " tilesim run - --json",
                      scratch_path("")),
                STATUS_DONE);
    ck_assert_int_eq(integer_at(report, "experiment.problem.n"), 2);
    g_autoptr(Outcome) version = shell("tilesim --version | cut -d' ' -f2 | tr -d '\\n'");
    ck_assert_str_eq(text_at(report, "version"), version->out);
}
END_TEST

static const char *const refusals[][2] = {
    {"echo 'machine: x' | tilesim run - --json", "<stdin>:1:10: unknown machine"},
    {"tilesim run - </dev/null", "<stdin>:1:1: an experiment is keys with values"},
    {"tilesim run - </dev/zero", "<stdin>: larger than the limit"},
    {"tilesim compare - - <e.yaml", "only one file can be standard input"},
    {"tilesim tune - -o e.yaml <e.yaml", "an output would replace this file"},
    // The first of two flags for one key no longer holds, so it cannot be the cause.
    {"tilesim run e.yaml --set problem.n=8 --set problem.n=1e10", "--set problem.n=1e10: "},
    {"tilesim run e.yaml --set inputs.a.offset=1 --set inputs.a.offset=2",
     "--set inputs.a.offset=2: input a names no file"},
    {"tilesim run e.yaml --set maping.r=1 --set maping.r=2", "--set maping.r=2: unknown key"},
    {"tilesim run e.yaml --set problem.n=1e5 --set problem.batch=1e5",
     "--set problem.n=1e5 --set problem.batch=1e5: "},
};

START_TEST(names_the_right_place) {
    scratch_file("e.yaml", "{machine: coolidge, kernel: dot}");
    g_autoptr(Outcome) outcome = shell("cd %s && %s", scratch_path(""), refusals[_i][0]);
    ck_assert_int_eq(outcome->status, STATUS_BAD_INPUT);
    assert_contains(outcome->err, refusals[_i][1]);
    ck_assert_str_eq(outcome->out, "");
}
END_TEST

START_TEST(a_deadlock_gives_its_waiters) {
    const char *commands[] = {"run", "explain"};
    g_autoptr(json_t) fault =
        json_of(shell(WAYWARD " %s - --json --set problem.act=deadlock", commands[_i]),
                STATUS_PROGRAM_FAULT);
    assert_contains(text_at(fault, "error"), "deadlock at cycle");
    ck_assert_uint_eq(json_array_size(report_get(fault, "waiters")), 2);
    const json_t *left = entry_named(fault, "waiters", "left");
    ck_assert_str_eq(text_at(left, "waits_for"), "right");
    ck_assert_str_eq(text_at(left, "obstacle"), "west");
    ck_assert_str_eq(text_at(left, "counter"), "receive");
}
END_TEST

static const struct {
    const char *line;
    Status status;
    const char *cause;
} faults[] = {
    {"tilesim run configs/dot.yaml --max-cycles 9", STATUS_PROGRAM_FAULT, "after 9 cycles"},
    {"tilesim tune configs/dot.yaml -o /nowhere/b.yaml", STATUS_HOST_FAULT, "cannot write"},
    {WAYWARD " run - --set problem.act=crash", STATUS_PROGRAM_FAULT, "a bad pointer"},
    {WAYWARD " run - --set problem.act=errx", STATUS_PROGRAM_FAULT, "tried to end the program"},
};

START_TEST(any_fault_gives_json) {
    g_autoptr(json_t) fault = json_of(shell("%s --json", faults[_i].line), faults[_i].status);
    ck_assert_int_eq(integer_at(fault, "exit_code"), faults[_i].status);
    assert_contains(text_at(fault, "error"), faults[_i].cause);
}
END_TEST

START_TEST(threads_are_waiters_too) {
    g_autoptr(json_t) fault = json_of(
        shell("echo '{machine: coolidge, kernel: tests/opencl/native/task.cl, problem: {global: 1,"
              " link: tests/opencl/native/pthreads.c, link_options: -fopenmp -pthread -std=c++17,"
              " args: {which: 1}}, outputs: {out: {shape: [4]}}}' | tilesim run - --json"),
        STATUS_PROGRAM_FAULT);
    const json_t *waiter = entry_named(fault, "waiters", "thread 1");
    ck_assert_str_eq(text_at(waiter, "waits_for"), "thread 2");
    assert_contains(text_at(waiter, "obstacle"), "a mutex in 'first'");
}
END_TEST

START_TEST(a_tuned_file_moves_with_its_folder) {
    g_autoptr(Outcome) outcome = shell(
        "cd %s && mkdir -p old/out 'old/my headers' && cd old && echo 1,2,3,4 >x.csv &&"
        " echo 3,6,9,12 >y.csv && echo 'int times(int);' >'my headers/h.h' &&"
        " echo 'int times(int x) { return 3 * x; }' >times.c &&"
        " printf '#include \"h.h\"\\n__kernel void k(__global int *x, __global int *y) {"
        " y[get_global_id(0)] = times(x[get_global_id(0)]); }' >k.cl &&"
        " echo \"{machine: coolidge, kernel: k.cl, problem: {global: 4, link: times.c, options:"
        " -I'my headers'}, inputs: {x: x.csv}, outputs: {y: {file: out/y.npy, expect: y.csv}}}\" |"
        " tilesim tune - --budget 2 -o out/best.yaml >&2 && cd .. && mv old new &&"
        " tilesim run new/out/best.yaml && ls new/out",
        scratch_path(""));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    assert_contains(outcome->out, "verified");
    assert_contains(outcome->out, "y.npy");
}
END_TEST

START_TEST(a_tuned_file_runs_through_a_linked_folder) {
    g_autoptr(Outcome) outcome = shell(
        "cd %s && mkdir -p far/away && ln -s far/away link && echo 1,2,3,4 >x.csv &&"
        " echo '{machine: coolidge, kernel: fft, inputs: {x: x.csv}}' |"
        " tilesim tune - --budget 2 -o link/best.yaml && touch link/again.yaml &&"
        " tilesim tune link/best.yaml --budget 2 -o link/again.yaml && tilesim run link/again.yaml",
        scratch_path(""));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
}
END_TEST

START_TEST(long_names_keep_the_stage_table_in_line) {
    g_autoptr(Outcome) outcome =
        shell("echo \"{machine: coolidge, stages: [{name: a_rather_long_näme, kernel: fft},"
              " {name: own, kernel: $PWD/tests/api/wayward.c}]}\" | tilesim run -");
    assert_contains(outcome->out, "\nStage              Kernel     Clusters ");
    assert_contains(outcome->out, "\na_rather_long_näme fft        0-4 ");
    assert_contains(outcome->out, "\nown                wayward.c  0-4 ");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("scripting", reads_standard_input, threads_are_waiters_too,
              a_tuned_file_moves_with_its_folder, a_tuned_file_runs_through_a_linked_folder,
              long_names_keep_the_stage_table_in_line);
    suite_add_loop(suite, names_the_right_place, G_N_ELEMENTS(refusals));
    suite_add_loop(suite, a_deadlock_gives_its_waiters, 2);
    return suite_add_loop(suite, any_fault_gives_json, G_N_ELEMENTS(faults));
}
