// What a run says of its files, and that it never writes over one that it reads.
#include "tests/support/support.h"

// In the test's folder. `text` must be in what it prints, on either stream.
static void assert_prints(const char *line, int status, const char *text) {
    g_autoptr(Outcome) outcome = shell("cd %s && { %s; } 2>&1", scratch_path(""), line);
    ck_assert_msg(outcome->status == status, "%s: exit %d: %.1500s", line, outcome->status,
                  outcome->out);
    assert_contains(outcome->out, text);
}

static const char *scratch_counting(const char *name, Shape shape) {
    float words[64];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = (float)i + 1;
    return scratch_tensor(name, shape, words);
}

#define FFT "machine: coolidge\nkernel: fft\n"

START_TEST(says_what_was_read_and_its_report_reads_the_same) {
    scratch_counting("adc.s16_be", (Shape){1, .sizes = {24}});
    scratch_file("y.csv", "re,im,gain\n32,36,9\n-8,0,9\n-4,-4,9\n0,-8,9\n");
    scratch_file(
        "a.yaml", FFT
        "inputs: {x: {file: adc.s16_be, format: cs16_be, offset: 2, count: 4, shape: [-1, 4]}}\n"
        "outputs: {y: {file: y.bin, format: cs8, expect: {file: y.csv, columns: [re, im]}}}");
    assert_prints("tilesim run a.yaml", 0, "Input       x: [1, 4] complex int16, from /");
    assert_prints("od -An -td1 -w8 y.bin | xargs", 0, "32 36 -8 0 -4 -4 0 -8");

    g_autoptr(Outcome) outcome = shell("tilesim run --json %s", scratch_path("a.yaml"));
    g_autoptr(json_t) report = json_loads(outcome->out, 0, NULL);
    g_autoptr(json_t) expected =
        json_pack("{ss ss ss ss sn s[ii] ss sb}", "stage", "fft", "name", "x", "file",
                  scratch_path("adc.s16_be"), "format", "cs16_be", "array", "shape", 1, 4, "type",
                  "int16", "complex", true);
    ck_assert(json_equal(entry_named(report, "inputs", "x"), expected));
    ck_assert_int_eq(json_dump_file(report_get(report, "experiment"), scratch_path("b.yaml"), 0),
                     0);
    g_autoptr(Outcome) again = shell("tilesim run --json %s", scratch_path("b.yaml"));
    ck_assert_str_eq(again->out, outcome->out);
}
END_TEST

static const struct {
    const char *kernel;
    Shape shape;
    int status;
    const char *note, *mend, *problem;
} short_axes[] = {
    {"fft",
     {2, .sizes = {8, 1}},
     0,
     "shape [8, 1], so fft works along an axis of only 1",
     "shape: [-1]",
     "n 8,"},
    {"fft",
     {2, .sizes = {8, 2}},
     0,
     "shape [8, 2], so fft works along an axis of only 2",
     "complex: true",
     "n 8,"},
    {"conv", {2, {8, 2}, true}, 0, "conv works along an axis of only 2", "transpose: true", "n 8,"},
    {"cfar",
     {2, .sizes = {64, 1}},
     2,
     "cfar works along an axis of only 1",
     "shape: [-1]",
     "n 64,"},
};

START_TEST(a_short_axis_gets_a_note_whose_mend_works) {
    scratch_counting("x.npy", short_axes[_i].shape);
    g_autofree char *text = g_strdup_printf("{machine: coolidge, kernel: %s, inputs: {x: x.npy}}",
                                            short_axes[_i].kernel);
    scratch_file("a.yaml", text);
    assert_prints("tilesim run a.yaml", short_axes[_i].status, short_axes[_i].note);
    assert_prints("tilesim run a.yaml", short_axes[_i].status, short_axes[_i].mend);
    g_autofree char *mended = g_strdup_printf(
        "tilesim run a.yaml --set 'inputs.x={file: x.npy, %s}' 2>notes && [ ! -s notes ]",
        short_axes[_i].mend);
    assert_prints(mended, 0, short_axes[_i].problem);
}
END_TEST

START_TEST(one_row_serves_for_all_with_its_axis_or_without) {
    scratch_counting("two.npy", (Shape){2, .sizes = {2, 3}});
    scratch_counting("one.npy", (Shape){2, .sizes = {1, 3}});
    scratch_file(
        "a.yaml",
        "{machine: coolidge, kernel: dot, inputs: {a: two.npy, b: one.npy}, outputs: {c: c.csv}}");
    assert_prints("tilesim run a.yaml && xargs <c.csv", 0, "\n14 32\n");
    assert_prints("tilesim run a.yaml --set 'inputs={a: one.npy, b: two.npy}' && xargs <c.csv", 0,
                  "\n14 32\n");
    assert_prints("tilesim run a.yaml --set kernel=conv --set 'inputs={x: two.npy, h: one.npy}' "
                  "--set 'outputs={y: y.csv}' && xargs <y.csv",
                  0, "\n1,4,10,12,9 4,13,28,27,18\n");
}
END_TEST

static const char *const replacements[] = {
    "tune a.yaml --budget 2 -o chip.yaml",
    "tune a.yaml --budget 2 -o x.bin",
    "tune a.yaml --budget 2 --set 'sweep={machine: [chip.yaml, other.yaml]}' -o other.yaml",
    "run a.yaml --trace base.yaml",
    "run a.yaml --trace link",
    "run a.yaml --trace t.json --set outputs.y='{file: t.json, format: csv}'",
    "run a.yaml --set outputs.y='{file: base.yaml, format: csv}'",
    "run a.yaml --set outputs.y='{file: ./a.yaml, format: csv}'",
    "run a.yaml --set inputs.x=r.sigmf-meta --set outputs.y='{file: r.sigmf-data, format: cf32}'",
    "run a.yaml --set sweep.points=points.csv --trace points.csv",
    "run own.yaml --trace inc/inner.h",
    "sweep a.yaml --set 'sweep={seed: [1]}' -o base.yaml",
    "sweep a.yaml --set 'sweep={seed: [1]}' --set inputs.x=r.sigmf-meta -o r.sigmf-data",
    "sweep own.yaml --set 'sweep={seed: [1]}' -o inc/inner.h",
};

START_TEST(no_output_replaces_a_file_that_was_read) {
    scratch_file("a.yaml",
                 "machine: chip.yaml\nkernel: fft\ninputs: {x: {file: x.bin, format: cs8}}");
    scratch_file("chip.yaml", "base: base.yaml");
    scratch_file("other.yaml", "base: coolidge");
    scratch_file("base.yaml", "base: coolidge");
    scratch_file("x.bin", "abcdefgh");
    scratch_file("r.sigmf-data", "abcdefgh");
    scratch_file("r.sigmf-meta", "{\"global\": {\"core:datatype\": \"ci8\"}}");
    scratch_file("points.csv", "seed\n1\n");
    scratch_file("own.yaml", "machine: coolidge\nkernel: k.cl\nproblem: {global: 1, options: -I "
                             "inc}\noutputs: {y: y.csv}");
    scratch_file("k.cl", "#include <inner.h>\nkernel void k(global int *y) { *y = SEVEN; }");
    assert_prints("mkdir inc && echo '#define SEVEN 7' >inc/inner.h && ln -s base.yaml link && "
                  "cksum inc/* *.* link >sums",
                  0, "");
    g_autofree char *line = g_strconcat("tilesim ", replacements[_i], NULL);
    assert_prints(line, 2, "output would replace");
    assert_prints("cksum inc/* *.* link | cmp - sums", 0, "");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("inputs", says_what_was_read_and_its_report_reads_the_same,
                         one_row_serves_for_all_with_its_axis_or_without);
    suite_add_loop(suite, a_short_axis_gets_a_note_whose_mend_works, G_N_ELEMENTS(short_axes));
    return suite_add_loop(suite, no_output_replaces_a_file_that_was_read,
                          G_N_ELEMENTS(replacements));
}
