#include "tests/support/support.h"

#include <complex.h>
#include <math.h>

static const char *const set_ups[] = {
    "machine: stream, mapping: {radix: 2}",
    "machine: stream, mapping: {radix: 4}",
    "machine: stream, mapping: {radix: 8}",
    "machine: stream, mapping: {radix: 2, r: 4}",
    "machine: raw",
    "machine: coolidge, mapping: {style: stream, radix: 8, group: 4}",
    "machine: coolidge, mapping: {radix: 2}",
    "machine: coolidge, mapping: {radix: 4, chunk: 32}",
    "machine: coolidge, mapping: {radix: 8}",
};

static Tensor *transform_of(const char *set_up, const char *path, bool inverse) {
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: fft, problem: {inverse: %d}, inputs: {x: %s}, outputs: {y: y.npy}}", set_up,
        inverse, path);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    return read_tensor(scratch_path("y.npy"));
}

START_TEST(gives_the_direct_dft) {
    enum { N = 128, POINTS = 2 * 3 * N };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float complex x[POINTS];
    for (int i = 0; i < POINTS; i++)
        x[i] = (float complex)(g_rand_double(random) + I * g_rand_double(random));
    bool inverse = _i % 2;
    const char *path =
        scratch_tensor("x.npy", (Shape){3, .sizes = {2, 3, N}, .is_complex = true}, (float *)x);
    g_autoptr(Tensor) y = transform_of(set_ups[_i / 2], path, inverse);
    ck_assert(y->shape.rank == 3 && y->shape.sizes[1] == 3 && y->shape.is_complex);
    for (int i = 0; i < POINTS; i++) {
        double complex sum = 0;
        for (int j = 0; j < N; j++)
            sum += x[i / N * N + j] * cexp((inverse ? 2 : -2) * M_PI * I * (i * j % N) / N);
        double error = cabs(((float complex *)y->words)[i] * (inverse ? N : 1) - sum);
        ck_assert_double_le(error, 1e-4);
    }
}
END_TEST

START_TEST(takes_real_samples) {
    const char *path = scratch_tensor("x.npy", (Shape){1, .sizes = {4}}, (float[]){1, 2, 3, 4});
    g_autoptr(Tensor) y = transform_of(set_ups[_i], path, false);
    const float expected[] = {10, 0, -2, 2, -2, 0, -2, -2};
    for (int i = 0; i < 8; i++)
        ck_assert_float_eq(y->words[i], expected[i]);
}
END_TEST

// The filter's spectrum and the product are worked out here; both transforms are simulated.
START_TEST(gives_the_hpec_filter) {
    const char *path = reference_path("hpec/fdfir_x.npy");
    const char *set_up = _i ? "machine: coolidge" : "machine: stream";
    g_autoptr(Tensor) spectrum = transform_of(set_up, path, false);
    g_autoptr(Tensor) h = read_tensor(reference_path("hpec/fdfir_h.npy"));
    g_autoptr(Tensor) expected = read_tensor(reference_path("hpec/fdfir_y.npy"));
    int64_t n = spectrum->shape.sizes[1], taps = h->shape.sizes[1];
    int64_t words = shape_words(&spectrum->shape);
    for (int64_t i = 0; i < words / 2; i++) {
        double complex gain = 0;
        for (int64_t j = 0; j < taps; j++)
            gain += ((float complex *)h->words)[i / n * taps + j] *
                    cexp(-2 * M_PI * I * (double)(i * j % n) / (double)n);
        ((float complex *)spectrum->words)[i] *= (float complex)gain;
    }
    g_autoptr(Tensor) y =
        transform_of(set_up, scratch_tensor("product.npy", spectrum->shape, spectrum->words), true);
    float largest = 0, error = 0;
    for (int64_t i = 0; i < words; i++) {
        largest = fmaxf(largest, fabsf(expected->words[i]));
        error = fmaxf(error, fabsf(y->words[i] - expected->words[i]));
    }
    ck_assert_float_le(error, 1e-5F * largest);
}
END_TEST

static double stream_efficiency(int radix, int r) {
    g_autoptr(json_t) report = report_of("{machine: stream, kernel: fft, problem: {n: 4096, batch: "
                                         "64}, mapping: {radix: %d, r: %d}}",
                                         radix, r);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "ops.useful"), INT64_C(5) * 4096 * 12 * 64);
    ck_assert_int_eq(integer_at(report, "tiles.compute"), (int64_t)r * r);
    ck_assert_int_eq(integer_at(report, "tiles.memory"), INT64_C(2) * r);
    return report_number(report, "efficiency");
}

START_TEST(nears_the_limits_of_the_slides) {
    static const double least[] = {0.49, 0.55, 0.45};
    static const double limits[] = {10 / 10.0 * 2 / 4, 40 / 48.0 * 4 / 6, 120 / 176.0 * 8 / 10};
    double efficiency = stream_efficiency(2 << _i, 2 << _i);
    ck_assert_double_ge(efficiency, least[_i]);
    ck_assert_double_le(efficiency, limits[_i]);
}
END_TEST

// Between two tiles a butterfly is 5 or 6 words, whatever their shares of its 10 operations.
START_TEST(radix_2_loses_on_a_larger_array) {
    ck_assert_double_eq_tol(stream_efficiency(2, 4), 10.0 / (5 * 6), 0.005);
    ck_assert_double_eq_tol(stream_efficiency(2, 8), 10.0 / (6 * 10), 0.005);
}
END_TEST

START_TEST(keeps_ddr_busy) {
    static const struct {
        int n, batch, trips;
        double most; // of the DDR time
    } cases[] = {{64, 4096, 1, 1.1},
                 {4096, 64, 1, 1.1},
                 {1 << 20, 1, 2, 1.1},
                 {1024, 16, 1, 1.5},
                 {65536, 16, 1, 1.5}};
    g_autoptr(json_t) report = report_of(
        "{machine: {base: coolidge, ddr.device: flat}, kernel: fft, problem: {n: %d, batch: %d}}",
        cases[_i].n, cases[_i].batch);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 80);
    ck_assert_int_eq(integer_at(report, "metrics.trips"), cases[_i].trips);
    double ddr_cycles = 16.0 * cases[_i].n * cases[_i].batch * cases[_i].trips / (2 * 23);
    ck_assert_double_ge(report_number(report, "cycles"), ddr_cycles);
    ck_assert_double_le(report_number(report, "cycles"), cases[_i].most * ddr_cycles);
}
END_TEST

static int64_t cycles_with(const char *machine, const char *mapping) {
    g_autoptr(json_t) report =
        report_of("{machine: %s, kernel: fft, problem: {n: 1024, batch: 128}, mapping: {%s}}",
                  machine, mapping);
    return integer_at(report, "cycles");
}

START_TEST(gains_from_overlap_and_from_shared_twiddles) {
    ck_assert_int_lt(cycles_with("coolidge", "buffers: 2"), cycles_with("coolidge", "buffers: 1"));
    ck_assert_int_lt(cycles_with("stream", "group: 128"), cycles_with("stream", "group: 2"));
}
END_TEST

START_TEST(fills_raw_or_keeps_within_its_caches) {
    g_autoptr(json_t) report = sound_report_of(NULL, "{machine: raw, kernel: fft}");
    ck_assert_int_eq(integer_at(report, "tiles.compute"), 16);
    ck_assert_int_lt(4 * cycles_with("raw", "radix: 2"),
                     cycles_with("raw", "radix: 2, group: 128"));
}
END_TEST

// A deadlock depends on the buffers and the shapes of the stages alone, and these are all of them.
START_TEST(runs_every_size_with_one_word_of_buffer) {
    static const int edges[] = {1, 2, 3, 4, 8, 13};
    for (int bits = 0; bits <= 8; bits++) {
        for (int inverse = 0; inverse < 2; inverse++) {
            g_autoptr(json_t) report = report_of(
                "{machine: {base: stream, noc.buffer_flits: 1}, kernel: fft, problem: {n: %d, "
                "batch: 3, inverse: %d}, mapping: {r: %d}}",
                1 << bits, inverse, edges[_i]);
            ck_assert(json_is_true(report_get(report, "verified")));
        }
    }
}
END_TEST

START_TEST(defaults_suit_small_machines) {
    static const char *const machines[] = {
        "{base: coolidge, scratchpad.bytes: 512}",
        "{base: coolidge, scratchpad.bytes: 16 KiB}",
        "{base: coolidge, clusters: 1, pes_per_cluster: 1}",
        "{base: stream, noc: {columns: 3, rows: 1}}",
        "{base: stream, noc: {columns: 4, rows: 4}, pe.register_words: 16}",
    };
    json_decref(sound_report_of(NULL, "{machine: %s, kernel: fft, problem: {n: 512, batch: 2}}",
                                machines[_i]));
}
END_TEST

START_TEST(refuses_what_it_cannot_do) {
    static const char *const cases[][2] = {
        {"problem: {n: 0}", "problem.n"},
        {"problem: {n: 134217728}", "67108864"},
        {"mapping: {radix: 3}", "2, 4"},
        {"mapping: {style: stream, radix: 4, r: 8}", "radix 4 runs on an array of that edge"},
        {"mapping: {style: stream, radix: 8, clusters: 4}", "needs 64 compute and 16 memory tiles"},
        {"mapping: {style: stream}, problem: {n: 1048576}", "does not fit"},
        {"mapping: {chunk: 1048576}, problem: {batch: 1024}", "does not fit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, cases[i][1], "{machine: coolidge, kernel: fft, %s}",
                       cases[i][0]);
}
END_TEST

START_TEST(an_overflow_fails_the_check) {
    g_autoptr(json_t) report =
        report_of("{machine: stream, kernel: fft, inputs: {x: %s}}",
                  scratch_tensor("x.npy", (Shape){1, .sizes = {2}}, (float[]){3e38F, 3e38F}));
    ck_assert(json_is_false(report_get(report, "verified")));
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 3);
    bool is_blocked = _i % 3 == 2;
    int radix = 2 << g_rand_int_range(random, 0, _i % 3 == 1 ? 2 : 3);
    int r = radix == 2 ? g_rand_int_range(random, 1, 5) : radix;
    int bits = g_rand_int_range(random, 0, 10), batch = g_rand_int_range(random, 1, 14 - bits);
    int group = g_rand_int_range(random, 1, 14), chunk = g_rand_int_range(random, 8, 600);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: fft, problem: {n: %d, batch: %d, inverse: %d}, "
        "mapping: {style: %s, radix: %d, r: %d, group: %d, chunk: %d, buffers: %d}}",
        machine, 1 << bits, batch, _i % 2, is_blocked ? "blocked" : "stream", radix, r, group,
        chunk, g_rand_int_range(random, 1, 3));
    ck_assert(json_is_true(report_get(report, "verified")));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("fft", gains_from_overlap_and_from_shared_twiddles,
                         refuses_what_it_cannot_do, an_overflow_fails_the_check);
    suite_add_large(suite, radix_2_loses_on_a_larger_array, 1);
    suite_add_large(suite, fills_raw_or_keeps_within_its_caches, 1);
    suite_add_loop(suite, gives_the_direct_dft, 2 * G_N_ELEMENTS(set_ups));
    suite_add_loop(suite, takes_real_samples, G_N_ELEMENTS(set_ups));
    suite_add_reference(suite, gives_the_hpec_filter, 2);
    suite_add_large(suite, nears_the_limits_of_the_slides, 3);
    suite_add_large(suite, keeps_ddr_busy, 5);
    suite_add_loop(suite, runs_every_size_with_one_word_of_buffer, 6);
    suite_add_loop(suite, defaults_suit_small_machines, 5);
    return suite_add_seeds(suite, is_sound_on_random_machines, 75);
}
