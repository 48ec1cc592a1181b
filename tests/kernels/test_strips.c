// The strip loop and the complex helpers, as a user's kernel has them.
#include "models/include/tilesim_complex.h"
#include "tests/support/rig.h"

// y[i, j] is the sum of the elements to the left of x[i, j] and below it, or zero off the edge.
static ts_region with_neighbours(const ts_strip *strip) {
    ts_region region = strip->region;
    return (ts_region){{region.rows.first, region.rows.count + 1},
                       {region.columns.first - 1, region.columns.count + 1}};
}

static void add_neighbours(ts_task *task, ts_strip *strip) {
    int64_t rows = strip->output.rows, columns = strip->output.columns;
    ts_patch left = ts_crop(strip->inputs[0], (ts_span){0, rows}, (ts_span){0, columns});
    ts_patch below = ts_crop(strip->inputs[0], (ts_span){1, rows}, (ts_span){1, columns});
    TS_APPLY(task, rows * columns, TS_ADD, ts_in(ts_patch_view(strip->output)),
             ts_in(ts_patch_view(left)), ts_in(ts_patch_view(below)));
}

static int64_t strip_height, strip_width;

static void plan_neighbours(ts_plan *plan) {
    ts_strip_loop loop = {
        .inputs = {{"in", ts_tensor_patch(plan, "x"), .needs = with_neighbours}},
        .output = {"out", .whole = ts_tensor_patch(plan, "y")},
        .height = strip_height,
        .width = strip_width,
        .compute = add_neighbours,
    };
    ts_plan_strips(plan, &loop);
}

static const ts_kernel neighbours = {
    "neighbours", .inputs = (const ts_tensor[]){{"x", .shape = "3, 4"}, {0}},
    .outputs = (const ts_tensor[]){{"y", .shape = "3, 4"}, {0}}, .blocked = plan_neighbours};

// On two PEs, so that each uses its rooms several times.
START_TEST(any_size_of_strip_gets_its_halo) {
    strip_height = 1 + _i / 5;
    strip_width = 1 + _i % 5;
    g_autoptr(json_t) report =
        sound_report_of(&neighbours,
                        "{machine: {base: coolidge, clusters: 1, pes_per_cluster: 2},"
                        " inputs: {x: %s}, outputs: {y: {expect: %s, tolerance: 0}}}",
                        scratch_file("x.csv", "1,2,3,4\n10,20,30,40\n100,200,300,400\n"),
                        scratch_file("y.csv", "10,21,32,43\n100,210,320,430\n0,100,200,300\n"));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 48);
}
END_TEST

START_TEST(a_loop_without_a_size_is_refused) {
    strip_height = 0;
    assert_refused(&neighbours, STATUS_BAD_INPUT, "needs a height and a width",
                   "machine: coolidge");
}
END_TEST

// The samples are 4 bytes each, and the oscillator, which is fetched once, and the results are 8.
START_TEST(the_example_moves_its_samples_as_16_bits) {
    g_autoptr(json_t) report =
        sound_report_of(NULL, "{machine: {base: coolidge, clusters: 1, pes_per_cluster: 1}, "
                              "kernel: configs/examples/mixer.c, problem: {n: 512, rows: 10}}");
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "bytes.ddr_read"), 5120 * 4 + 512 * 8);
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), 40960);
}
END_TEST

// With a = 2 + 3i, b = 4 + 5i and c = 6 + 7i.
static void calculate(ts_task *task, const Rig *rig) {
    ts_complex a = ts_complex_load(task, rig->global, 2), b = ts_complex_load(task, rig->global, 4);
    ts_complex c = ts_complex_load(task, rig->global, 6);
    const ts_complex results[] = {
        ts_complex_mul(task, a, b),
        ts_complex_mul(task, a, ts_conjugate(b)),
        ts_complex_fma(task, ts_conjugate(a), b, c),
        ts_complex_fms(task, ts_conjugate(a), ts_conjugate(b), ts_conjugate(c)),
        ts_complex_add(task, a, ts_conjugate(b)),
        ts_complex_sub(task, ts_conjugate(a), b),
        ts_conjugate(c),
        {.re = ts_complex_power(task, a)},
    };
    for (int64_t i = 0; i < TS_COUNT(results); i++)
        ts_complex_store(task, rig->local, 2 * i, results[i]);
}

START_TEST(complex_numbers_multiply_as_on_paper) {
    g_autoptr(Tensor) y = rig_values((RigDef){calculate, 1, 16, false}, "coolidge");
    const float expected[] = {-7, 22, 23, 2, 29, 5, 13, 15, 6, -2, -2, -8, 6, -7, 13, 0};
    for (int i = 0; i < TS_COUNT(expected); i++)
        ck_assert_float_eq(y->words[i], expected[i]);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("strips", a_loop_without_a_size_is_refused, the_example_moves_its_samples_as_16_bits,
              complex_numbers_multiply_as_on_paper);
    return suite_add_seeds(suite, any_size_of_strip_gets_its_halo, 20);
}
