// The methods, the second dimension, the edges and the false-alarm rate.
#include "tests/support/support.h"

#include <math.h>

static const char *const methods[] = {"ca", "go", "so", "os"};
static const char *const edges[] = {"truncate", "wrap", "skip"};
enum { CA, GO, SO, OS };
enum { TRUNCATE, WRAP, SKIP };

static void assert_verified(const json_t *report) {
    g_autofree char *mismatch = json_dumps(report_get(report, "mismatch"), JSON_ENCODE_ANY);
    ck_assert_msg(json_is_true(report_get(report, "verified")), "%s", mismatch);
}

// Gate 3 has 2, 2 before it and 6, 10 after: halves of 2 and 8, a mean of 5, and 6 in third place.
START_TEST(each_method_has_its_own_noise) {
    static const float noise[] = {[CA] = 5, [GO] = 8, [SO] = 2, [OS] = 6};
    float over = 3 * noise[_i] + 0.5F, under = 3 * noise[_i] - 0.5F;
    const char *path = scratch_tensor("x.npy", (Shape){2, .sizes = {2, 7}},
                                      (float[]){2, 2, 99, over, 99, 6, 10, //
                                                2, 2, 99, under, 99, 6, 10});
    g_autoptr(json_t) report =
        report_of("{machine: coolidge, kernel: cfar, problem: {method: %s, window: 2, guard: 1, "
                  "mu: 3, power: true, edges: skip}, inputs: {x: %s}, outputs: {detections: "
                  "{expect: {signal: cells, shape: [2, 7], at: [[0, 3]]}}}}",
                  methods[_i], path);
    assert_verified(report);
}
END_TEST

typedef struct {
    int length, window, guard, edges;
} Axis;

typedef struct {
    int method, rank, matrices;
    Axis down, across;
} Problem;

static Axis random_axis(GRand *random, bool has_window, int most_length) {
    int window = has_window ? g_rand_int_range(random, 1, 8) : 0;
    int guard = g_rand_int_range(random, 0, 3);
    return (Axis){2 * (window + guard) + g_rand_int_range(random, 1, most_length), window, guard,
                  g_rand_int_range(random, 0, 5) % 3};
}

static int training_cells(const Problem *p) {
    return (2 * (p->down.window + p->down.guard) + 1) *
               (2 * (p->across.window + p->across.guard) + 1) -
           (2 * p->down.guard + 1) * (2 * p->across.guard + 1);
}

// A third are in one dimension, and some have no window along one axis.
static Problem random_problem(GRand *random, int number) {
    Problem p = {number % 4, .matrices = g_rand_int_range(random, 1, 4),
                 .down = random_axis(random, number % 7 != 1, 12),
                 .across = random_axis(random, number % 7 != 2 || number % 3 == 0, 30)};
    if (number % 3 == 0)
        p.down = (Axis){.length = 3};
    p.rank = g_rand_int_range(random, 1, training_cells(&p) + 1);
    return p;
}

static char *keys_of(const Problem *p) {
    return g_strdup_printf("method: %s, rank: %d, window: %d, guard: %d, edges: %s, window_rows: "
                           "%d, guard_rows: %d, edges_rows: %s",
                           methods[p->method], p->rank, p->across.window, p->across.guard,
                           edges[p->across.edges], p->down.window, p->down.guard,
                           edges[p->down.edges]);
}

// -1 if there is none.
static int neighbour(Axis axis, int position) {
    if (axis.edges == WRAP)
        return (position + axis.length) % axis.length;
    return position >= 0 && position < axis.length ? position : -1;
}

static int by_size(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static double noise_by_definition(const Problem *p, const float *matrix, int row, int gate) {
    float cells[400];
    double sums[2] = {0};
    int counts[2] = {0}, count = 0;
    int height = p->down.window + p->down.guard, width = p->across.window + p->across.guard;
    for (int i = -height; i <= height; i++) {
        for (int j = -width; j <= width; j++) {
            int y = neighbour(p->down, row + i), x = neighbour(p->across, gate + j);
            if ((y < 0 && p->down.edges == SKIP) || (x < 0 && p->across.edges == SKIP))
                return INFINITY;
            if (y < 0 || x < 0 || (abs(i) <= p->down.guard && abs(j) <= p->across.guard))
                continue;
            bool is_trailing = j > 0 || (j == 0 && i > 0);
            sums[is_trailing] += cells[count++] = matrix[y * p->across.length + x];
            counts[is_trailing]++;
        }
    }
    if (p->method == CA)
        return (sums[0] + sums[1]) / count;
    // An empty half has a mean of NaN, which these two pass over.
    if (p->method != OS)
        return (p->method == GO ? fmax : fmin)(sums[0] / counts[0], sums[1] / counts[1]);
    qsort(cells, (size_t)count, sizeof *cells, by_size);
    return cells[(int)ceil((double)p->rank * count / training_cells(p)) - 1];
}

// Some cells are 200 dB above the rest, after which a sum that subtracts would be nonsense.
START_TEST(agrees_with_the_definition) {
    static const char *const set_ups[] = {
        "machine: coolidge",
        "machine: coolidge, mapping: {chunk: 13}",
        "machine: {base: coolidge, clusters: 1}, mapping: {chunk: 2000}",
        "machine: raw",
        "machine: coolidge, mapping: {style: stream, r: 2}",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    Problem p = random_problem(random, _i);
    int n = p.across.length, each = p.down.length * n, cells = p.matrices * each;
    g_autofree float *x = g_new(float, (size_t)cells), *hits = g_new(float, (size_t)cells);
    for (int i = 0; i < cells; i++)
        x[i] = i % 499 == 100 ? 1e20F : (float)-log(1 - g_rand_double(random));
    for (int i = 0; i < cells; i++)
        hits[i] =
            (float)(x[i] > 1.5 * noise_by_definition(&p, x + (i - i % each), i % each / n, i % n));
    Shape shape = {3, .sizes = {p.matrices, p.down.length, n}};
    g_autofree char *keys = keys_of(&p);
    g_autoptr(json_t) report =
        report_of("{%s, kernel: cfar, problem: {%s, power: true, mu: 1.5}, inputs: {x: %s}, "
                  "outputs: {detections: {expect: %s}}}",
                  set_ups[_i % 5], keys, scratch_tensor("x.npy", shape, x),
                  scratch_tensor("hits.npy", shape, hits));
    assert_verified(report);
}
END_TEST

// With one cell on each side and mu 2, the mean has a rate of (1 + 2/2)^-2, the smaller cell has
// 2 / (2 + 2), and the greater 2 / ((1 + 2) (2 + 2)). The next three are from the same laws for two
// cells on each side: 2 (1 + mu/2)^-2 less that of so, and 2 (4 + mu/2) / (2 + mu/2)^3.
START_TEST(solves_for_mu) {
    static const struct {
        const char *keys;
        double pfa, mu;
    } cases[] = {
        {"method: ca, window: 1", 1.0 / 4, 2},
        {"method: so, window: 1", 1.0 / 2, 2},
        {"method: go, window: 1", 1.0 / 6, 2},
        {"method: os, window: 1, rank: 2", 1.0 / 6, 2},
        {"method: so, window: 2", 3.0 / 16, 4},
        {"method: go, window: 2", 2.0 / 9 - 3.0 / 16, 4},
        {"method: os, window: 2", 4.0 / 10 * 3 / 9 * 2 / 8, 6},
        {"method: ca, window: 1, guard: 0, window_rows: 1", 1.0 / 256, 8},
        {"method: os, window: 1, rank: 1", 1e-20, 2e20},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) report = report_of(
            "{machine: coolidge, kernel: cfar, problem: {n: 16, rows: 4, %s, pfa: %.17g}}",
            cases[i].keys, cases[i].pfa);
        ck_assert_double_eq_tol(report_number(report, "metrics.mu") / cases[i].mu, 1, 1e-9);
    }
}
END_TEST

// The matrices are so small that nearly every window is cut short. The mu of a whole window would
// give about twice the false alarms, and chance moves their count by about 3%.
START_TEST(false_alarms_come_at_the_rate_asked_for) {
    static const char *const windows[] = {"window: 3, guard: 1",
                                          "window: 1, guard: 0, window_rows: 2"};
    enum { CELLS = 100000 };
    static const double pfa = 0.01;
    int n = _i / 4 ? 4 : 10;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree float *x = g_new(float, CELLS);
    for (int i = 0; i < CELLS; i++)
        x[i] = (float)sqrt(-log(1 - g_rand_double(random)));
    g_autoptr(json_t) report = report_of(
        "{machine: {base: stream, noc: {columns: 2, rows: 1}}, kernel: cfar, problem: {method: %s, "
        "%s, pfa: %g}, inputs: {x: %s}}",
        methods[_i % 4], windows[_i / 4], pfa,
        scratch_tensor("x.npy", (Shape){3, .sizes = {CELLS / 5 / n, 5, n}}, x));
    assert_verified(report);
    ck_assert_double_eq_tol(report_number(report, "metrics.detections") / CELLS / pfa, 1, 0.11);
}
END_TEST

static double operations_for_a_cell(int window) {
    g_autoptr(json_t) report = timed_report_of(
        "{machine: coolidge, kernel: cfar, problem: {n: 512, rows: 256, window: %d, "
        "window_rows: %d, guard: 1, guard_rows: 1}, mapping: {chunk: 32768}}",
        window, window);
    return report_number(report, "q");
}

// The window grows from 72 training cells to 1,080.
START_TEST(a_cell_does_not_cost_its_windows_area) {
    ck_assert_double_lt(operations_for_a_cell(3), 20);
    ck_assert_double_lt(operations_for_a_cell(15), 2 * operations_for_a_cell(3));
}
END_TEST

START_TEST(a_small_tile_takes_a_row_in_strips) {
    static const char *const cases[] = {
        "machine: {base: raw, scratchpad.bytes: 32 KiB}, problem: {n: 4096, rows: 16}",
        "machine: {base: stream, scratchpad.bytes: 4 KiB}, problem: {rows: 3, edges: wrap}",
        "machine: {base: coolidge, scratchpad.bytes: 32 KiB, l2.bytes: 0}, problem: {rows: 2}",
    };
    g_autoptr(json_t) report = report_of("{kernel: cfar, %s, mapping: {style: stream}}", cases[_i]);
    assert_verified(report);
}
END_TEST

START_TEST(refuses_what_makes_no_sense) {
    static const char *const cases[][2] = {
        {"problem: {method: os, rank: 33}", "rank is 33, but the window has only 32"},
        {"problem: {method: os, rank: 0}", "problem.rank"},
        {"problem: {pfa: 1}", "problem.pfa"},
        {"problem: {window: 0, guard_rows: 1}", "no training cells"},
        {"problem: {rows: 8, window_rows: 3, guard_rows: 1}", "x has 8 rows in a matrix"},
        {"problem: {power: true, complex: true}", "but x is complex"},
        {"problem: {edges: wrap}, mapping: {style: stream, schedule: split}", "no edges that wrap"},
        {"problem: {window_rows: 1}, mapping: {style: stream, schedule: split}", "no window_rows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(NULL, STATUS_BAD_INPUT, cases[i][1], "{machine: coolidge, kernel: cfar, %s}",
                       cases[i][0]);
    assert_refused(NULL, STATUS_BAD_INPUT, "gate 1 of its row 0 is -3",
                   "{machine: coolidge, kernel: cfar, problem: {window: 1, guard: 0, power: true}, "
                   "inputs: {x: %s}}",
                   scratch_file("decibels.csv", "2\n-3\n4\n"));
}
END_TEST

START_TEST(notes_a_key_that_is_not_used) {
    g_autoptr(Outcome) outcome =
        shell("tilesim run %s",
              scratch_file("run.yaml", "{machine: coolidge, kernel: cfar, problem: "
                                       "{rows: 1, mu: 3, pfa: 1e-3, rank: 2, edges_rows: wrap}}"));
    ck_assert_int_eq(outcome->status, 0);
    assert_contains(outcome->err, "problem.pfa sets the threshold, so problem.mu is not used");
    assert_contains(outcome->err, "problem.rank belongs to method os");
    assert_contains(outcome->err, "problem.edges_rows belongs to a window with window_rows");
}
END_TEST

// It reads one stage and feeds another, whose output is compared with that of the stages apart.
START_TEST(fuses_with_the_same_bits) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    Problem p = random_problem(random, _i);
    g_autofree char *keys = keys_of(&p);
    g_autofree char *stages = g_strdup_printf(
        "machine: {base: coolidge, clusters: 2, pes_per_cluster: 3}, stages: [{name: a, kernel: "
        "multiply, inputs: {a: &x {signal: echoes, channels: %d, pulses: %d, gates: %d}, b: *x}}, "
        "{name: b, kernel: cfar, problem: {%s, pfa: 0.2}, inputs: {x: {from: a}}}, {name: c, "
        "kernel: convert, inputs: {x: {from: b}}, outputs: {y: ",
        p.matrices, p.down.length, p.across.length, keys);
    g_autofree char *apart = g_strdup_printf("{fuse: none, %s apart.npy}}]}", stages);
    g_autoptr(Outcome) outcome = shell("tilesim run %s", scratch_file("apart.yaml", apart));
    ck_assert_msg(outcome->status == 0, "%s", outcome->err);
    g_autoptr(json_t) report =
        report_of("{fuse: [[a, b, c]], strip: %d, %s {expect: %s}}}]}",
                  g_rand_int_range(random, 1, 300), stages, scratch_path("apart.npy"));
    assert_verified(report);
    ck_assert_int_eq((int)json_array_size(report_get(report, "fused")), 1);
}
END_TEST

START_TEST(is_sound_on_random_machines) {
    static const char *const types[] = {"float32", "int16", "float16", "uint8", "int32"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *machine = random_machine(random, _i % 5 > 1);
    Problem p = random_problem(random, _i);
    g_autofree char *keys = keys_of(&p);
    g_autoptr(json_t) report = sound_report_of(
        NULL, "{machine: %s, kernel: cfar, problem: {%s, n: %d, rows: %d, pfa: 0.1, type: %s, %s}}",
        machine, keys, p.across.length, p.down.length, types[g_rand_int_range(random, 0, 5)],
        g_rand_boolean(random) ? "power: true" : "complex: true");
    assert_verified(report);
    assert_reruns(report);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("cfar methods", solves_for_mu, a_cell_does_not_cost_its_windows_area,
                         refuses_what_makes_no_sense, notes_a_key_that_is_not_used);
    suite_add_loop(suite, each_method_has_its_own_noise, G_N_ELEMENTS(methods));
    suite_add_seeds(suite, agrees_with_the_definition, 60);
    suite_add_loop(suite, false_alarms_come_at_the_rate_asked_for, 8);
    suite_add_loop(suite, a_small_tile_takes_a_row_in_strips, 3);
    suite_add_loop(suite, fuses_with_the_same_bits, 12);
    return suite_add_seeds(suite, is_sound_on_random_machines, 12);
}
