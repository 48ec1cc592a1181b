#include "tests/support/support.h"

static const char *const set_ups[] = {
    "machine: stream, mapping: {r: 2, chunk: 2}",
    "machine: raw",
    "machine: coolidge",
};

// The full convolution of these is 1, 12, 123, 1234, 2345, 3450, 4500, 5000.
static const float digits[] = {1, 2, 3, 4, 5}, powers[] = {1, 10, 100, 1000};

static const struct {
    const char *problem;
    int64_t count, products;
    float expected[5];
} modes[] = {
    {"mode: same", 5, 16, {12, 123, 1234, 2345, 3450}},
    {"mode: valid", 2, 8, {1234, 2345}},
    {"decimate: 3", 3, 7, {1, 1234, 4500}},
    {"mode: same, decimate: 2", 3, 9, {12, 1234, 3450}},
    {"mode: valid, decimate: 9", 1, 4, {1234}},
};

// The filter is the shorter, and then the longer.
START_TEST(keeps_the_outputs_that_numpy_does) {
    const char *signals[] = {scratch_tensor("digits.npy", (Shape){1, .sizes = {5}}, digits),
                             scratch_tensor("powers.npy", (Shape){1, .sizes = {4}}, powers)};
    const char *expected =
        scratch_tensor("y.npy", (Shape){1, .sizes = {modes[_i].count}}, modes[_i].expected);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(set_ups); i++) {
        g_autoptr(json_t) report = report_of("{%s, kernel: conv, problem: {%s}, inputs: {x: %s, h: "
                                             "%s}, outputs: {y: {expect: %s, tolerance: 0}}}",
                                             set_ups[i / 2], modes[_i].problem, signals[i % 2],
                                             signals[1 - i % 2], expected);
        ck_assert(json_is_true(report_get(report, "verified")));
        ck_assert_int_eq(integer_at(report, "ops.useful"), 2 * modes[_i].products);
    }
}
END_TEST

START_TEST(computes_only_what_is_kept) {
    g_autoptr(json_t) report = report_of(
        "{%s, kernel: conv, problem: {n: 1000, taps: 32, mode: valid, decimate: 8}}", set_ups[_i]);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "ops.useful"), 2 * 122 * 32);
    ck_assert_int_le(integer_at(report, "ops.executed"), 2 * 122 * 32);
}
END_TEST

START_TEST(short_channels_share_their_transfers) {
    const char *start =
        "machine: coolidge, kernel: conv, problem: {n: 16, taps: 4, channels: 2000}";
    g_autoptr(json_t) together = report_of("{%s}", start);
    g_autoptr(json_t) apart = timed_report_of("{%s, mapping: {chunk: 19}}", start);
    ck_assert(json_is_true(report_get(together, "verified")));
    ck_assert_int_lt(2 * integer_at(together, "cycles"), integer_at(apart, "cycles"));
}
END_TEST

START_TEST(one_channel_fills_a_mesh) {
    g_autoptr(json_t) report = report_of("{machine: {base: raw, noc.columns: 8, noc.rows: 8}, "
                                         "kernel: conv, problem: {n: 4096, taps: 8}}");
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_gt(integer_at(report, "experiment.mapping.lines"), 3);
}
END_TEST

// The last two take their taps in pieces.
static const char *const fused_problems[] = {
    "taps: 8, mode: same", "taps: 9, mode: valid, decimate: 3",
    "taps: 1500, mode: valid, decimate: 2", "taps: 1100, decimate: 5"};

static Tensor *output_of_chain(const char *problem, const char *fusion) {
    g_autofree char *text =
        g_strdup_printf("{machine: coolidge, %s, stages: ["
                        "{name: a, kernel: conv, problem: {n: 1200, taps: 3, channels: 2}}, "
                        "{name: b, kernel: conv, problem: {%s}, inputs: {x: {from: a.y}}}, "
                        "{name: c, kernel: conv, problem: {taps: 2}, inputs: {x: {from: b.y}}, "
                        "outputs: {y: y.npy}}]}",
                        fusion, problem);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    return read_tensor(scratch_path("y.npy"));
}

START_TEST(has_the_same_bits_when_fused) {
    g_autoptr(Tensor) apart = output_of_chain(fused_problems[_i], "fuse: none");
    g_autoptr(Tensor) fused = output_of_chain(fused_problems[_i], "fuse: [[a, b, c]], strip: 50");
    ck_assert_mem_eq(apart->words, fused->words,
                     (size_t)shape_words(&apart->shape) * sizeof(float));
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    static const char *const names[] = {"full", "same", "valid"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    const int most[] = {60, 30, 5, 2, 3, 7, 80};
    int n[G_N_ELEMENTS(most)];
    for (size_t i = 0; i < G_N_ELEMENTS(most); i++)
        n[i] = g_rand_int_range(random, 1, most[i] + 1);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: conv, problem: {n: %d, taps: %d, channels: %d, complex: %s, mode: "
        "%s, decimate: %d}, mapping: {style: %s, chunk: %d}}",
        machine, n[0], n[1], n[2], n[3] == 2 ? "true" : "false", names[n[4] - 1], n[5],
        _i % 3 == 2 ? "blocked" : "stream", n[6]);
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("conv modes", short_channels_share_their_transfers, one_channel_fills_a_mesh);
    suite_add_loop(suite, keeps_the_outputs_that_numpy_does, G_N_ELEMENTS(modes));
    suite_add_loop(suite, computes_only_what_is_kept, G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, has_the_same_bits_when_fused, G_N_ELEMENTS(fused_problems));
    return suite_add_seeds(suite, is_sound_on_random_machines, 18);
}
