// Every kernel's check must be able to fail. Each case runs the real kernel, and then spoils what
// the check is about to see.
#include "study/experiment/stage/catalogue.h"
#include "tests/support/support.h"

#include <math.h>

typedef struct {
    const char *kernel, *problem;
    const char *input, *output;
    int64_t row_words;     // of the output
    int64_t dropped_words; // of the input: one term or, where rounding would hide that, a block
} Case;

static const Case cases[] = {
    {"dot", "n: 8, batch: 4", "a", "c", 1, 1},
    {"dot", "n: 65536, batch: 4", "a", "c", 1, 1},
    {"dot", "n: 4194304, batch: 2", "a", "c", 1, 256},
    {"matmul", "n: 4", "a", "c", 4, 1},
    {"matmul", "n: 256", "a", "c", 256, 1},
    {"matmul", "n: 4, m: 4, k: 65536", "a", "c", 4, 1},
    {"matmul", "n: 8, batch: 5, complex: true, op_a: adjoint", "b", "c", 16, 1},
    {"conv", "n: 16, taps: 3, channels: 2", "x", "y", 18, 1},
    {"conv", "n: 4096, taps: 4096, channels: 2, complex: true", "x", "y", 16382, 1},
    {"conv", "n: 64, taps: 8, channels: 2, mode: same, decimate: 4", "x", "y", 16, 1},
    {"conv2d", "height: 5, padding: 1", "x", "y", 5, 1},
    {"conv2d", "channels: 512, height: 7, filters: 4, padding: 1", "x", "y", 7, 1},
    {"conv2d", "height: 64, rows: 5, type: uint8, scale: 0.25", "x", "y", 60, 1},
    {"qr", "m: 6, n: 4, complex: false", "a", "r", 4, 1},
    {"qr", "m: 4096, n: 32, complex: true", "a", "r", 64, 1},
    {"fft", "n: 8, batch: 2", "x", "y", 16, 1},
    {"fft", "n: 65536, batch: 2", "x", "y", 131072, 1},
    {"cfar", "n: 256, rows: 4, mu: 2", "x", "detections", 256, 1},
    {"cfar", "n: 16384, rows: 4, window: 2048, mu: 2", "x", "detections", 16384, 1},
    {"blur", "width: 5, height: 4", "image", "blurred", 5, 1},
    {"blur", "width: 1024, height: 256", "image", "blurred", 1024, 1},
    {"transpose", "m: 4, n: 3", "x", "y", 4, 1},
    {"transpose", "m: 512, n: 512", "x", "y", 512, 1},
    {"multiply", "n: 4, batch: 2", "a", "c", 4, 1},
    {"multiply", "n: 65536, batch: 4", "a", "c", 65536, 1},
    {"magnitude", "n: 4, batch: 2", "x", "y", 4, 1},
    {"magnitude", "n: 65536, batch: 4", "x", "y", 65536, 1},
    {"convert", "n: 4, batch: 2, scale: 3", "x", "y", 4, 1},
    {"convert", "n: 65536, batch: 4, scale: 3", "x", "y", 65536, 1},
    {"pad", "n: 4, length: 6, batch: 2", "x", "y", 6, 1},
    {"pad", "n: 60000, length: 65536, batch: 4", "x", "y", 65536, 1},
    {"cholesky", "n: 4", "a", "l", 4, 1},
    {"cholesky", "n: 96, complex: true", "a", "l", 192, 1},
    {"solve", "n: 4", "b", "x", 4, 1},
    {"solve", "n: 96, complex: true, op_a: adjoint", "b", "x", 192, 1},
    {"add", "n: 4, batch: 2", "a", "c", 4, 1},
    {"add", "n: 16384, batch: 4, complex: true", "b", "c", 32768, 1},
    {"threshold", "n: 64, batch: 2, level: -0.001", "x", "y", 64, 32},
    {"threshold", "n: 16384, batch: 4, level: -0.001", "x", "y", 16384, 32},
    {"concat", "n: 4, m: 2, batch: 2", "b", "c", 4, 1},
    {"concat", "n: 1024, m: 16, batch: 4, axis: 1", "a", "c", 1024, 1},
    {"permute", "n: 4, m: 3, batch: 2", "x", "y", 2, 1},
    {"permute", "n: 256, m: 32, batch: 8, axes: [1, 0, 2]", "x", "y", 256, 1},
    {"reduce", "n: 4, m: 3, batch: 2", "x", "y", 3, 1},
    {"reduce", "n: 16384, m: 2, batch: 2", "x", "y", 2, 1},
    {"reduce", "n: 64, m: 8, batch: 2, op: mean, axis: 1", "x", "y", 64, 1},
    {"fft", "n: 10007, batch: 2", "x", "y", 20014, 1},
    {"fft", "n: 1000, batch: 2, real: true, type: int16", "x", "y", 1002, 1},
    {"slice", "n: 4, length: 4, batch: 2", "x", "y", 4, 1},
    {"slice", "n: 65536, length: 65536, batch: 4", "x", "y", 65536, 1},

    {"dot", "n: 65536, batch: 4, type: int8", "a", "c", 1, 1},
    {"dot", "n: 4096, batch: 4, type: float16", "a", "c", 1, 1},
    {"matmul", "n: 256, type: int16", "a", "c", 256, 1},
    {"matmul", "n: 256, type: bfloat16, sum_type: bfloat16", "a", "c", 256, 1},
    {"matmul", "n: 256, type: bfp8", "a", "c", 256, 1},
    {"conv", "n: 512, taps: 512, channels: 2, complex: true, type: float16", "x", "y", 2046, 1},
    {"fft", "n: 1024, batch: 2, type: int16", "x", "y", 2048, 1},
    {"fft", "n: 16384, batch: 2, type: int16, exponent: 9", "x", "y", 32768, 1},
    {"fft", "n: 16384, batch: 2, type: float16", "x", "y", 32768, 1},
    {"fft", "n: 1024, batch: 2, type: bfloat16", "x", "y", 2048, 1},
    {"cfar", "n: 256, rows: 4, mu: 2, type: int16", "x", "detections", 256, 1},
    {"blur", "width: 64, height: 16, type: uint8", "image", "blurred", 64, 1},
};

typedef enum { NOTHING, ALL_ZERO, DROPPED_TERM, DROPPED_BLOCK, SWAPPED_ROWS, FAULTS } Fault;

static const Case *current;
static Fault fault;

static int64_t index_of_largest(const double *words, int64_t count) {
    int64_t largest = 0;
    for (int64_t i = 1; i < count; i++)
        largest = fabs(words[i]) > fabs(words[largest]) ? i : largest;
    return largest;
}

static void swap_words(double *a, double *b, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static double *numbers_of(ts_plan *plan, const ts_buffer *tensor) {
    double *numbers = g_new(double, ts_buffer_words(tensor));
    ts_read_numbers(plan, tensor, 0, ts_buffer_words(tensor), numbers);
    return numbers;
}

static void overwrite(ts_buffer *tensor, const double *numbers) {
    float block[BLOCK_NUMBERS];
    for (int64_t i = 0, count = ts_buffer_words(tensor); i < count; i++)
        buffer_store(tensor, i, numbers[i], block);
}

static void spoil_and_check(ts_plan *plan) {
    ts_buffer *input = ts_tensor_buffer(plan, current->input);
    ts_buffer *output = ts_tensor_buffer(plan, current->output);
    g_autofree double *in = numbers_of(plan, input);
    g_autofree double *out = numbers_of(plan, output);
    if (fault == ALL_ZERO)
        memset(out, 0, (size_t)ts_buffer_words(output) * sizeof *out);
    // The machine and the reference then differ by the terms that these words are in.
    if (fault == DROPPED_TERM)
        memset(in + index_of_largest(in, ts_buffer_words(input) - current->dropped_words), 0,
               (size_t)current->dropped_words * sizeof *in);
    if (fault == DROPPED_BLOCK)
        memset(out + current->row_words, 0, (size_t)current->row_words * sizeof *out);
    if (fault == SWAPPED_ROWS)
        swap_words(out, out + current->row_words, current->row_words);
    overwrite(input, in);
    overwrite(output, out);
    catalogue_find(current->kernel)->check(plan);
}

static json_t *spoilt_report(const Case *tried, Fault spoilt) {
    current = tried;
    fault = spoilt;
    ts_kernel kernel = *catalogue_find(tried->kernel);
    kernel.check = spoil_and_check;
    g_autoptr(Node) experiment =
        experiment_of("{machine: coolidge, problem: {%s}}", tried->problem);
    GError *error = NULL;
    json_t *report = report_of_experiment(experiment, (RunOptions){.kernel = &kernel}, &error);
    // Cholesky's check fails in a way of its own, once a number on the diagonal is gone.
    if (!report && spoilt != NOTHING && strstr(error->message, "not positive definite")) {
        g_error_free(error);
        return json_pack("{sb}", "verified", false);
    }
    ck_assert_msg(report != NULL, "%s", error->message);
    return report;
}

START_TEST(only_the_right_result_passes) {
    for (Fault spoilt = NOTHING; spoilt < FAULTS; spoilt++) {
        g_autoptr(json_t) report = spoilt_report(&cases[_i], spoilt);
        const json_t *verified = report_get(report, "verified");
        ck_assert_msg(json_is_boolean(verified) && json_is_true(verified) == (spoilt == NOTHING),
                      "%s {%s}, fault %d", cases[_i].kernel, cases[_i].problem, spoilt);
    }
}
END_TEST

START_TEST(every_kernel_with_a_check_has_cases) {
    for (const ts_kernel *const *kernel = catalogue_kernels; *kernel; kernel++) {
        int count = 0;
        for (int i = 0; i < TS_COUNT(cases); i++)
            count += g_str_equal(cases[i].kernel, (*kernel)->name);
        ck_assert_msg(!(*kernel)->check || count >= 2, "%s needs a small and a large case",
                      (*kernel)->name);
    }
}
END_TEST

static const struct {
    Case tried;
    const char *place;
} places[] = {
    {{"dot", "n: 8, batch: 4", "a", "c", 1, 1}, "c[1]"},
    {{"matmul", "n: 4", "a", "c", 4, 1}, "c[1, 0]"},
    {{"fft", "n: 8, batch: 2", "x", "y", 16, 1}, "y[1, 0].real"},
    {{"qr", "m: 6, n: 4, complex: false", "a", "r", 4, 1}, "r[1, 1]"},
};

START_TEST(the_first_wrong_value_is_named) {
    g_autoptr(json_t) report = spoilt_report(&places[_i].tried, DROPPED_BLOCK);
    ck_assert_str_eq(json_string_value(report_get(report, "mismatch.place")), places[_i].place);
    ck_assert_double_eq(report_number(report, "mismatch.got"), 0);
    ck_assert_double_gt(fabs(report_number(report, "mismatch.expected")),
                        report_number(report, "mismatch.tolerance"));
}
END_TEST

START_TEST(the_summary_gives_the_place_and_both_values) {
    const char *x = scratch_file("x.csv", "1,2,3\n4,5,6\n");
    const char *y = scratch_file("y.csv", "1,4\n2,5\n7,6\n");
    g_autofree char *text = g_strdup_printf(
        "{machine: coolidge, kernel: transpose, inputs: {x: %s}, outputs: {y: {expect: %s}}}", x,
        y);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_int_eq(outcome->status, STATUS_CHECK_FAILED);
    assert_contains(outcome->out, "y[2, 0]: expected 7, got 3");
}
END_TEST

// Long sums whose partial sums grow lose the most: constant terms, terms that rise and then fall,
// and terms that cancel only across a PE's lanes.
static float term_of(int pattern, int64_t i, int64_t n) {
    bool is_negative = (pattern == 1 && i >= n / 2) || (pattern == 2 && i % 2);
    return is_negative ? -0.1003F : 0.1F;
}

START_TEST(right_sums_that_drift_pass) {
    enum { N = 65536 };
    static float terms[N], ones[N];
    for (int64_t i = 0; i < N; i++) {
        terms[i] = term_of(_i, i, N);
        ones[i] = 1;
    }
    const char *row = scratch_tensor("row.npy", (Shape){2, .sizes = {1, N}}, terms);
    const char *row_of_ones = scratch_tensor("ones.npy", (Shape){2, .sizes = {1, N}}, ones);
    const char *column = scratch_tensor("column.npy", (Shape){2, .sizes = {N, 1}}, ones);
    json_decref(sound_report_of(NULL,
                                "{machine: coolidge, kernel: dot, inputs: {a: %s, b: %s}, mapping: "
                                "{style: stream, r: 1, block: %d}}",
                                row, row_of_ones, N));
    json_decref(sound_report_of(NULL, "{machine: coolidge, kernel: matmul, inputs: {a: %s, b: %s}}",
                                row, column));
}
END_TEST

// ---- A user's dot product, in plain order, checked with ts_rounding ----

static const struct {
    int64_t n, dropped_from, dropped;
    bool is_positive, is_right;
} sums[] = {
    {4194304, 0, 4194304, false, false}, {4194304, 0, 4194304, true, false},
    {65536, 1000, 1, false, false},      {65536, 65535, 1, false, false},
    {65536, 1000, 512, true, false},     {4194304, 0, 0, false, true},
    {4194304, 0, 0, true, true},         {65536, 0, 0, false, true},
    {65536, 0, 0, true, true},           {100, 0, 0, true, true},
};

static int sum_number;
static bool scales_a_factor;

static void check_own_sum(ts_plan *plan) {
    int64_t first = sums[sum_number].dropped_from, end = first + sums[sum_number].dropped;
    float plain = 0;
    double exact = 0, magnitude = 0;
    for (int64_t i = 0; i < sums[sum_number].n; i++) {
        float term = (float)((2 * ts_random(plan) - 1) * (2 * ts_random(plan) - 1));
        term = sums[sum_number].is_positive ? fabsf(term) : term;
        // The mean size of a term.
        term = i == first ? 0.25F : term;
        plain += i >= first && i < end ? 0 : term;
        exact += term;
        magnitude += fabsf(term);
    }
    int64_t n = sums[sum_number].n;
    ts_expect(plan, plain, exact,
              scales_a_factor ? ts_rounding(n, 1) * magnitude : ts_rounding(n, magnitude));
}

static void spend_a_cycle(ts_task *task, const void *arguments) {
    (void)arguments;
    ts_spend(task, 1);
}

static void plan_one_task(ts_plan *plan) {
    ts_task_new(plan, (ts_task_def){.run = spend_a_cycle}, "one");
}

static bool passes(void (*check)(ts_plan *plan)) {
    const ts_kernel kernel = {"own", .blocked = plan_one_task, .check = check};
    g_autoptr(Node) experiment = experiment_of("machine: coolidge");
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &kernel}, NULL);
    ck_assert(json_is_boolean(report_get(report, "verified")));
    return json_is_true(report_get(report, "verified"));
}

START_TEST(a_users_sum_is_judged_rightly) {
    sum_number = _i / 2;
    scales_a_factor = _i % 2;
    ck_assert_int_eq(passes(check_own_sum), sums[sum_number].is_right);
}
END_TEST

static void check_with_a_tolerance_of_its_own(ts_plan *plan) {
    ts_expect(plan, 1000, 1000, ts_rounding(65536, 16384));
    ts_expect(plan, 1000.002, 1000, 0.001);
}

START_TEST(a_tighter_tolerance_of_ones_own_is_kept) {
    ck_assert(!passes(check_with_a_tolerance_of_its_own));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("checks", every_kernel_with_a_check_has_cases,
              the_summary_gives_the_place_and_both_values, a_tighter_tolerance_of_ones_own_is_kept);
    suite_add_loop(suite, only_the_right_result_passes, TS_COUNT(cases));
    suite_add_loop(suite, the_first_wrong_value_is_named, TS_COUNT(places));
    suite_add_loop(suite, right_sums_that_drift_pass, 3);
    return suite_add_loop(suite, a_users_sum_is_judged_rightly, 2 * TS_COUNT(sums));
}
