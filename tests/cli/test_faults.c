// The host's faults, and input past the limits.
#include "sim/host_memory.h"
#include "tests/support/support.h"

#include <unistd.h>

// Each runs in a folder that holds run.yaml and an earlier c.npy, and ends by printing the status.
static const char *const accidents[][2] = {
    {"timeout -s INT 0.3 $run --set problem.n=2048; echo $?", "124"},
    {"timeout -s KILL 0.3 $run --set problem.n=2048 --trace t.json; echo $?", "137"},
    {"(ulimit -f 8; $run); echo $?", "4"},
    {"(ulimit -f 8; $run --trace t.json); echo $?", "4"},
    {"$run --set outputs.c=run.yaml; echo $?", "2"},
    {"$run --trace run.yaml; echo $?", "2"},
    {"$run --trace c.npy; echo $?", "2"},
    {"tilesim sweep run.yaml --set 'sweep.seed=[1]' -o run.yaml; echo $?", "2"},
    {"tilesim tune run.yaml -o /nowhere/best.yaml; echo $?", "4"},
};

#define EXPERIMENT "{machine: stream, kernel: matmul, problem: {n: 64}, outputs: {c: c.npy}}"

START_TEST(leaves_the_folder_as_it_was) {
    scratch_file("run.yaml", EXPERIMENT);
    scratch_file("c.npy", "earlier");
    g_autoptr(Outcome) outcome =
        shell("cd %s; run='tilesim run run.yaml'; { %s; } | tail -1; ls -A; cat c.npy run.yaml",
              scratch_path(""), accidents[_i][0]);
    g_autofree char *expected =
        g_strconcat(accidents[_i][1], "\nc.npy\nrun.yaml\nearlier" EXPERIMENT, NULL);
    ck_assert_str_eq(outcome->out, expected);
}
END_TEST

START_TEST(a_closed_pipe_leaves_the_output_whole) {
    g_autoptr(Outcome) outcome =
        shell("tilesim run %s --json | true", scratch_file("run.yaml", EXPERIMENT));
    ck_assert_str_eq(outcome->err, "");
    g_autoptr(Tensor) c = read_tensor(scratch_path("c.npy"));
    ck_assert_int_eq(shape_words(&c->shape), 64 * 64);
}
END_TEST

// Each ends by printing the start of what was written through the link.
static const char *const links[] = {
    "mkdir far && ln -s far/new.csv link && $sweep && head -c 4 far/new.csv",
    "ln -s /proc/self/fd/3 link && exec 3>gone 4<gone && rm gone && $sweep && head -c 4 <&4",
    "ln -s link link && ! $sweep && printf seed",
};

START_TEST(an_output_never_replaces_a_link) {
    scratch_file("run.yaml", "{machine: coolidge, kernel: fft, sweep: {seed: [1]}}");
    g_autoptr(Outcome) outcome =
        shell("cd %s; sweep='tilesim sweep run.yaml -o link'; %s && test -L link", scratch_path(""),
              links[_i]);
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    ck_assert_str_eq(outcome->out, "seed");
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *cause;
} excesses[] = {
    {"run /dev/zero", 2, "larger than the limit"},
    {"run $file --set problem.n=50000", 2, "past the limit of 2147483648 words"},
    {"run $file --set problem.n=1e12", 2, "past the limit of 2147483648 words"},
    {"run $file --set kernel=transpose --set 'problem={n: 4294967296, batch: 4294967296}'", 2,
     "past the limit"},
    {"run $file --set mapping.r=200", 2, "there is room for 30000"},
    {"run $file --set machine=coolidge --set machine.clusters=65536", 2, "limit of 65536 PEs"},
    {"run $file --set machine.noc.columns=65536 --set machine.noc.rows=65536", 2, "limit of 65536"},
    {"sweep $file -o /dev/null --set 'sweep.seed={from: 1, to: 1e9, step: 1}'", 2, "1000000"},
#ifndef __SANITIZE_ADDRESS__
    {"run $file --set problem.n=20000", 4, "too little memory"},
#endif
};

START_TEST(refuses_under_a_cap) {
    // AddressSanitizer reserves terabytes, and is slow to start.
#ifdef __SANITIZE_ADDRESS__
    static const char caps[] = "ulimit -t 10";
#else
    static const char caps[] = "ulimit -t 1; ulimit -v 1000000";
#endif
    g_autoptr(Outcome) outcome = shell(
        "%s; file=%s; tilesim %s", caps,
        scratch_file("run.yaml", "{machine: stream, kernel: matmul}"), excesses[_i].arguments);
    assert_contains(outcome->err, excesses[_i].cause);
    ck_assert_int_eq(outcome->status, excesses[_i].status);
}
END_TEST

START_TEST(memory_that_the_host_lacks_is_refused_untouched) {
    ck_assert_ptr_null(
        host_memory_take((size_t)sysconf(_SC_PHYS_PAGES) + 1, (size_t)sysconf(_SC_PAGESIZE)));
    ck_assert_ptr_null(host_memory_take(SIZE_MAX / 2 + 2, 2));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("faults", a_closed_pipe_leaves_the_output_whole,
                         memory_that_the_host_lacks_is_refused_untouched);
    suite_add_loop(suite, leaves_the_folder_as_it_was, G_N_ELEMENTS(accidents));
    suite_add_loop(suite, an_output_never_replaces_a_link, G_N_ELEMENTS(links));
    return suite_add_loop(suite, refuses_under_a_cap, G_N_ELEMENTS(excesses));
}
