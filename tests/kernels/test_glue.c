// permute, concat, add, reduce and threshold.
#include "tests/support/support.h"

// Inputs are rows of numbers, which the keys give their shapes. The result is as "[2, 1]: 5 7".
static const struct {
    const char *kernel, *problem;
    const char *first, *first_shape, *second, *second_shape;
    const char *result;
} cases[] = {
#define TWELVE "0,1,2,3,4,5,6,7,8,9,10,11"
    {"permute", "axes: [1, 0, 2]", TWELVE, "2, 3, 2",
     .result = "[3, 2, 2]: 0 1 6 7 2 3 8 9 4 5 10 11"},
    {"permute", "axes: [-1, 0, 1]", TWELVE, "2, 3, 2",
     .result = "[2, 2, 3]: 0 2 4 6 8 10 1 3 5 7 9 11"},
    {"permute", "", TWELVE, "2, 3, 2", .result = "[2, 3, 2]: 0 6 2 8 4 10 1 7 3 9 5 11"},
    {"permute", "axes: '(1, 0)'", "1+2j,3,4,5j", "2, 2", .result = "[2, 2]: 1 2 4 0 3 0 0 5"},
    {"permute", "axes: [7, 6, 5, 4, 3, 2, 1, 0]", "1,2,3,4", "2, 1, 1, 1, 1, 1, 1, 2",
     .result = "[2, 1, 1, 1, 1, 1, 1, 2]: 1 3 2 4"},
    {"concat", "", "1,2,3,4", "2, 2", "5,6", "1, 2", "[3, 2]: 1 2 3 4 5 6"},
    {"concat", "axis: -1", "1,2,3,4", "2, 2", "5,6", "2, 1", "[2, 3]: 1 2 5 3 4 6"},
    {"concat", "axis: 1", "1,2,3,4", "2, 2, 1", "5,6", "2, 1, 1", "[2, 3, 1]: 1 2 5 3 4 6"},
    {"concat", "", "1,2", "2", "3j", "1", "[3]: 1 0 2 0 0 3"},
    {"add", "", "1,2", "2, 1", "10,20,30", "3", "[2, 3]: 11 21 31 12 22 32"},
    {"add", "subtract: true, scale: 0.5", "1+2j", "1", "3,4j", "2", "[2]: -1 1 0.5 -1"},
    {"add", "type: int8", "100,-100,3", "3", "100,-100,4", "3", "[3]: 127 -128 7"},
    {"multiply", "", "2,3", "2", "1,2,3,4", "2, 2", "[2, 2]: 2 6 6 12"},
    {"reduce", "", TWELVE, "2, 3, 2", .result = "[2, 3]: 1 5 9 13 17 21"},
    {"reduce", "op: mean, axis: 1", TWELVE, "3, 2, 2", .result = "[3, 2]: 1 2 5 6 9 10"},
    {"reduce", "op: max, axis: 0", "-5,-2,-3,-4", "2, 2", .result = "[2]: -3 -2"},
    {"reduce", "axis: 0", "1+2j,3-5j", "2, 1", .result = "[1]: 4 -3"},
    {"reduce", "type: int8", "100,100,100", "3", .result = "[]: 300"},
    {"reduce", "type: uint8, op: mean", "1,2,255,255", "2, 2", .result = "[2]: 2 255"},
    {"threshold", "", "-1,0,0.5", "3", .result = "[3]: 0 0 1"},
    {"threshold", "type: int16, output_type: uint8, level: 299.5, high: 255", "299,300,-400", "3",
     .result = "[3]: 0 255 0"},
};

static char *text_of_tensor(const Tensor *tensor) {
    GString *text = g_string_new("[");
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        g_string_append_printf(text, "%s%d", axis ? ", " : "", (int)tensor->shape.sizes[axis]);
    g_string_append(text, "]:");
    for (int64_t i = 0; i < shape_words(&tensor->shape); i++)
        g_string_append_printf(text, " %g", (double)tensor->words[i]);
    return g_string_free(text, false);
}

START_TEST(gives_the_values_worked_out_on_paper) {
    bool has_two = cases[_i].second != NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{kernel: %s, problem: {%s}, inputs: {%s: {file: %s, shape: [%s]}",
                    cases[_i].kernel, cases[_i].problem, has_two ? "a" : "x",
                    scratch_file("first.csv", cases[_i].first), cases[_i].first_shape);
    if (has_two)
        g_string_append_printf(text, ", b: {file: %s, shape: [%s]}",
                               scratch_file("second.csv", cases[_i].second),
                               cases[_i].second_shape);
    g_string_append_printf(text, "}, outputs: {%s: out.npy}}", has_two ? "c" : "y");
    for (int i = 0; i < 2; i++) {
        g_autoptr(Outcome) outcome =
            shell("tilesim run %s --set machine=%s", scratch_file("run.yaml", text->str),
                  i ? "raw" : "coolidge");
        ck_assert_msg(outcome->status == 0, "%s%s", outcome->err, outcome->out);
        g_autoptr(Tensor) out = read_tensor(scratch_path("out.npy"));
        g_autofree char *result = text_of_tensor(out);
        ck_assert_str_eq(result, cases[_i].result);
    }
}
END_TEST

static const char *const kernels[] = {"reduce", "permute", "concat",   "reduce",
                                      "add",    "permute", "threshold"};

// The keys `problem` and `mapping`, for a shape with one long axis.
static char *random_keys(GRand *random, const char *kernel) {
    static const char *const types[] = {"float32", "float16", "int16", "uint8"};
    static const char *const orders[] = {"1, 0, 2", "2, 1, 0", "2, 0, 1", "1, 2, 0", "0, 1, 2"};
    int sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = g_rand_int_range(random, 1, 7);
    int long_axis = g_rand_int_range(random, 0, 3), axis = g_rand_int_range(random, -3, 3);
    sizes[long_axis] = g_rand_int_range(random, 20, 150);
    int some = g_rand_int_range(random, 0, 30), chunk = 1 << g_rand_int_range(random, 3, 9);
    GString *keys = g_string_new(NULL);
    g_string_printf(keys, "problem: {type: %s, batch: %d, n: %d, ",
                    types[g_rand_int_range(random, 0, 4)], sizes[0], sizes[2]);
    if (g_str_equal(kernel, "reduce"))
        g_string_append_printf(keys, "m: %d, axis: %d, op: %s}, mapping: {chunk: %d, slices: %d}",
                               sizes[1], some % 2 ? long_axis : axis,
                               (const char *[]){"sum, complex: true", "mean", "max"}[some % 3],
                               chunk, 1 + some % 5);
    else if (g_str_equal(kernel, "permute"))
        g_string_append_printf(keys, "m: %d, axes: [%s], complex: %d}", sizes[1], orders[some % 5],
                               some % 2);
    else if (g_str_equal(kernel, "concat"))
        g_string_append_printf(keys, "m: %d, axis: %d, b_length: %d, complex: %d}", sizes[1], axis,
                               1 + some, some % 2);
    else if (g_str_equal(kernel, "add"))
        g_string_append_printf(keys, "b_batch: %d, scale: 0.3, complex: %d}",
                               some % 3 ? 1 : sizes[0], some % 2);
    else
        g_string_append_printf(keys, "level: %g}", some / 100.0);
    return g_string_free(keys, false);
}

START_TEST(any_shape_is_sound_on_any_machine) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    const char *kernel = kernels[_i % (int)G_N_ELEMENTS(kernels)];
    g_autofree char *machine = random_machine(random, _i % 4), *keys = random_keys(random, kernel);
    g_autoptr(json_t) report =
        sound_report_of(NULL, "{machine: %s, kernel: %s, %s}", machine, kernel, keys);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "ops.executed"), integer_at(report, "ops.useful"));
    if (_i < (int)G_N_ELEMENTS(kernels))
        assert_reruns(report);
}
END_TEST

// Each is the stage between two others, whose input has the shape [6, 40, 36].
static const char *const fused_stages[][3] = {
    {"permute, problem: {axes: [1, 0, 2]}", "x", "y"},
    {"permute, problem: {axes: [2, 1, 0]}", "x", "y"},
    {"reduce, problem: {axis: 0}", "x", "y"},
    {"reduce, problem: {axis: 1, op: mean}, mapping: {chunk: 200, slices: 3}", "x", "y"},
    {"reduce, problem: {axis: 2}, mapping: {chunk: 8, slices: 2}", "x", "y"},
    {"concat, problem: {axis: 1, b_length: 3}", "a", "c"},
    {"concat, problem: {axis: 2, b_length: 3}", "a", "c"},
    {"add, problem: {scale: 0.3}", "a", "c"},
    {"threshold", "x", "y"},
};

static Tensor *output_of_chain(const char *const *stage, const char *fusion) {
    g_autofree char *text = g_strdup_printf(
        "{machine: coolidge, %s, stages: [{name: a, kernel: permute, problem: {batch: 6, m: 40, n: "
        "36, "
        "axes: [0, 1, 2]}}, {name: b, kernel: %s, inputs: {%s: {from: a.y}}}, "
        "{name: c, kernel: convert, inputs: {x: {from: b.%s}}, outputs: {y: out.npy}}]}",
        fusion, stage[0], stage[1], stage[2]);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s%s", outcome->err, outcome->out);
    return read_tensor(scratch_path("out.npy"));
}

START_TEST(fusion_changes_no_bit) {
    g_autoptr(Tensor) apart = output_of_chain(fused_stages[_i], "fuse: none");
    g_autoptr(Tensor) fused = output_of_chain(fused_stages[_i], "fuse: [[a, b, c]], strip: 25");
    ck_assert_mem_eq(fused->words, apart->words,
                     (size_t)shape_words(&apart->shape) * sizeof(float));
}
END_TEST

START_TEST(one_long_sum_and_many_short_ones_use_every_cluster) {
    static const char *const problems[] = {"reduce, problem: {batch: 1, m: 1, n: 400000}",
                                           "reduce, problem: {batch: 1, m: 50000, n: 8}",
                                           "transpose, problem: {batch: 10000, m: 4, n: 5}"};
    g_autoptr(json_t) report = timed_report_of("{machine: coolidge, kernel: %s}", problems[_i]);
    // The two channels move 46 bytes a cycle, which takes the links of several clusters.
    int64_t bytes = integer_at(report, "bytes.ddr_read") + integer_at(report, "bytes.ddr_written");
    ck_assert_int_lt(bytes, 2000000);
    ck_assert_int_gt(bytes, 33 * integer_at(report, "cycles"));
}
END_TEST

START_TEST(memory_tiles_take_the_ports_of_a_mesh) {
    g_autoptr(json_t) report = timed_report_of(
        "{machine: {base: raw, noc.columns: 6, noc.rows: 6}, kernel: %s}",
        (const char *[]){"add", "reduce", "permute", "transpose, problem: {n: 64}"}[_i]);
    // The eight channels move 15 bytes a cycle.
    int64_t bytes = integer_at(report, "bytes.ddr_read") + integer_at(report, "bytes.ddr_written");
    ck_assert_int_gt(bytes, 11 * integer_at(report, "cycles"));
}
END_TEST

START_TEST(a_list_can_be_set_and_swept) {
    const char *file =
        scratch_file("sweep.yaml", "{machine: coolidge, kernel: permute, problem: {n: 8}, "
                                   "sweep: {problem.axes: [[1, 0, 2], [0, 2, 1], [0, 0, 1]]}}");
    g_autoptr(Outcome) run =
        shell("tilesim run %s --set 'problem.axes=[2,0,1]' --json | tr -d ' \\n'", file);
    assert_contains(run->out, "\"axes\":[2,0,1]");
    g_autoptr(Outcome) sweep = shell("tilesim sweep %s -j 1 -o %s; cat %s", file,
                                     scratch_path("out.csv"), scratch_path("out.csv"));
    assert_contains(sweep->out, "\"[1, 0, 2]\",ok");
    assert_contains(sweep->out, "\"[0, 2, 1]\",ok");
    assert_contains(sweep->out, "names axis 0 twice");
}
END_TEST

START_TEST(keys_that_make_no_sense_are_refused) {
    static const char *const refusals[][2] = {
        {"permute, problem: {axes: [1, 0]}", "it names 2 and x has 3"},
        {"permute, problem: {axes: [0, 1, -2]}", "names axis 1 twice"},
        {"permute, problem: {axes: [0, 1, 3]}", "has 3, but the axes of x are from -3 to 2"},
        {"permute, problem: {axes: [0, 1.5, 2]}", "each of problem.axes must be a whole number"},
        {"permute, problem: {axes: []}", "must be a list of whole numbers"},
        {"permute, problem: {axes: {a: 1}}", "must be a list of whole numbers"},
        {"permute, problem: {axes: [0, 1, 2, 3, 4, 5, 6, 7, 7]}", "may have at most 8"},
        {"reduce, problem: {axis: 3}", "x has 3 axes"},
        {"reduce, problem: {op: max, complex: true}", "complex numbers have no maximum"},
        {"reduce, mapping: {slices: 81}", "each needs a PE, and there are 80"},
        {"add, mapping: {pes: 17}", "a cluster has 16"},
        {"threshold, problem: {type: int8, high: 255}", "holds only -128 to 127"},
        {"threshold, problem: {type: uint8, high: 0.4}", "holds only whole numbers"},
        {"threshold, problem: {output_type: int32, high: 16777217}", "makes it 16777216"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, refusals[i][1], "{machine: coolidge, kernel: %s}",
                       refusals[i][0]);
    static const char join[] =
        "{machine: coolidge, kernel: concat, inputs: {b: {file: %s, shape: [%s]}}}";
    const char *b = scratch_file("b.csv", "1,2,3,4");
    assert_refused(NULL, STATUS_BAD_INPUT, "shape [2, 2], but a has 3 axes", join, b, "2, 2");
    assert_refused(NULL, STATUS_BAD_INPUT, "but a has 16 on axis 1", join, b, "1, 2, 2");
}
END_TEST

START_TEST(a_single_number_needs_a_shape_to_be_read) {
    static const char chain[] =
        "{machine: coolidge, stages: [{name: sum, kernel: reduce, inputs: {x: %s}}, "
        "{name: again, kernel: reduce, inputs: {x: {from: sum.y%s}}}]}";
    const char *x = scratch_file("x.csv", "1,2,3");
    assert_refused(NULL, STATUS_BAD_INPUT, "but it needs an axis (`shape: [1]`", chain, x, "");
    g_autoptr(json_t) report = report_of(chain, x, ", shape: [1]");
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

// The product overflows, and infinity less infinity is a NaN.
START_TEST(a_nan_is_never_verified) {
    g_autoptr(json_t) report = report_of("{machine: coolidge, stages: [{name: a, kernel: convert, "
                                         "problem: {scale: 1e30}, inputs: {x: %s}}, "
                                         "{name: b, kernel: add, problem: {subtract: true}, "
                                         "inputs: {a: {from: a.y}, b: {from: a.y}}}, "
                                         "{name: c, kernel: %s, inputs: {x: {from: b.c}}}]}",
                                         scratch_file("x.csv", "1,1e30,2"),
                                         _i ? "threshold" : "reduce, problem: {op: max}");
    ck_assert(json_is_false(json_object_get(entry_named(report, "stages", "c"), "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("glue", a_list_can_be_set_and_swept, keys_that_make_no_sense_are_refused,
                         a_single_number_needs_a_shape_to_be_read);
    suite_add_loop(suite, gives_the_values_worked_out_on_paper, G_N_ELEMENTS(cases));
    suite_add_loop(suite, fusion_changes_no_bit, G_N_ELEMENTS(fused_stages));
    suite_add_loop(suite, one_long_sum_and_many_short_ones_use_every_cluster, 3);
    suite_add_loop(suite, memory_tiles_take_the_ports_of_a_mesh, 4);
    suite_add_loop(suite, a_nan_is_never_verified, 2);
    return suite_add_seeds(suite, any_shape_is_sound_on_any_machine, 56);
}
