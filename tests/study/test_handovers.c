// What one stage hands to the next is moved and converted by the machine, at a cost.
#include "tests/support/support.h"

static const char *kernels_path(void) {
    return scratch_file("stages.cl",
                        "__kernel void ramp(__global uchar *y) {"
                        " y[get_global_id(0)] = get_global_id(0) % 251; }\n"
                        "__kernel void copy(__global const float *x, __global float *y) {"
                        " y[get_global_id(0)] = x[get_global_id(0)]; }\n");
}

static const json_t *first_conversion(const json_t *report, const char *handover) {
    return json_array_get(report_get(entry_named(report, "handovers", handover), "conversions"), 0);
}

static const char *const memories[] = {"ddr", "scratchpad"};

START_TEST(bytes_become_floats_on_the_pes) {
    enum { COUNT = 65536 };
    static float ramp[COUNT];
    for (int i = 0; i < COUNT; i++)
        ramp[i] = (float)(i % 251);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: coolidge, handover: %s, stages: [{name: ramp, kernel: %s, outputs: {y: {}},"
        " problem: {entry: ramp, global: 65536, args: {y: {shape: 65536}}}},"
        " {kernel: magnitude, inputs: {x: {from: ramp.y}}, outputs: {y: {expect: %s}}}]}",
        memories[_i], kernels_path(),
        scratch_tensor("ramp.npy", (Shape){1, .sizes = {COUNT}}, ramp));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_eq(integer_at(entry_named(report, "handovers", "ramp.y"), "bytes"), COUNT);
    const json_t *conversion = first_conversion(report, "ramp.y");
    ck_assert_str_eq(text_at(conversion, "from"), "uint8");
    ck_assert_str_eq(text_at(conversion, "to"), "float32");
    // No less than 80 PEs with 2 lanes need.
    ck_assert_int_gt(integer_at(conversion, "cycles"), COUNT / 160);
    // The bytes, then the floats made of them, then the result.
    if (_i == 0)
        ck_assert_int_eq(integer_at(report, "bytes.ddr_written"), COUNT + 2 * 4 * COUNT);

    const json_t *unchecked = report_get(report, "unchecked");
    ck_assert_uint_eq(json_array_size(unchecked), 1);
    ck_assert_str_eq(json_string_value(json_array_get(unchecked, 0)), "ramp");
}
END_TEST

static const char *const machines[] = {"coolidge", "stream", "raw"};

// The transform of (1, 2, 3, 4) is (10, -2 + 2i, -2, -2 - 2i), whose squared magnitudes are these.
static char *real_to_complex(const char *machine) {
    return g_strdup_printf(
        "{machine: %s, frames: 2, stages: [{kernel: pad, problem: {length: 4}, inputs: {x: %s}},"
        " {kernel: fft, inputs: {x: {from: pad}}}, {kernel: magnitude, problem: {squared: true},"
        " inputs: {x: {from: fft}}, outputs: {y: {expect: %s, tolerance: 0}}}]}",
        machine, scratch_file("x.csv", "1,2,3,4"), scratch_file("y.csv", "100,8,4,8"));
}

START_TEST(real_numbers_become_complex_at_a_cost) {
    g_autofree char *text = real_to_complex(machines[_i]);
    g_autoptr(json_t) report = sound_report_of(NULL, "%s", text);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_int_gt(integer_at(first_conversion(report, "pad.y"), "cycles"), 0);
    ck_assert_ptr_null(first_conversion(report, "fft.y"));
    ck_assert_uint_eq(json_array_size(report_get(report, "unchecked")), 0);
}
END_TEST

START_TEST(a_conversion_can_be_traced_viewed_and_explained) {
    g_autofree char *text = real_to_complex(machines[_i]);
    scratch_file("run.yaml", text);
    g_autoptr(Outcome) outcome = shell(
        "cd %s && tilesim run run.yaml --trace t.json && tilesim view run.yaml --at 20 -o v.svg"
        " && tilesim explain run.yaml",
        scratch_path(""));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    assert_contains(outcome->out, "Bottleneck");
}
END_TEST

static char *placed_after_pad(void) {
    return g_strdup_printf(
        "{machine: coolidge, handover: ddr, stages: [{kernel: pad, problem: {n: 4096, length: "
        "4096}},"
        " {name: copy, kernel: %s, problem: {entry: copy, global: 4096, args: {y: {shape: 4096}}},"
        " inputs: {x: {from: pad}}, outputs: {y: {}}, mapping: {in_scratchpad: {x: 0, y: 0}}}]}",
        kernels_path());
}

// x comes from another stage, so DMA must fetch it. y goes to the host, whose transfer it is.
START_TEST(a_buffer_reaches_a_scratchpad_by_dma_or_from_the_host) {
    g_autofree char *text = placed_after_pad();
    g_autoptr(json_t) report = sound_report_of(NULL, "%s", text);
    const json_t *stage = entry_named(report, "stages", "copy");
    ck_assert_int_eq(integer_at(stage, "bytes.ddr_read"), 16384);
    ck_assert_int_eq(integer_at(stage, "bytes.ddr_written"), 0);
    // A latency of 1100 cycles, and 16,384 bytes at 28.6 a cycle.
    ck_assert_int_eq(integer_at(stage, "metrics.host_read_cycles"), 1100 + 573);
}
END_TEST

START_TEST(the_summary_names_stages_without_a_check) {
    g_autofree char *text = placed_after_pad();
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_int_eq(outcome->status, 0);
    assert_contains(outcome->out, "Not checked copy");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("handovers", a_buffer_reaches_a_scratchpad_by_dma_or_from_the_host,
                         the_summary_names_stages_without_a_check);
    suite_add_loop(suite, bytes_become_floats_on_the_pes, TS_COUNT(memories));
    suite_add_loop(suite, real_numbers_become_complex_at_a_cost, TS_COUNT(machines));
    return suite_add_loop(suite, a_conversion_can_be_traced_viewed_and_explained,
                          TS_COUNT(machines));
}
