// What is wrong with an experiment gives exit 2, and what is wrong with a running kernel exit 3.
#include "study/experiment/file.h"
#include "tests/opencl/launches.h"

#define FAULTY                                                                                     \
    LAUNCH("faults", "faulty")                                                                     \
    "global: 8, args: {fault: %d, shared: {local: 16}, x: {shape: "                                \
    "[8]}}}"

static const char *const faults[] = {
    "faults.cl:8: work-item 7 of group 1: out of bounds: it writes element 8 of 'x', which has 8",
    "faults.cl:9: work-item 0 of group 0: out of bounds: it writes element -1 of 'shared'",
    "faults.cl:10: work-item 3 of group 0: out of bounds: it reads element 4 of 'own'",
    "faults.cl:11: work-item 3 of group 0: out of bounds: it reads element 4 of 'table'",
    "faults.cl:12: work-item 0 of group 0: out of bounds: it reads through a null pointer",
    "faults.cl:13: work-item 0 of group 0: out of bounds: it reads",
    "faults.cl:14: work-item 2 of group 0: divergent barrier",
    "faults.cl:16: work-item 0 of group 0: DMA hazard: it reads 'shared', the target",
    "faults.cl:19: work-item 0 of group 0: DMA hazard: it writes 'shared', the source",
    "faults.cl:20: work-item 1 of group 0: divergent copy",
    "faults.cl:21: work-item 0 of group 0: out of bounds: it writes 20 bytes from byte 0",
    "divergent",
    "faults.cl:23: work-item 0 of group 0: printf's format does not suit its arguments",
};

START_TEST(a_fault_names_its_line_and_item) {
    assert_refused(NULL, STATUS_PROGRAM_FAULT, faults[_i / 2],
                   FAULTY ", mapping: {local: 4, clusters: 1, mode: %s}}", _i / 2 + 1,
                   _i % 2 ? "linearized" : "spmd");
}
END_TEST

START_TEST(an_item_is_named_in_each_dimension) {
    assert_refused(NULL, STATUS_PROGRAM_FAULT, "work-item (7, 0) of group (1, 0)",
                   LAUNCH("faults", "faulty") "global: [8, 2], args: {fault: 1, shared: {local: "
                                              "4}, x: {shape: [8]}}}, mapping: {local: [4, 1]}}");
}
END_TEST

START_TEST(an_endless_kernel_stops_at_a_limit_that_can_be_changed) {
    const char *format = LAUNCH("faults", "faulty") "global: 1, args: {fault: 14, shared: {local: "
                                                    "16}, x: {shape: [8]}}}, %s}";
    assert_refused(NULL, STATUS_PROGRAM_FAULT,
                   "work-item 0 of group 0: the work-group has not "
                   "ended after 100000000 cycles",
                   format, "");
    assert_refused(NULL, STATUS_PROGRAM_FAULT, "not ended after 110000000 cycles", format,
                   "max_cycles: 110000000");
}
END_TEST

static const char *const mistakes[][2] = {
    {"problem.args.fault=", "argument 'fault' (int) is missing"},
    {"problem.args.x=", "argument 'x' (int*) is missing"},
    {"problem.args.fualt=1", "no argument 'fualt' (did you mean 'fault'"},
    {"problem.args.fault=1.5", "'fault' is of type int, which cannot hold 1.5"},
    {"problem.args.fault=one", "'fault' takes a number or a list of them, not 'one'"},
    {"problem.args.fault=[1, 2]", "takes 1 number, not 2"},
    {"problem.args.x=3", "'x' is a global buffer"},
    {"problem.args.x=[1, 3e9]", "cannot hold its value 1, 3000000000"},
    {"problem.args.x={fill: index}", "buffer 'x' needs a shape"},
    {"problem.args.x={shape: [8], fil: zeros}", "did you mean 'fill'"},
    {"problem.args.shared={local: big}", "'big'"},
    {"problem.args.shared=64", "'shared' is __local, and takes its size"},
    {"problem.args.shared={local: 5 MiB}", "too much local memory"},
    {"mapping.cache_bytes=4 MiB", "too much local memory"},
    {"mapping.cache_bytes=5 MiB", "more than the scratchpad's"},
    {"outputs.fault=a.npy", "'fault' (int) is no global buffer"},
    {"outputs.x={shape: [4]}", "'x' starts with 8 values, but as an output it has 4"},
    {"outputs.x={shape: [1e9]}", "past the device's limit"},
    {"inputs.x=configs/examples/vector_mul-c.csv", "in both problem.args and inputs"},
    {"mapping.in_scratchpad={x: 3}", "'x' is placed in cluster 3, but the launch uses 0 to 0"},
    {"problem.global=", "problem.global must give the number of work-items"},
    {"problem.global=[1, 1, 1, 1]", "more than 3 dimensions"},
    {"problem.global=[1e6, 1e6]", "past the limit"},
    {"mapping.local=[3]", "the global size 8 is no multiple of the local size 3"},
    {"mapping.local=[2, 2]", "has 2 dimensions, but problem.global has 1"},
    {"mapping={mode: native, local: 2}", "in native mode a work-group is 1 item"},
    {"problem.options=-fplugin=x", "'-fplugin=x' is not a build option"},
    {"problem.options=-DA='", "a quote that is not closed"},
    {"problem.entry=fault", "the kernels are: faulty"},
    {"problem.link=a.cpp", "a.cpp: cannot read"},
    {"machine=raw", "OpenCL needs scratchpads, DMA and DDR"},
};

START_TEST(a_mistake_is_named) {
    g_autoptr(Node) experiment = experiment_of(FAULTY "}", 0);
    g_autoptr(GError) error = NULL;
    ck_assert(experiment_set(experiment, mistakes[_i][0], NULL));
    ck_assert_msg(!report_of_experiment(experiment, (RunOptions){0}, &error), "%s",
                  mistakes[_i][0]);
    assert_contains(error->message, mistakes[_i][1]);
    ck_assert_int_eq(error->code, STATUS_BAD_INPUT);
}
END_TEST

START_TEST(a_group_must_suit_its_mode_and_its_kernel) {
    assert_refused(NULL, STATUS_BAD_INPUT, "17 items is too large for spmd mode",
                   LAUNCH("faults", "faulty") "global: 17}, mapping: {local: 17, mode: spmd}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "past the limit of 8192",
                   LAUNCH("faults", "faulty") "global: 9000}, mapping: {local: 9000}}");
    assert_refused(NULL, STATUS_BAD_INPUT, "reqd_work_group_size is [16, 1, 1]",
                   LAUNCH("kernels/scan", "scan") "global: 32}, mapping: {local: 8}}");
}
END_TEST

static const char *const sources[][2] = {
    {"kernel void k() {\n  int a = b;\n}", "bad.cl:2:11: error: use of undeclared identifier 'b'"},
    {"void f() {}", "the file has no __kernel function"},
    {"kernel void a() {} kernel void b() {}", "must choose among the kernels: a, b"},
    {"kernel void k(read_only image2d_t picture) {}", "'picture' is an image2d_t"},
    {"kernel void k(global int *x) { *x = sub_group_all(1); }", "'sub_group_all'"},
    {"int f(int);\nkernel void k(global int *x) { *x = f(1); }", "bad.cl:2: 'f' is not defined"},
    {"int f(int n) { return n ? n * f(n - 1) : 1; } kernel void k(global int *x) { *x = f(*x); }",
     "'f' is recursive"},
    {"\n#pragma omp parallel\n", "bad.cl:2: OpenMP is not supported"},
    {"#include <pthread.h>\n", "bad.cl:1: Pthreads is not supported"},
};

START_TEST(a_source_that_cannot_run_is_refused) {
    g_autoptr(Outcome) outcome =
        shell("tilesim run configs/examples/vector_mul.yaml --set kernel=%s",
              scratch_file("bad.cl", sources[_i][0]));
    assert_contains(outcome->err, sources[_i][1]);
    ck_assert_int_eq(outcome->status, STATUS_BAD_INPUT);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("bad input", an_item_is_named_in_each_dimension,
                         an_endless_kernel_stops_at_a_limit_that_can_be_changed,
                         a_group_must_suit_its_mode_and_its_kernel);
    suite_add_loop(suite, a_fault_names_its_line_and_item, 2 * TS_COUNT(faults));
    suite_add_loop(suite, a_mistake_is_named, TS_COUNT(mistakes));
    return suite_add_loop(suite, a_source_that_cannot_run_is_refused, TS_COUNT(sources));
}
