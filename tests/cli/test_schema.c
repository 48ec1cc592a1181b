// The schemas, as an independent validator reads them.
#include "tests/support/support.h"

static Outcome *faults_in(const char *kind, const char *files) {
    const char *schema = scratch_path("schema.json");
    Outcome *outcome = shell(
        "tilesim schema %s >%s && PATH=/usr/bin:$PATH python3 tests/cli/schema_faults.py %s %s",
        kind, schema, schema, files);
    ck_assert_msg(outcome->status == 0, "%.1000s", outcome->err);
    return outcome;
}

START_TEST(takes_every_shipped_file) {
    g_autoptr(Outcome) experiments = faults_in("experiment", "$(tests/cli/pin.sh)");
    g_autoptr(Outcome) machines = faults_in("machine", "configs/machines/*.yaml");
    ck_assert_str_eq(experiments->out, "");
    ck_assert_str_eq(machines->out, "");
}
END_TEST

START_TEST(takes_the_experiment_of_a_report) {
    g_autoptr(json_t) report = report_of(
        "{machine: coolidge, deadline: 1 ms, stages: [{kernel: fft, inputs: {x: {signal: chirp}}}, "
        "{kernel: magnitude, inputs: {x: {from: fft}}}]}");
    const char *path = scratch_path("run.json");
    json_dump_file(json_object_get(report, "experiment"), path, 0);
    g_autoptr(Outcome) outcome = faults_in("experiment", path);
    ck_assert_str_eq(outcome->out, "");
}
END_TEST

START_TEST(finds_each_mistake) {
    static const char *const mistakes[][2] = {
        {"{machine: raw, kernel: fft, mapping: {radix: 3}}", "$.mapping.radix"},
        {"{machine: raw, kernel: fft, problem: {taps: 3}}", "'taps' was unexpected"},
        {"{machine: raw, kernel: dot, problem: {n: 4x}}", "$.problem.n"},
        {"{machine: raw, kernel: dot, problem: {batch: 2.9}}", "$.problem.batch"},
        {"{machine: {base: raw, ddr: {chanels: 1}}, kernel: dot}", "$.machine"},
        {"{machine: raw, kernel: dot, deadline: 3}", "$.deadline"},
        {"{machine: raw, stages: [{kernel: qr, problem: {n: 0}}]}", "$.stages[0].problem.n"},
        {"{machine: raw, kernel: a.cl, mapping: {mode: simd}}", "$.mapping.mode"},
        {"{machine: raw, kernel: a.cl, problem: {args: {x: {fil: zeros}}}}", "$.problem.args.x"},
        {"{machine: raw, kernel: a.c, mapping: {own: 1, clusters: 0}}", "$.mapping.clusters"},
        {"{kernel: dot}", "'machine' is a required"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *name = g_strdup_printf("%zu.yaml", i);
        scratch_file(name, mistakes[i][0]);
    }
    g_autoptr(Outcome) outcome = faults_in("experiment", scratch_path("*.yaml"));
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        assert_contains(outcome->out, mistakes[i][1]);
}
END_TEST

START_TEST(the_reference_page_is_current) {
    g_autoptr(Outcome) outcome =
        shell("tilesim schema | python3 tests/cli/reference.py | diff docs/reference.md -");
    ck_assert_msg(outcome->status == 0, "run make reference: %.1000s", outcome->out);
}
END_TEST

Suite *test_suite(void) {
    return SUITE("schema", takes_every_shipped_file, takes_the_experiment_of_a_report,
                 finds_each_mistake, the_reference_page_is_current);
}
