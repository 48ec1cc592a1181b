#include "study/experiment/file.h"
#include "study/experiment/stage/catalogue.h"
#include "tests/support/support.h"

#define MATMUL "machine: coolidge\nkernel: matmul\n"

static const char *const refusals[][2] = {
    {"kernel: dot", "test.yaml:1:1: the experiment has no machine"},
    {MATMUL "problme: {}", "3:1: unknown key 'problme' in an experiment (did you mean 'problem'?)"},
    {MATMUL "zzzz: 1", "3:1: unknown key 'zzzz' in an experiment (none is like it; the nearest is"},
    {MATMUL "mapping: {blok: 4}", "3:11: unknown key 'mapping.blok' (did you mean 'block'?)"},
    {MATMUL "problem: {n: 4, N: 5}", "3:17: key 'problem.N' is repeated"},
    {MATMUL "problem: {n: 4x}", "3:14: problem.n must be a whole number, not '4x'"},
    {MATMUL "problem: {n: 2.9}", "problem.n must be a whole number"},
    {MATMUL "problem: {n: 0}", "problem.n must be from 1"},
    {MATMUL "problem: {n: 1e12}", "past the limit"},
    {MATMUL "inputs: {a: nowhere.npy}", "3:13: "},
    {"kernel: dot\nmachine:\n  base: raw\n  noc.topology: torus",
     "test.yaml:4:17: machine.noc.edge_ports must"},
    {"{machine: configs/dot.yaml, kernel: dot}", "is an experiment, not a machine file"},
    {"{machine: coolige, kernel: dot}", "did you mean 'coolidge'?"},
    {"{machine: stream, kernel: dot, mapping: {style: blocked}}", "needs DMA"},
    {MATMUL "mapping: {style: stream, r: 9}", "3:29: r = 9 needs 81 compute and 18 memory tiles"},
    {"{machine: {base: stream, noc.buffer_flits: 65536}, kernel: matmul, mapping: {r: 9}}",
     "buffers for more than 524288 words"},
    {MATMUL "mapping: {clusters: 6}", "mapping.clusters is 6, but machine coolidge has 5"},
    {MATMUL "mapping: {style: stream, block: 512}", "needs 1048576 bytes, but the scratchpad"},
    {MATMUL "mapping: {placement: {worker_0_0: [5, 0]}}", "cluster 5, but there are only 0 to 4"},
    {MATMUL "mapping: {placement: {worker_0_0: [1, 2], worker_0_1: [1, 2]}}",
     "tasks worker_0_0 and worker_0_1 are both placed on cluster 1, PE 2"},
    {MATMUL "mapping: {placement: {worker_0_00: [1, 2]}}", "no task 'worker_0_00'"},
};

START_TEST(names_the_place_and_the_cause) {
    assert_refused(NULL, STATUS_BAD_INPUT, refusals[_i][1], "%s", refusals[_i][0]);
}
END_TEST

START_TEST(a_reports_experiment_runs_to_the_same_report) {
    const float values[6] = {1, 2, 3, 4, 5, 6};
    g_autoptr(json_t) first = report_of(
        "{machine: {base: %s, clock_mhz: 333.3}, kernel: matmul, problem: {n: 5}, inputs: {a: %s},"
        "mapping: {style: stream, chunk: 3, placement: {tile_0_0: [3, 0]}}}",
        _i ? "stream" : "coolidge", scratch_tensor("a.npy", (Shape){2, .sizes = {2, 3}}, values));
    g_autofree char *saved = json_dumps(report_get(first, "experiment"), REPORT_JSON_FLAGS);
    g_autoptr(json_t) second = report_of("%s", saved);
    ck_assert(json_equal(first, second));
    ck_assert_ptr_null(report_get(first, "experiment.mapping.chunk"));
    ck_assert_int_eq(integer_at(first, "experiment.problem.k"), 3);
    ck_assert_int_eq(integer_at(entry_named(first, "tasks", "tile_0_0"), "cluster"), 3);
}
END_TEST

START_TEST(files_must_agree) {
    const char *path = scratch_tensor("a.npy", (Shape){2, .sizes = {2, 3}}, (float[6]){0});
    assert_refused(NULL, STATUS_BAD_INPUT,
                   "input b has shape [2, 3], so k is 2, but input a makes it 3",
                   MATMUL "inputs: {a: %s, b: %s}", path, path);
}
END_TEST

START_TEST(an_input_takes_the_shape_that_it_is_given) {
    const char *in = scratch_tensor("x.npy", (Shape){1, .sizes = {6}}, (float[]){1, 2, 3, 4, 5, 6});
    const char *out = scratch_path("y.csv");
    static const char run[] =
        "tilesim run configs/transpose.yaml --set outputs.y=%s --set problem.complex=no"
        " --set 'inputs.x={file: %s, shape: %s}'";
    g_autoptr(Outcome) fits = shell(run, out, in, "[2, 3]");
    ck_assert_int_eq(fits->status, 0);
    g_autoptr(Outcome) written = shell("cat %s", out);
    ck_assert_str_eq(written->out, "1,4\n2,5\n3,6\n");
    g_autoptr(Outcome) misfits = shell(run, out, in, "[2, 4]");
    ck_assert_int_eq(misfits->status, STATUS_BAD_INPUT);
    assert_contains(misfits->err, "[2, 4]");
}
END_TEST

START_TEST(set_reaches_into_a_preset) {
    g_autoptr(Node) experiment = experiment_of(MATMUL "problem: {n: 8}");
    ck_assert(experiment_set(experiment, "machine.scratchpad.bytes=2 MiB", NULL));
    g_autoptr(json_t) report = report_of_experiment(experiment, (RunOptions){0}, NULL);
    ck_assert_int_eq(integer_at(report, "experiment.machine.scratchpad.bytes"), 2097152);
    ck_assert_int_eq(integer_at(report, "experiment.machine.scratchpad.banks"), 16);
}
END_TEST

static void compute_nothing(ts_task *task, const void *arguments) {
    (void)arguments;
    ts_spend(task, 1);
}

static void plan_nothing(ts_plan *plan) {
    ts_task_new(plan, (ts_task_def){.run = compute_nothing}, "idler");
}

START_TEST(the_check_can_fail) {
    ts_kernel kernel = *catalogue_find(_i ? "dot" : "matmul");
    kernel.stream = plan_nothing;
    g_autoptr(Node) experiment = experiment_of("machine: stream");
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &kernel}, NULL);
    ck_assert(json_is_false(report_get(report, "verified")));
    ck_assert_double_eq(report_number(report, "max_error"), 1);
}
END_TEST

START_TEST(defaults_fit_the_machine) {
    g_autoptr(json_t) ring =
        report_of("{machine: {base: coolidge, noc.topology: ring}, kernel: dot}");
    ck_assert_int_eq(integer_at(ring, "machine.columns") * integer_at(ring, "machine.rows"), 5 + 2);
    g_autoptr(json_t) raw = report_of("{machine: raw, kernel: matmul, problem: {n: 16}}");
    ck_assert_int_eq(integer_at(raw, "experiment.mapping.r"), 4);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("experiment", defaults_fit_the_machine, files_must_agree,
                         an_input_takes_the_shape_that_it_is_given, set_reaches_into_a_preset);
    suite_add_loop(suite, a_reports_experiment_runs_to_the_same_report, 2);
    suite_add_loop(suite, the_check_can_fail, 2);
    return suite_add_loop(suite, names_the_place_and_the_cause, G_N_ELEMENTS(refusals));
}
