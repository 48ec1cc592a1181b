#include "kernels/qr/qr.h"
#include "models/parts/buffer.h"
#include "tests/support/support.h"

#include <math.h>

extern const ts_kernel qr_kernel;

static const char *const set_ups[] = {
    "machine: coolidge, mapping: {team: 1}",
    "machine: coolidge, mapping: {team: 2, clusters: 1}",
    "machine: coolidge, mapping: {block: 1, concurrent: 3}",
    "machine: stream",
    "machine: raw, mapping: {r: 1}",
};

// Of full rank, of zeros, of rank 1, and with a zero on the diagonal.
static const float matrices[][4] = {{3, 1, 4, 2}, {0, 0, 0, 0}, {3, 6, 4, 8}, {0, 2, 1, 0}};
static const float triangles[][4] = {{5, 2.2F, 0, 0.4F}, {0, 0, 0, 0}, {5, 10, 0, 0}, {1, 0, 0, 2}};
static const Shape batch_shape = {4, .sizes = {2, 2, 2, 2}};

START_TEST(factors_each_matrix_of_a_users_batch) {
    g_autofree char *text = g_strdup_printf(
        "{%s, kernel: qr, problem: {form_q: true}, inputs: {a: %s}, outputs: {r: r.npy, q: q.npy}}",
        set_ups[_i], scratch_tensor("a.npy", batch_shape, (const float *)matrices));
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("run.yaml", text));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(Tensor) r = read_tensor(scratch_path("r.npy"));
    g_autoptr(Tensor) q = read_tensor(scratch_path("q.npy"));
    ck_assert_int_eq(r->shape.rank, 4);
    ck_assert_int_eq(q->shape.rank, 4);
    for (int i = 0; i < 16; i++) {
        ck_assert_float_eq_tol(fabsf(r->words[i]), triangles[i / 4][i % 4], 1e-5F);
        const float *row = q->words + (i - i % 2), *column = r->words + (i - i % 4 + i % 2);
        ck_assert_float_eq_tol(row[0] * column[0] + row[1] * column[2], matrices[i / 4][i % 4],
                               1e-5F);
    }
}
END_TEST

// ---- Expected values ----

// Each is two matrices. Both of the input are [[3, 1], [4, 2]].
static const struct {
    const char *r, *q; // or NULL
    bool is_right;
} expectations[] = {
    {"-5,-2.2\n0,0.4\n5,2.2\n0,0.4", NULL, true},
    {"5,2.2\n0,-0.4\n-5,-2.2\n0,-0.4", NULL, true},
    {"5,2.2\n0,0.4\n5,-2.2\n0,0.4", NULL, false},
    {"5,2.2\n0,0.41\n5,2.2\n0,0.4", NULL, false},
    {"0,0\n0,0\n5,2.2\n0,0.4", NULL, false},
    {NULL, "0.6,0.8\n0.8,-0.6\n-0.6,-0.8\n-0.8,0.6", true},
    {NULL, "0.6,0.8\n0.8,0.6\n-0.6,-0.8\n-0.8,0.6", false},
    {"-5,-2.2\n0,0.4\n5,2.2\n0,-0.4", "-0.6,-0.8\n-0.8,0.6\n0.6,0.8\n0.8,-0.6", true},
    // Either alone is right, but their product is not a.
    {"-5,-2.2\n0,0.4\n5,2.2\n0,0.4", "-0.6,-0.8\n-0.8,0.6\n0.6,0.8\n0.8,-0.6", false},
    // These take a complex problem.
    {"3+4j,1.32+1.76j\n0,0.4j\n5,2.2\n0,0.4",
     "0.36-0.48j,0.8j\n0.48-0.64j,-0.6j\n0.6,-0.8\n0.8,0.6", true},
    {"3+4j,1.32+1.76j\n0,0.4j\n5,2.2\n0,0.4",
     "0.36+0.48j,0.8j\n0.48+0.64j,-0.6j\n0.6,-0.8\n0.8,0.6", false},
    {"3+4j,1.32-1.76j\n0,0.4j\n5,2.2\n0,0.4", NULL, false},
};

static char *expectation_of(const char *output, const char *table) {
    if (!table)
        return g_strdup("");
    g_autofree char *name = g_strconcat(output, ".csv", NULL);
    return g_strdup_printf("%s: {expect: {file: %s, shape: [2, 2, 2]}}, ", output,
                           scratch_file(name, table));
}

START_TEST(expects_values_up_to_their_phases) {
    g_autofree char *r = expectation_of("r", expectations[_i].r);
    g_autofree char *q = expectation_of("q", expectations[_i].q);
    bool is_complex = expectations[_i].r && strchr(expectations[_i].r, 'j');
    const char *a = scratch_file("a.csv", "3,1\n4,2\n3,1\n4,2\n");
    for (int is_stream = 0; is_stream < 2; is_stream++) {
        g_autoptr(json_t) report = report_of(
            "{machine: %s, kernel: qr, problem: {form_q: %s, complex: %s}, inputs: {a: {file: %s, "
            "shape: [2, 2, 2]}}, outputs: {%s%s}}",
            is_stream ? "stream" : "coolidge", *q ? "true" : "false", is_complex ? "true" : "false",
            a, r, q);
        ck_assert_int_eq(json_is_true(report_get(report, "verified")), expectations[_i].is_right);
    }
}
END_TEST

// ---- The check ----

static const struct {
    const char *type, *output;
    int64_t number;
    double error;
    const char *place;
} faults[] = {
    {"float32", "r", 19, NAN, "r[2, 0, 1]"},   {"float32", "r", 13, NAN, "r[1, 1, 1]"},
    {"float32", "q", 44, NAN, "of matrix 2"},  {"float32", "q", 20, INFINITY, "of matrix 1"},
    {"float32", "r", 26, 1e-3, "r[2, 2, 2]"},  {"float16", "r", 26, 1e-2, "r[2, 2, 2]"},
    {"float16", "q", 44, 1e-2, "of matrix 2"}, {"bfloat16", "r", 10, 5e-2, "r[1, 0, 1]"},
};
static int fault;

static void spoil_and_check(ts_plan *plan) {
    ts_buffer *output = ts_tensor_buffer(plan, faults[fault].output);
    double value = ts_number_at(plan, output, faults[fault].number);
    float block[BLOCK_NUMBERS];
    buffer_store(output, faults[fault].number, value + faults[fault].error, block);
    qr_check(plan);
}

START_TEST(the_check_names_a_wrong_matrix) {
    fault = _i;
    ts_kernel spoilt = qr_kernel;
    spoilt.check = spoil_and_check;
    g_autoptr(Node) experiment = experiment_of("{machine: coolidge, problem: {batch: 3, m: 5, n: "
                                               "3, complex: false, form_q: true, type: %s}}",
                                               faults[_i].type);
    g_autoptr(json_t) report =
        report_of_experiment(experiment, (RunOptions){.kernel = &spoilt}, NULL);
    ck_assert(json_is_false(report_get(report, "verified")));
    assert_contains(json_string_value(report_get(report, "mismatch.place")), faults[_i].place);
}
END_TEST

// ---- Mappings ----

START_TEST(a_batch_fills_the_machine) {
    static const struct {
        const char *keys, *schedule;
        double efficiency;
    } cases[] = {
        {"machine: coolidge, problem: {batch: 240, m: 64, n: 16}", "strips", 0.6},
        {"machine: coolidge, problem: {batch: 20, m: 64, n: 16}", "strips", 0.25},
        {"machine: {base: coolidge, scratchpad.bytes: 128 KiB, l2.bytes: 0}, problem: {batch: 5, "
         "n: 128}",
         "panels", 0.35},
    };
    g_autoptr(json_t) report = report_of("{kernel: qr, %s}", cases[_i].keys);
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_str_eq(json_string_value(report_get(report, "experiment.mapping.schedule")),
                     cases[_i].schedule);
    ck_assert_uint_eq(json_array_size(report_get(report, "pes")), 80);
    ck_assert_double_ge(report_number(report, "efficiency_machine"), cases[_i].efficiency);
}
END_TEST

START_TEST(counts_the_work_of_each_matrix) {
    g_autoptr(json_t) report =
        report_of("{machine: stream, kernel: qr, problem: {batch: 7, m: 5, n: 3, complex: false}}");
    ck_assert_int_eq(integer_at(report, "ops.useful"), 7 * 2 * (45 - 9));
    ck_assert_int_eq(integer_at(report, "w"), 5);
}
END_TEST

static const char *const types[] = {"float32", "float16", "bfloat16", "float32"};

// With teams of 1 to 4, a fused stage has lone PEs, those that take two shares, or an idle member.
START_TEST(fuses_with_the_same_bits) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int n = g_rand_int_range(random, 1, 8), m = n + g_rand_int_range(random, 0, 9);
    int batch = g_rand_int_range(random, 1, 20);
    g_autofree char *stages = g_strdup_printf(
        "machine: {base: coolidge, clusters: 2, pes_per_cluster: 4}, stages: [{name: a, kernel: "
        "multiply, problem: {n: %d, batch: %d, complex: %s}}, {name: b, kernel: qr, problem: "
        "{type: %s}, "
        "mapping: {team: %d}, inputs: {a: {from: a, shape: [%d, %d, %d]}}}, {name: c, kernel: "
        "convert, "
        "inputs: {x: {from: b}}, outputs: {y: ",
        n, batch * m, _i % 3 ? "true" : "false", types[_i / 2], 1 + _i % 4, batch, m, n);
    g_autofree char *apart = g_strdup_printf("{fuse: none, %s apart.npy}}]}", stages);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("apart.yaml", apart));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(json_t) report =
        report_of("{fuse: [[a, b, c]], strip: %d, %s {expect: %s, tolerance: 0}}}]}",
                  g_rand_int_range(random, 1, 200), stages, scratch_path("apart.npy"));
    ck_assert(json_is_true(report_get(report, "verified")));
    ck_assert_uint_eq(json_array_size(report_get(report, "fused")), 1);
}
END_TEST

START_TEST(refuses_what_cannot_run) {
    static const char *const cases[][2] = {
        {"mapping: {team: 17}", "mapping.team is 17, but a cluster has 16 PEs"},
        {"problem: {n: 1024}, mapping: {schedule: strips}", "(use schedule: panels)"},
        {"problem: {batch: 9}, mapping: {concurrent: 6}",
         "6 matrices at a time need a cluster each"},
        {"problem: {batch: 9}, mapping: {style: stream, r: 4, concurrent: 3}",
         "3 arrays of r = 4 need 84 tiles"},
    };
    for (int i = 0; i < TS_COUNT(cases); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, cases[i][1], "{machine: coolidge, kernel: qr, %s}",
                       cases[i][0]);
    static const char *const unfused[][2] = {
        {"problem: {form_q: true}", "with form_q it has two outputs"},
        {"mapping: {schedule: panels}", "only schedule: strips fuses"},
    };
    for (int i = 0; i < TS_COUNT(unfused); i++)
        assert_refused(
            NULL, STATUS_BAD_INPUT, unfused[i][1],
            "{machine: coolidge, fuse: [[a, b]], stages: [{name: a, kernel: multiply, problem: "
            "{n: 4, batch: 6}}, {name: b, kernel: qr, %s, inputs: {a: {from: a}}}]}",
            unfused[i][0]);
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    static const char *const mappings[] = {
        "style: stream",
        "team: 1",
        "team: 5, buffers: 1",
        "schedule: panels",
        "style: stream, r: 2, concurrent: 2",
        "block: 2, chunk: 3, concurrent: 2",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    const char *mapping = mappings[_i % TS_COUNT(mappings)];
    g_autofree char *machine = random_machine(random, _i % 12 != 0 && _i % 12 != 10);
    int n = g_rand_int_range(random, 1, 7), m = n + g_rand_int_range(random, 0, 8);
    int batch = g_rand_int_range(random, 2, 6);
    if (_i % 12 == 1) {
        // Several matrices to a strip.
        m = n = 2;
        batch = 300;
    } else if (_i % 12 == 3) {
        // Tall enough for bands.
        m = 900;
        batch = 2;
    }
    bool is_complex = g_rand_boolean(random), forms_q = g_rand_boolean(random);
    g_autoptr(json_t) report = sound_report_of(
        NULL,
        "{machine: %s, kernel: qr, problem: {batch: %d, m: %d, n: %d, complex: %s, form_q: %s, "
        "type: %s}, "
        "mapping: {%s%s}}",
        machine, batch, m, n, is_complex ? "true" : "false", forms_q ? "true" : "false",
        types[g_rand_int_range(random, 0, 4)], mapping, _i % 12 == 1 ? ", clusters: 1" : "");
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

// The first release had no smaller layouts, so its experiments may name these tasks.
START_TEST(a_placement_finds_its_tasks) {
    static const char *const cases[] = {
        "problem: {n: 8}, mapping: {placement: {worker_0_7: [0, 9]}}",
        "problem: {m: 640, n: 4}, mapping: {placement: {worker_4_7: [4, 9]}}",
        "problem: {n: 8}, mapping: {style: stream, placement: {tile_6_6: [4, 9]}}",
    };
    g_autoptr(json_t) report = report_of("{machine: coolidge, kernel: qr, %s}", cases[_i]);
    ck_assert(json_is_true(report_get(report, "verified")));
    assert_reruns(report);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("qr of a batch", counts_the_work_of_each_matrix, refuses_what_cannot_run);
    suite_add_loop(suite, factors_each_matrix_of_a_users_batch, TS_COUNT(set_ups));
    suite_add_loop(suite, expects_values_up_to_their_phases, TS_COUNT(expectations));
    suite_add_loop(suite, the_check_names_a_wrong_matrix, TS_COUNT(faults));
    suite_add_loop(suite, a_batch_fills_the_machine, 3);
    suite_add_loop(suite, fuses_with_the_same_bits, 8);
    suite_add_loop(suite, a_placement_finds_its_tasks, 3);
    return suite_add_seeds(suite, is_sound_on_random_machines, 24);
}
