// Test signals, and the shapes that a stage gives another's output.
#include "tests/support/support.h"

#include <complex.h>
#include <math.h>

static Tensor *values_of(const char *signal) {
    g_autofree char *text = g_strdup_printf(
        "{machine: coolidge, kernel: convert, inputs: {x: {signal: %s}}, outputs: {y: y.npy}}",
        signal);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("e.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    return read_tensor(scratch_path("y.npy"));
}

static const struct {
    const char *signal, *shape;
    float words[12];
} on_paper[] = {
    {"steering, channels: 4, angle: 30", "[4, 1]", {1, 0, 0, 1, -1, 0, 0, -1}},
    {"window, samples: 4", "[4]", {0, 0.5F, 1, 0.5F}},
    {"window, kind: hamming, samples: 4", "[4]", {0.08F, 0.54F, 1, 0.54F}},
    {"window, kind: blackman, samples: 4, counts: 100", "[4]", {0, 34, 100, 34}},
    {"table, values: [[[1, -2]], [[3.5, 4]]]", "[2, 1, 2]", {1, -2, 3.5F, 4}},
    {"boxes, height: 3, width: 4, background: 7, "
     "boxes: [{top: 1, height: 2, width: 3, level: 300}, {top: 2, left: 2, level: 1}]",
     "[3, 4]",
     {7, 7, 7, 7, 255, 255, 255, 7, 255, 255, 1, 7}},
    {"beats, channels: 1, chirps: 2, samples: 4, noise: 0, "
     "targets: [{range: 1, doppler: 1, amplitude: 2}]",
     "[1, 2, 4]",
     {2, 0, -2, 0, -2, 0, 2, 0}},
    {"beats, channels: 2, chirps: 1, samples: 2, complex: true, noise: 0, "
     "targets: [{range: 1, angle: -30}]",
     "[2, 1, 2]",
     {1, 0, -1, 0, 0, -1, 0, 1}},
    // The middle of a chirp of two samples is 1, and its start is i.
    {"echoes, channels: 2, pulses: 1, gates: 3, samples: 2, noise: 0, "
     "targets: [{gate: 1, angle: 30}]",
     "[2, 1, 3]",
     {0, 0, 0, 1, 1, 0, 0, 0, -1, 0, 0, 1}},
};

START_TEST(has_the_values_worked_out_on_paper) {
    g_autoptr(Tensor) tensor = values_of(on_paper[_i].signal);
    g_autofree char *shape = shape_text(&tensor->shape);
    ck_assert_str_eq(shape, on_paper[_i].shape);
    for (int64_t i = 0; i < shape_words(&tensor->shape); i++)
        ck_assert_float_eq_tol(tensor->words[i], on_paper[_i].words[i], 1e-6F);
}
END_TEST

static double rms_of(const Tensor *tensor) {
    double sum = 0;
    for (int64_t i = 0; i < shape_words(&tensor->shape); i++)
        sum += tensor->words[i] * tensor->words[i];
    return sqrt(sum / (double)shape_elements(&tensor->shape));
}

START_TEST(a_jammer_is_noise_from_one_angle) {
    g_autoptr(Tensor) cube = values_of("echoes, channels: 2, pulses: 4, gates: 1000, noise: 0, "
                                       "jammers: [{angle: 30, amplitude: 5}]");
    const float complex *samples = (const float complex *)cube->words;
    for (int i = 0; i < 4000; i++)
        ck_assert_float_lt(cabsf(samples[4000 + i] - I * samples[i]), 1e-5F);
    ck_assert_double_eq_tol(rms_of(cube), 5, 0.15);
}
END_TEST

START_TEST(the_next_channel_sees_the_clutter_of_the_next_pulse) {
    g_autoptr(Tensor) cube =
        values_of("echoes, channels: 2, pulses: 2, gates: 2000, noise: 0, clutter: 3");
    const float complex *samples = (const float complex *)cube->words;
    for (int gate = 0; gate < 2000; gate++) {
        ck_assert(samples[4000 + gate] == samples[2000 + gate]);
        ck_assert(samples[2000 + gate] != samples[gate]);
    }
    ck_assert_double_eq_tol(rms_of(cube), 3, 0.1);
}
END_TEST

START_TEST(beats_have_the_noise_that_is_asked_for) {
    g_autoptr(Tensor) real = values_of("beats, chirps: 16, noise: 2");
    g_autoptr(Tensor) both = values_of("beats, chirps: 16, noise: 2, complex: true");
    ck_assert_double_eq_tol(rms_of(real), 2, 0.07);
    ck_assert_double_eq_tol(rms_of(both), 2, 0.07);
}
END_TEST

static const char *const refused[][2] = {
    {"table", "a table needs values"},
    {"table, values: [[1, 2], [3]]", "this must be a list of 2"},
    {"table, values: [1, x]", "a table's value"},
    {"table, values: [1, [2]]", "a table's value"},
    {"boxes, height: 4, width: 4, boxes: [{top: 2, height: 3}]", "within the picture of [4, 4]"},
    {"echoes, jammers: [{angle: 100}]", "jammer.angle"},
    {"beats, targets: [{gate: 1}]", "gate"},
};

START_TEST(a_wrong_one_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT, refused[_i][1],
                   "{machine: coolidge, kernel: convert, inputs: {x: {signal: %s}}}",
                   refused[_i][0]);
}
END_TEST

#define RESHAPED                                                                                   \
    "{machine: coolidge, fuse: %s, stages: ["                                                      \
    "{name: a, kernel: convert, inputs: {x: {signal: table, values: [[1, 2, 3], [4, 5, 6]]}}},"    \
    "{name: b, kernel: transpose, inputs: {x: {from: a, shape: %s}},"                              \
    " outputs: {y: {expect: {signal: table, values: [[1, 3, 5], [2, 4, 6]]}}}}]}"

START_TEST(a_stage_reads_another_in_a_shape_of_its_own) {
    g_autoptr(json_t) report = sound_report_of(NULL, RESHAPED, _i ? "[[a, b]]" : "none", "[-1, 2]");
    assert_reruns(report);
}
END_TEST

START_TEST(a_single_number_is_a_row_of_one) {
    json_decref(sound_report_of(
        NULL, "{machine: coolidge, stages: ["
              "{name: mean, kernel: reduce, problem: {op: mean}, inputs: {x: &x {signal: table, "
              "values: [1, 2, 6]}}},"
              "{kernel: add, problem: {subtract: true}, inputs: {a: *x, b: {from: mean}},"
              " outputs: {c: {expect: {signal: table, values: [-2, -1, 3]}}}}]}"));
}
END_TEST

START_TEST(that_takes_no_time) {
    static const char form[] =
        "{machine: coolidge, fuse: none, stages: [{name: a, kernel: convert, problem: {n: 64, "
        "batch: 32}}, {name: b, kernel: fft, inputs: {x: {from: a%s}}}]}";
    g_autoptr(json_t) plain = report_of(form, "");
    g_autoptr(json_t) reshaped = report_of(form, ", shape: [4, -1, 64]");
    ck_assert_int_eq(integer_at(reshaped, "cycles"), integer_at(plain, "cycles"));
}
END_TEST

START_TEST(a_shape_that_does_not_fit_is_refused) {
    assert_refused(NULL, STATUS_BAD_INPUT,
                   "a.y has shape [2, 3]: it holds 6 values, which do not make [-1, 4]", RESHAPED,
                   "none", "[-1, 4]");
    assert_refused(NULL, STATUS_BAD_INPUT, "only one of them may be -1", RESHAPED, "none",
                   "[-1, -1]");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("signals", a_jammer_is_noise_from_one_angle,
                         the_next_channel_sees_the_clutter_of_the_next_pulse,
                         beats_have_the_noise_that_is_asked_for, that_takes_no_time,
                         a_single_number_is_a_row_of_one, a_shape_that_does_not_fit_is_refused);
    suite_add_loop(suite, has_the_values_worked_out_on_paper, G_N_ELEMENTS(on_paper));
    suite_add_loop(suite, a_wrong_one_is_refused, G_N_ELEMENTS(refused));
    return suite_add_loop(suite, a_stage_reads_another_in_a_shape_of_its_own, 2);
}
