// The multiply's default mappings, and its fusion.
#include "tests/support/support.h"

START_TEST(a_batch_of_small_products_fills_coolidge) {
    g_autoptr(json_t) report = timed_report_of(
        "{machine: coolidge, kernel: matmul, problem: {n: 32, batch: 320, complex: true}}");
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 80);
    ck_assert_double_gt(report_number(report, "efficiency_machine"), 0.9);
}
END_TEST

START_TEST(several_arrays_share_a_batch) {
    static const char form[] = "{machine: stream, kernel: matmul, problem: {n: 2, k: 32, batch: "
                               "40, complex: true}, mapping: {%s}}";
    g_autoptr(json_t) one = report_of(form, "arrays: 1");
    g_autoptr(json_t) many = report_of(form, "");
    // A term is four multiplies and four adds.
    ck_assert_double_eq_tol(report_number(one, "cycles"), 40 * 32 * 8, 200);
    ck_assert_int_lt(9 * integer_at(many, "cycles"), integer_at(one, "cycles"));
}
END_TEST

START_TEST(more_clusters_are_never_much_slower) {
    static const char *const mappings[] = {"", "schedule: panels"};
    int64_t least = INT64_MAX / 2;
    for (int clusters = 4; clusters <= 64; clusters *= 4) {
        g_autoptr(json_t) report =
            timed_report_of("{machine: {base: coolidge, clusters: %d}, kernel: matmul, problem: "
                            "{n: 128}, mapping: {%s}}",
                            clusters, mappings[_i]);
        ck_assert_int_lt(integer_at(report, "cycles"), least + least / 8);
        least = MIN(least, integer_at(report, "cycles"));
    }
}
END_TEST

START_TEST(a_placement_keeps_the_tasks_of_every_cluster) {
    g_autoptr(json_t) report =
        timed_report_of("{machine: {base: coolidge, clusters: 32, pes_per_cluster: 4, pe.lanes: "
                        "8}, kernel: matmul, "
                        "problem: {n: 64}, mapping: {placement: {worker_31_0: [31, 2]}}}");
    ck_assert_int_eq(integer_at(entry_named(report, "tasks", "worker_31_0"), "cluster"), 31);
}
END_TEST

// The first stage writes x, of the shape given. The last reads the product.
static const struct {

    Shape x;
    const char *product;
} chains[] = {
    {{3, .sizes = {12, 6, 20}}, "problem: {op_b: adjoint}, inputs: {a: {from: x}, b: {from: x}}"},
    {{3, .sizes = {7, 20, 6}}, "problem: {op_a: adjoint}, inputs: {a: {from: x}, b: {from: x}}"},
    {{3, .sizes = {5, 4, 90}}, "problem: {op_a: adjoint, m: 1}, inputs: {b: {from: x}}"},
    {{3, .sizes = {5, 4, 90}}, "problem: {a_batch: 1, m: 3}, inputs: {b: {from: x}}"},
    {{3, .sizes = {9, 5, 24}}, "problem: {b_batch: 1, n: 10}, inputs: {a: {from: x}}"},
    {{3, .sizes = {3, 11, 21}},
     "problem: {op_a: transpose, n: 9, sum_type: bfloat16}, mapping: {chunk: 4}, inputs: {a: "
     "{from: x}}"},
    {{1, .sizes = {70}}, "problem: {batch: 3, m: 11, type: float16}, inputs: {b: {from: x}}"},
    {{2, .sizes = {30, 24}},
     "problem: {n: 20}, mapping: {schedule: multicast}, inputs: {a: {from: x}}"},
};

static Tensor *output_of_chain(int chain, const char *x, const char *fusion) {
    g_autofree char *text = g_strdup_printf("{machine: coolidge, %s, stages: [{name: x, kernel: "
                                            "convert, inputs: {x: %s}}, {name: product, kernel: "
                                            "matmul, %s}, {name: y, kernel: convert, inputs: {x: "
                                            "{from: product}}, outputs: {y: y.npy}}]}",
                                            fusion, x, chains[chain].product);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("chain.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s: %s", text, outcome->err);
    ck_assert((strstr(outcome->out, "Fused") == NULL) == g_str_equal(fusion, "fuse: none"));
    return read_tensor(scratch_path("y.npy"));
}

START_TEST(fusion_changes_no_bit) {
    static const char *const fusions[] = {"fuse: [[x, product, y]]",
                                          "fuse: [[x, product]], strip: 50",
                                          "fuse: [[product, y]], strip: 17"};
    Shape shape = chains[_i].x;
    shape.is_complex = true;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree float *words = g_new(float, (size_t)shape_words(&shape));
    for (int64_t i = 0; i < shape_words(&shape); i++)
        words[i] = (float)g_rand_double_range(random, -1, 1);
    const char *x = scratch_tensor("x.npy", shape, words);

    g_autoptr(Tensor) apart = output_of_chain(_i, x, "fuse: none");
    for (int i = 0; i < TS_COUNT(fusions); i++) {
        g_autoptr(Tensor) fused = output_of_chain(_i, x, fusions[i]);
        ck_assert_mem_eq(fused->words, apart->words,
                         (size_t)shape_words(&apart->shape) * sizeof(float));
    }
}
END_TEST

START_TEST(a_default_that_multicasts_still_fuses) {
    static const char form[] =
        "{machine: {base: coolidge, clusters: 16, pes_per_cluster: 8, pe.lanes: 8, ddr.channels: "
        "1}, fuse: %s, stages: [{name: product, kernel: matmul, problem: {n: 96}}, "
        "{name: y, kernel: convert, inputs: {x: {from: product}}}]}";
    g_autoptr(json_t) report = report_of(form, _i ? "[[product, y]]" : "none");
    json_t *stage = json_array_get(report_get(report, "experiment.stages"), 0);
    ck_assert_str_eq(json_string_value(report_get(stage, "mapping.schedule")), "multicast");
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("matmul_mapping", a_batch_of_small_products_fills_coolidge,
              several_arrays_share_a_batch, a_placement_keeps_the_tasks_of_every_cluster);
    suite_add_loop(suite, more_clusters_are_never_much_slower, 2);
    suite_add_loop(suite, a_default_that_multicasts_still_fuses, 2);
    return suite_add_loop(suite, fusion_changes_no_bit, TS_COUNT(chains));
}
