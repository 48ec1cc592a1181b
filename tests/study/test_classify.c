#include "models/pe/dataflow.h"
#include "study/classify/classify.h"
#include "study/classify/residue.h"
#include "study/experiment/file.h"
#include "tests/support/support.h"

// One task, which makes y[n] from x[n] with `body`.
typedef void Body(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n);

static Body *body;

static void run_body(ts_task *task, const void *arguments) {
    ts_buffer *const *buffers = arguments;
    body(task, buffers[0], buffers[1], ts_buffer_words(buffers[1]));
}

static void plan_body(ts_plan *plan) {
    ts_buffer **buffers = ts_host_memory(plan, 2, sizeof(ts_buffer *));
    buffers[0] = ts_tensor_buffer(plan, "y");
    buffers[1] = ts_tensor_buffer(plan, "x");
    ts_task_new(plan, (ts_task_def){run_body, buffers, .role = TS_MEMORY}, "all");
}

static const ts_kernel body_kernel = {
    "body",
    .problem = (const ts_parameter[]){{"n", TS_INTEGER, .preset = "8", .minimum = 1}, {0}},
    .inputs = (const ts_tensor[]){{"x", .shape = "n"}, {0}},
    .outputs = (const ts_tensor[]){{"y", .shape = "n"}, {0}},
    .stream = plan_body,
};

static ts_word power_at(ts_task *task, ts_buffer *x, int64_t gate) {
    if (gate < 0 || gate >= ts_buffer_words(x))
        return (ts_word){0};
    return ts_mul(task, ts_load(task, x, gate), ts_load(task, x, gate));
}

static void detect(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t gate, ts_word sum) {
    ts_word threshold = ts_div(task, sum, ts_constant(task, 3));
    ts_store(task, y, gate, ts_greater(task, power_at(task, x, gate), threshold));
}

static void cfar_with_direct_sums(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    for (int64_t gate = 0; gate < n; gate++) {
        ts_word sum = {0};
        for (int64_t i = 1; i <= n / 16; i++)
            sum = ts_add(task, ts_add(task, sum, power_at(task, x, gate - i)),
                         power_at(task, x, gate + i));
        detect(task, y, x, gate, sum);
    }
}

static void cfar_with_a_running_sum(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_word sum = {0};
    for (int64_t gate = 0; gate < n; gate++) {
        detect(task, y, x, gate, sum);
        sum = ts_sub(task, ts_add(task, sum, power_at(task, x, gate)),
                     power_at(task, x, gate - n / 16));
    }
}

// x[1] has a path to the output, but no say in it.
static void cancelling(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_word a = ts_load(task, x, 0), b = ts_load(task, x, 1), half = ts_constant(task, 0.5F);
    ts_word sum = ts_fms(task, b, half, ts_fma(task, b, ts_constant(task, 1.5F), a));
    ts_store(task, y, n - 1, ts_add(task, sum, ts_neg(task, b)));
}

// If |.|, max, min and > were linear, the middle terms would cancel.
static void nonlinear(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_word sum = {0}, previous = ts_load(task, x, 0);
    for (int64_t i = 1; i < n; i++) {
        ts_word next = ts_load(task, x, i);
        ts_word term = i < n / 4   ? ts_abs(task, ts_sub(task, previous, next))
                       : i < n / 2 ? ts_greater(task, previous, next)
                       : i % 2     ? ts_max(task, previous, next)
                                   : ts_neg(task, ts_min(task, previous, next));
        sum = ts_add(task, sum, term);
        previous = next;
    }
    ts_store(task, y, 0, sum);
}

static void selecting(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_word word;
    TS_APPLY(task, 1, TS_SELECT, ts_reg(&word), ts_each((ts_word){0}), ts_in(ts_range(x, 3, 1)),
             ts_in(ts_range(x, 2, 1)));
    TS_APPLY(task, 1, TS_SELECT, ts_in(ts_range(y, n - 1, 1)), ts_in(ts_range(x, 0, 1)),
             ts_in(ts_range(x, 1, 1)), ts_each(word));
}

static void norm(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_store(task, y, 0, ts_sqrt(task, ts_dot(task, ts_range(x, 0, n), ts_range(x, 0, n))));
}

static void normalising(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_word scale =
        ts_div(task, ts_constant(task, 1), ts_dot(task, ts_range(x, 0, n), ts_range(x, 0, n)));
    TS_APPLY(task, n, TS_MUL, ts_in(ts_range(y, 0, n)), ts_in(ts_range(x, 0, n)), ts_each(scale));
}

// Inputs are below 1, so the branch must never be taken.
static void branching(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        if (ts_is_greater(task, ts_load(task, x, i), ts_constant(task, 1)))
            ts_fault(task, "wrong branch");
    ts_store(task, y, 0, ts_load(task, x, 0));
}

// The counts are for n = 256.
static const struct {
    Body *body;
    const char *class;
    int64_t w, reachable;
} bodies[] = {
    {cfar_with_direct_sums, "constant", 33, 33},
    {cfar_with_a_running_sum, "linear", 17, 256},
    {cancelling, "bounded", 1, 2},
    {nonlinear, "linear", 256, 256},
    {selecting, "bounded", 3, 3},
    {norm, "linear", 256, 256},
    {normalising, "bounded", 1, 256},
    {branching, "bounded", 1, 1},
};

static const json_t *last_point(const json_t *result) {
    const json_t *points = json_object_get(result, "points");
    return json_array_get(points, json_array_size(points) - 1);
}

static json_t *assert_class(const Node *experiment, const ts_kernel *kernel, const char *class) {
    GError *error = NULL;
    g_autoptr(Classification) classification = classify_experiment(experiment, kernel, &error);
    ck_assert_msg(classification != NULL, "%s", error->message);
    json_t *result = classification_to_json(classification);
    if (class)
        ck_assert_str_eq(json_string_value(json_object_get(result, "class")), class);
    return result;
}

START_TEST(the_class_is_measured) {
    body = bodies[_i].body;
    g_autoptr(Node) experiment = experiment_of("{machine: stream, sweep: {problem.n: [256, 128]}}");
    g_autoptr(json_t) result = assert_class(experiment, &body_kernel, bodies[_i].class);
    ck_assert_int_eq(integer_at(last_point(result), "w"), bodies[_i].w);
    ck_assert_int_eq(integer_at(last_point(result), "w_reachable"), bodies[_i].reachable);
}

static const struct {
    const char *kernel, *class;
    int64_t n, w;
} built_in[] = {
    {"matmul", "constant", 32, 64},    {"qr", "constant", 32, 64},
    {"conv", "constant", 256, 128},    {"blur", "bounded", 128, 9},
    {"fft", "sub-linear", 1024, 2044}, {"cfar", "linear", 1024, 129},
    {"dot", "linear", 1024, 2048},     {"matmul-complex", "constant", 32, 128},
    {"solve", "constant", 32, 32},     {"cholesky", "constant", 32, 32},
};

START_TEST(built_in_kernels_have_their_classes_and_declare_their_w) {
    g_autoptr(Node) experiment = classify_read(built_in[_i / 2].kernel, NULL, NULL);
    bool is_stream = g_str_equal(node_get(experiment, "machine")->text, "stream");
    // Odd cases take the other style, which may repeat work and so be of another class.
    if (_i % 2)
        ck_assert(
            experiment_set(experiment, is_stream ? "machine=coolidge" : "machine=stream", NULL));
    g_autoptr(json_t) result =
        assert_class(experiment, NULL, _i % 2 ? NULL : built_in[_i / 2].class);
    ck_assert_int_eq(integer_at(last_point(result), "n"), built_in[_i / 2].n);
    ck_assert_int_eq(integer_at(last_point(result), "w"), built_in[_i / 2].w);
    size_t index;
    const json_t *point;
    json_array_foreach(json_object_get(result, "points"), index, point) {
        ck_assert_int_eq(integer_at(point, "w"), integer_at(point, "w_declared"));
        ck_assert(json_is_true(json_object_get(point, "verified")));
    }
}

START_TEST(residues_are_exact) {
    ck_assert_uint_eq(residue_of_float(3), 3);
    ck_assert_uint_eq(residue_multiply(residue_of_float(-0.25F), 4), RESIDUE_PRIME - 1);
    ck_assert_uint_eq(residue_multiply(residue_of_float(0x1p-149F), residue_of_float(0x1p127F)),
                      residue_invert(1 << 22));
}

static void endless(ts_task *task, ts_buffer *y, ts_buffer *x, int64_t n) {
    ts_word sum = ts_load(task, x, 0);
    TS_APPLY(task, n < 3 ? 1 : DATAFLOW_MAX_NODES, TS_NEG, ts_reg(&sum), ts_reg(&sum));
    ts_store(task, y, 0, sum);
}

START_TEST(a_size_whose_graph_is_too_large_is_left_out) {
    body = endless;
    g_autoptr(Node) experiment = experiment_of("{machine: stream, sweep: {problem.n: [1, 2, 3]}}");
    g_autoptr(json_t) result = assert_class(experiment, &body_kernel, "bounded");
    ck_assert_int_eq(integer_at(last_point(result), "n"), 2);
    ck_assert_uint_eq(json_array_size(json_object_get(result, "notes")), 1);
}

static const struct {
    const char *arguments;
    Status status;
    const char *part;
} commands[] = {
    {"configs/matmul.yaml", STATUS_DONE, "the class is constant"},
    {"configs/cfar.yaml --set problem.rows=1 --set inputs.x=none.npy", STATUS_DONE, "random data"},
    {"dot --set sweep.seed=[1,2] --json", STATUS_DONE, "only problem.n grows"},
    {"matmul --set sweep={problem.m:\\ [4,8]}", STATUS_DONE, "problem.m"},
    {"matmul --set sweep.problem.n=[8,1024]", STATUS_BAD_INPUT, "takes two sizes"},
    {"dot --set 'sweep.problem.n={from: 1, to: 99}'", STATUS_BAD_INPUT, "limit of 64 sizes"},
    {"dot --set sweep.problem.n=[0,8]", STATUS_BAD_INPUT, "problem.n must be"},
    {"dot --set stages=[a]", STATUS_BAD_INPUT, "not a pipeline"},
    {"cfar --set machine=coolidge --set mapping.chunk=1 --set sweep.problem.n=[64,128]",
     STATUS_DONE, "alone, the class would be linear"},
    {"dot4.cl", STATUS_BAD_INPUT, "cannot take OpenCL"},
    {"traffic", STATUS_BAD_INPUT, "no problem.n to grow"},
    {"matmult", STATUS_BAD_INPUT, "did you mean 'matmul'"},
};

START_TEST(the_command_says_what_it_did) {
    g_autoptr(Outcome) outcome = shell("tilesim classify %s 2>&1", commands[_i].arguments);
    assert_contains(outcome->out, commands[_i].part);
    ck_assert_int_eq(outcome->status, commands[_i].status);
}

Suite *test_suite(void) {
    Suite *suite =
        SUITE("classify", residues_are_exact, a_size_whose_graph_is_too_large_is_left_out);
    suite_add_loop(suite, the_class_is_measured, G_N_ELEMENTS(bodies));
    suite_add_loop(suite, built_in_kernels_have_their_classes_and_declare_their_w,
                   2 * G_N_ELEMENTS(built_in));
    return suite_add_loop(suite, the_command_says_what_it_did, G_N_ELEMENTS(commands));
}
