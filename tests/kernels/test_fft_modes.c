// The FFT of any length and along any axis, of real samples, with a window and with the shift.
#include "tests/support/support.h"

#include <complex.h>
#include <math.h>

typedef struct {
    int outer, n, inner;
    bool real, inverse, shift, has_window;
    const char *type, *set_up;
} Case;

#define WHOLE "machine: coolidge"
#define TRIPS "machine: coolidge, mapping: {chunk: 32}"

static const Case cases[] = {
    {2, 120, 1, .set_up = WHOLE},
    {1, 105, 3, .inverse = true, .shift = true, .has_window = true, .set_up = WHOLE},
    {2, 53, 1, .inverse = true, .shift = true, .has_window = true, .set_up = WHOLE},
    {2, 64, 5, .real = true, .shift = true, .has_window = true, .set_up = WHOLE},
    {2, 30, 1, .real = true, .shift = true, .set_up = WHOLE},
    {2, 45, 1, .real = true, .shift = true, .has_window = true, .set_up = WHOLE},
    {1, 46, 2, .real = true, .has_window = true, .set_up = WHOLE},
    {3, 2, 2, .real = true, .has_window = true, .set_up = WHOLE},
    {2, 256, 1, .real = true, .has_window = true, .type = "int16", .set_up = WHOLE},
    {1, 60, 4, .inverse = true, .shift = true, .type = "int32", .set_up = WHOLE},
    {1, 135, 1, .shift = true, .has_window = true, .set_up = TRIPS},
    {2, 100, 3, .inverse = true, .shift = true, .has_window = true, .set_up = TRIPS},
    {2, 200, 1, .real = true, .shift = true, .has_window = true, .set_up = TRIPS},
    {1, 75, 2, .real = true, .shift = true, .has_window = true, .set_up = TRIPS},
    {2, 37, 1, .shift = true, .has_window = true, .type = "int16", .set_up = TRIPS},
    {2, 32, 1, .shift = true, .has_window = true, .set_up = "machine: stream"},
    {2, 16, 1, .shift = true, .has_window = true, .type = "int16", .set_up = "machine: raw"},
    {2, 8, 1, .shift = true, .set_up = "machine: stream, mapping: {radix: 2, r: 3}"},
    {2, 22, 3, .real = true, .shift = true, .has_window = true, .set_up = "machine: raw"},
    {3, 36, 1, .inverse = true, .set_up = "machine: stream"},
};

static const char *random_tensor(GRand *random, const char *name, Shape shape, float *words,
                                 bool are_counts) {
    for (int64_t i = 0; i < shape_words(&shape); i++)
        words[i] = are_counts ? (float)g_rand_int_range(random, -32768, 32768)
                              : (float)g_rand_double(random);
    return scratch_tensor(name, shape, words);
}

static double complex direct_dft(const Case *tried, const float *x, const float *window, int column,
                                 int k) {
    double complex sum = 0;
    for (int j = 0; j < tried->n; j++) {
        int index = (column / tried->inner * tried->n + j) * tried->inner + column % tried->inner;
        double complex sample = tried->real ? x[index] : ((const float complex *)x)[index];
        double angle = (tried->inverse ? 2 : -2) * M_PI * (j * k % tried->n) / tried->n;
        sum += sample * (tried->has_window ? window[j] : 1) * cexp(I * angle);
    }
    return tried->inverse ? sum / tried->n : sum;
}

START_TEST(gives_the_direct_dft) {
    const Case *tried = &cases[_i];
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int n = tried->n, inner = tried->inner, results = tried->real ? n / 2 + 1 : n;
    Shape shape = {3, {tried->outer, n, inner}, !tried->real};
    g_autofree float *x = g_new(float, shape_words(&shape)), *window = g_new(float, n);
    random_tensor(random, "x.npy", shape, x, true);
    random_tensor(random, "w.npy", (Shape){1, .sizes = {n}}, window, false);
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: fft, problem: {axis: 1, real: %d, inverse: %d, shift: %d, type: %s}, "
        "inputs: {x: x.npy%s}, outputs: {y: y.npy}}",
        tried->set_up, tried->real, tried->inverse, tried->shift,
        tried->type ? tried->type : "float32", tried->has_window ? ", window: w.npy" : "");
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(Tensor) y = read_tensor(scratch_path("y.npy"));
    ck_assert(y->shape.rank == 3 && y->shape.sizes[1] == results && y->shape.sizes[2] == inner);

    // Integers come out divided by the next power of two from n, and right to a few counts.
    double scale = tried->type && !tried->inverse ? exp2(-ceil(log2(n))) : 1;
    double tolerance = tried->type ? 4 : 0.03 * (tried->inverse ? 1 : n) / sqrt(n);
    for (int column = 0; column < tried->outer * inner; column++) {
        for (int k = 0; k < results; k++) {
            int place = (k + (tried->shift ? results / 2 : 0)) % results;
            int index = (column / inner * results + place) * inner + column % inner;
            double complex expected = scale * direct_dft(tried, x, window, column, k);
            ck_assert_double_le(cabs(((float complex *)y->words)[index] - expected), tolerance);
        }
    }
}
END_TEST

static double cycles_of(const char *problem) {
    g_autoptr(json_t) report =
        timed_report_of("{machine: coolidge, kernel: fft, problem: {%s}}", problem);
    return report_number(report, "cycles");
}

START_TEST(costs_about_what_a_power_of_two_does) {
    double one = cycles_of("n: 1024") / 1024, many = cycles_of("n: 1024, batch: 40") / 1024;
    ck_assert_double_le(cycles_of("n: 1000") / 1000, 1.2 * one);
    ck_assert_double_le(cycles_of("n: 1536") / 1536, 1.2 * one);
    ck_assert_double_le(cycles_of("n: 1009") / 1009, 3 * one);
    ck_assert_double_le(cycles_of("n: 1000, batch: 40") / 1000, 1.2 * many);
    ck_assert_double_le(cycles_of("n: 1024, batch: 40, real: true") / 1024, 0.65 * many);
    ck_assert_double_le(cycles_of("n: 40, batch: 1024, axis: 0") / 1024, 1.3 * many);
}
END_TEST

START_TEST(counts_its_work) {
    g_autoptr(json_t) report =
        report_of("{machine: coolidge, kernel: fft, problem: {batch: 3, real: true, axis: 0}, "
                  "inputs: {window: {signal: window, samples: 64}}}");
    ck_assert_int_eq(integer_at(report, "ops.useful"), INT64_C(3) * (160 * 6 + 64));
    ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), INT64_C(3) * 33 * 8);
    assert_reruns(report);
}
END_TEST

#define CELLS(shape) "{signal: cells, shape: [" shape "], at: []}"

START_TEST(refuses_by_name) {
    static const char *const refusals[][2] = {
        {"problem: {real: true, inverse: true}", "problem.real is for the forward transform"},
        {"problem: {real: true}, inputs: {x: {signal: chirp}}", "is complex, but problem.real"},
        {"problem: {n: 33554431}", "no prime factor above 7 (a `pad` stage can make it 33554432)"},
        {"problem: {axis: 2}", "problem.axis is 2, but x has 2 axes"},
        {"inputs: {x: " CELLS("4, 6") ", window: " CELLS("4") "}", "but input x makes it 6"},
        {"inputs: {window: " CELLS("4, 6") "}", "one row or column"},
        {"mapping: {style: stream}, problem: {n: 1000}", "no power of two (use style: blocked"},
        {"mapping: {style: stream}, problem: {batch: 2, axis: 0}", "an axis other than the last"},
        {"mapping: {style: stream}, problem: {real: true}", "real input"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, refusals[i][1],
                       "{machine: coolidge, kernel: fft, %s}", refusals[i][0]);
}
END_TEST

// Radix 4 would need edge ports for its memory tiles.
START_TEST(a_window_takes_a_small_array_or_a_tile_for_each_transform) {
    g_autoptr(json_t) report = report_of("{machine: raw, kernel: fft, problem: {batch: %d}, "
                                         "inputs: {window: {signal: window, samples: 16}}}",
                                         _i ? 16 : 1);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "tiles.memory"), _i ? 16 : 4);
    assert_reruns(report);
}
END_TEST

static int pick(GRand *random, int least, int most) {
    return g_rand_int_range(random, least, most + 1);
}

// A stage's problem, for signals that are real if `real` is.
static char *random_modes(GRand *random, bool real, const char *type) {
    bool inverse = !real && g_rand_boolean(random);
    return g_strdup_printf("real: %d, inverse: %d, shift: %d, type: %s", real, inverse,
                           g_rand_boolean(random), type);
}

static const char *const types[] = {"float32", "int16", "float16", "int32", "bfloat16"};

static Tensor *output_of_chain(const char *chain, const char *fuse) {
    g_autofree char *text = g_strdup_printf("{%s, fuse: %s}", chain, fuse);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("chain.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s: %s", text, outcome->err);
    return read_tensor(scratch_path("y.npy"));
}

START_TEST(gives_the_same_bits_fused) {
    static const int lengths[] = {8, 12, 13, 15, 22, 40, 64};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int axis = _i % 3, n = lengths[_i % 7];
    bool real = _i % 2;
    Shape shape = {3, {3, 5, 6}, !real};
    shape.sizes[axis] = n;
    g_autofree float *x = g_new(float, shape_words(&shape));
    random_tensor(random, "x.npy", shape, x, true);
    const char *type = types[_i % 5];
    g_autofree char *modes = random_modes(random, real, type);
    g_autofree char *chain = g_strdup_printf(
        "machine: {base: coolidge, clusters: 2, pes_per_cluster: 3}, strip: %d, stages: ["
        "{name: a, kernel: convert, problem: {scale: 0.01, type: %s}, inputs: {x: x.npy}}, "
        "{name: b, kernel: fft, problem: {axis: %d, %s}, "
        " inputs: {x: {from: a}, window: {signal: window, samples: %d}}}, "
        "{name: c, kernel: convert, problem: {type: %s}, inputs: {x: {from: b}}, "
        " outputs: {y: y.npy}}]",
        pick(random, 4, 100), type, axis, modes, n, type);
    g_autoptr(Tensor) apart = output_of_chain(chain, "none");
    g_autoptr(Tensor) fused = output_of_chain(chain, _i % 4 ? "[[a, b, c]]" : "[[b, c]]");
    size_t bytes = (size_t)shape_words(&apart->shape) * sizeof(float);
    ck_assert_mem_eq(apart->words, fused->words, bytes);
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 4);
    g_autofree char *modes = random_modes(random, _i % 3 == 0, types[_i % 5]);
    int n = pick(random, 1, 60), batch = pick(random, 1, 4), chunk = pick(random, 16, 200);
    g_autofree char *window = g_strdup_printf("window: {signal: window, samples: %d}", n);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: fft, problem: {n: %d, batch: %d, axis: %d, %s}, "
        "mapping: {chunk: %d}, inputs: {%s}}",
        machine, n, batch, -(_i % 2), modes, chunk, g_rand_boolean(random) ? window : "");
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite =
        SUITE("fft_modes", costs_about_what_a_power_of_two_does, counts_its_work, refuses_by_name);
    suite_add_loop(suite, gives_the_direct_dft, G_N_ELEMENTS(cases));
    suite_add_loop(suite, a_window_takes_a_small_array_or_a_tile_for_each_transform, 2);
    suite_add_loop(suite, gives_the_same_bits_fused, 18);
    return suite_add_seeds(suite, is_sound_on_random_machines, 30);
}
