// Values on their way into and out of OpenCL kernels.
#include "tests/support/support.h"

// Of a kernel in the test's folder, with the rest of its experiment.
static Outcome *run(const char *source, const char *keys) {
    scratch_file("k.cl", source);
    g_autofree char *text = g_strconcat("machine: coolidge\n", keys, NULL);
    return shell("tilesim run %s", scratch_file("a.yaml", text));
}

static void assert_wrote(const Outcome *outcome, const char *file, const char *values) {
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    assert_reading(scratch_path(file),
                   (ReadingCase){.values = values, .keys = "shape: -1", .keeps_type = true});
}

START_TEST(integers_of_64_bits_stay_exact) {
    scratch_file("x.csv", "9007199254740993\n18446744073709551557\n");
    g_autoptr(Outcome) outcome = run("typedef struct { ulong key; uint count; } Entry;\n"
                                     "typedef struct { ulong key; float weight; } Weighted;\n"
                                     "kernel void k(global const ulong *x, global ulong *y, global "
                                     "Entry *e, global Weighted *w) {\n"
                                     "    y[0] = x[0] + 2, y[1] = x[1] + 2;\n"
                                     "    *e = (Entry){0x9E3779B97F4A7C15, 7};\n"
                                     "    *w = (Weighted){0x9E3779B97F4A7C15, -0.5f};\n"
                                     "}",
                                     "kernel: k.cl\nproblem: {global: 1}\ninputs: {x: x.csv}\n"
                                     "outputs: {y: {file: y.csv, shape: 2}, e: e.npy, w: w.csv}");
    assert_wrote(outcome, "y.csv", "[2]: 9007199254740995 18446744073709551559");
    assert_wrote(outcome, "e.npy", "[2]: 11400714819323198485 7");
    assert_wrote(outcome, "w.csv", "[2]: 11400714819323198485 -0.5");
}
END_TEST

static const char *const vectors[][3] = {
    {"[[1,2,3],[4,5,6],[7,8,9],[10,11,12]]", "[3]: 1 4 7", ""},
    {"[[1,2,3,4],[5,6,7,8],[9,10,11,12]]", "[3]: 1 5 9", ""},
    {"[1,2,3,4,5,6,7,8,9,10,11,12]", "[3]: 1 5 9", "but may be triples"},
    {"[1,2,3,4,5,6,7,8,9]", "[3]: 1 4 7", ""},
};

START_TEST(triples_are_not_taken_for_quadruples) {
    g_autofree char *keys = g_strdup_printf(
        "kernel: k.cl\nproblem: {global: 3, args: {p: %s}}\noutputs: {x: x.csv}", vectors[_i][0]);
    g_autoptr(Outcome) outcome = run("kernel void k(global const float3 *p, global float *x) { "
                                     "x[get_global_id(0)] = p[get_global_id(0)].x; }",
                                     keys);
    assert_wrote(outcome, "x.csv", vectors[_i][1]);
    assert_contains(outcome->err, vectors[_i][2]);
    ck_assert(!*outcome->err == !*vectors[_i][2]);
}
END_TEST

START_TEST(nan_counts_against_the_stage_that_made_it) {
    g_autoptr(Outcome) outcome =
        run("kernel void make(global float *y) { y[get_global_id(0)] = get_global_id(0) == 5 ? NAN "
            ": 1; }\n"
            "kernel void pass(global const float *x, global float *y) { y[get_global_id(0)] = "
            "x[get_global_id(0)]; }",
            "stages:\n"
            "- {name: maker, kernel: k.cl, problem: {entry: make, global: 64}, outputs: {y: "
            "{shape: 64}}}\n"
            "- {name: passer, kernel: k.cl, problem: {entry: pass, global: 64}, inputs: {x: {from: "
            "maker.y}}, outputs: {y: {shape: 64}}}\n"
            "- {kernel: cfar, inputs: {x: {from: passer.y}}}");
    ck_assert_msg(outcome->status == STATUS_CHECK_FAILED, "%s", outcome->err);
    assert_contains(outcome->out, "in stage maker, y[5] is NaN");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("OpenCL's values", integers_of_64_bits_stay_exact,
                         nan_counts_against_the_stage_that_made_it);
    return suite_add_loop(suite, triples_are_not_taken_for_quadruples, G_N_ELEMENTS(vectors));
}
