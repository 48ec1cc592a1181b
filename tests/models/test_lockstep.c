// Random programs on arrays that the eager engine steps as vectors. They must give the
// strict engine's values and cycles.
//
//              feed  feed
//               v     v
//     feed > tile > tile
//               v     v
//     feed > tile > tile
//               v     v
//             drain drain
#include "tests/support/support.h"

enum { EDGE = 12, PHASES = 3, MOST_ELEMENTS = 40 };

typedef struct {
    int64_t row, column;
    ts_channel *west, *north, *east, *south;
    ts_buffer *x, *y;
} Tile;

static struct {
    guint32 seed;
    int64_t elements;
    int64_t long_pause; // that one feeder makes
    bool feeds_too_few;
} trial;

static bool has_met_array;

// Now and then a tile is late, runs another program, or takes a phase in two streams.
static bool is_odd_one(const Tile *tile, int64_t phase, int64_t how) {
    return (trial.seed + 7 * tile->row + 13 * tile->column + 5 * phase) % 41 == how;
}

// The sums either stay in the tiles, or flow south.
static void run_elements(ts_task *task, const Tile *tile, int64_t count, ts_op op, ts_word *sum) {
    ts_operand x = ts_pass(tile->west, tile->east);
    const ts_step flowing[] = {
        TS_STEP(op, ts_to(tile->south), x, ts_reg(sum), ts_from(tile->north))};
    const ts_step staying[] = {
        TS_STEP(op, ts_reg(sum), x, ts_pass(tile->north, tile->south), ts_reg(sum)),
        TS_STEP(TS_MIN, ts_reg(sum), ts_reg(sum), ts_each(ts_constant(task, 2)))};
    if (trial.seed % 2)
        ts_stream(task, count, flowing, 1);
    else
        ts_stream(task, count, staying, 1 + (trial.seed % 4 == 0));
    has_met_array |= task->core.engine->stepper != NULL;
}

static void compute(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    ts_word sum = ts_constant(task, (double)(tile->row - tile->column) / EDGE);
    for (int64_t phase = 0; phase < PHASES; phase++) {
        int64_t first_part = is_odd_one(tile, phase, 0) ? trial.elements / 2 : 0;
        ts_op op = is_odd_one(tile, phase, 1) ? TS_FMS : TS_FMA;
        ts_spend(task, is_odd_one(tile, phase, 2) ? 30 : 0);
        run_elements(task, tile, first_part, op, &sum);
        run_elements(task, tile, trial.elements - first_part, op, &sum);
    }
    // So that the sum reaches an output.
    for (int64_t i = 0; i < tile->row; i++)
        ts_send(task, tile->south, ts_receive(task, tile->north));
    ts_send(task, tile->south, sum);
}

static void feed(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    ts_channel *channel = tile->east ? tile->east : tile->south;
    int64_t line = tile->east ? tile->row : tile->column, words = PHASES * trial.elements;
    words -= trial.feeds_too_few && line == EDGE / 2 ? trial.elements / 2 : 0;
    int64_t single_words = is_odd_one(tile, 0, line) || line % 3 == 0 ? words / 2 : 0;
    for (int64_t i = 0; i < single_words; i++) {
        ts_spend(task, line == 3 && i == 5 ? trial.long_pause : i % 7 == line % 7);
        ts_send(task, channel, ts_load(task, tile->x, line + i));
    }
    TS_APPLY(task, words - single_words, TS_MOVE, ts_to(channel),
             ts_in(ts_range(tile->x, line + single_words, words - single_words)));
}

static void drain(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    int64_t words = PHASES * trial.elements + EDGE;
    TS_APPLY(task, words, TS_MOVE, ts_in(ts_range(tile->y, tile->column * words, words)),
             ts_from(tile->north));
}

// The feeders have row or column -1, and the drains row EDGE.
static void plan_array(ts_plan *plan) {
    enum { ACROSS = EDGE + 1, PLACES = ACROSS * (EDGE + 2) };
    Tile *tiles = ts_host_memory(plan, PLACES, sizeof *tiles);
    ts_task *tasks[PLACES] = {0};
    for (int i = 1; i < PLACES; i++) {
        int64_t row = i / ACROSS - 1, column = i % ACROSS - 1;
        if (row == EDGE && column < 0)
            continue;
        ts_task_def def = {row == EDGE             ? drain
                           : row < 0 || column < 0 ? feed
                                                   : compute,
                           &tiles[i], TS_MEMORY, .place = ts_on_grid(column + 1, row + 1)};
        tiles[i] =
            (Tile){row, column, .x = ts_tensor_buffer(plan, "x"), .y = ts_tensor_buffer(plan, "y")};
        tasks[i] = ts_task_new(plan, def, "tile%d", i);
        if (def.run == compute)
            tiles[i].west = tiles[i - 1].east =
                ts_channel_new(plan, (ts_channel_def){"across", tasks[i - 1], .to = tasks[i]});
        if (def.run != feed)
            tiles[i].north = tiles[i - ACROSS].south =
                ts_channel_new(plan, (ts_channel_def){"down", tasks[i - ACROSS], .to = tasks[i]});
    }
}

// Puts the values in the report, where the engines are compared.
static void digest(ts_plan *plan) {
    const float *y = ts_tensor_values(plan, "y");
    guint sum = 0;
    for (int64_t i = 0; i < ts_buffer_words(ts_tensor_buffer(plan, "y")); i++)
        sum = sum * 31 + g_double_hash(&(double){y[i]});
    ts_metric(plan, "digest", sum);
}

static const ts_kernel array_kernel = {
    "array",
    .inputs = (const ts_tensor[]){{"x", .shape = "256"}, {0}},
    .outputs = (const ts_tensor[]){{"y", .shape = "4096"}, {0}},
    .stream = plan_array,
    .check = digest,
};

START_TEST(random_arrays_agree) {
    g_autoptr(GRand) random = g_rand_new_with_seed(trial.seed = (guint32)_i);
    g_autofree char *machine = random_machine(random, false);
    trial.elements = g_rand_int_range(random, 16, MOST_ELEMENTS + 1);
    // It passes what the array's clocks can hold.
    trial.long_pause = _i % 5 == 4 ? INT64_C(1) << 33 : 20;
    json_decref(
        sound_report_of(&array_kernel, "{machine: {base: %s, noc.topology: mesh}}", machine));
    ck_assert(has_met_array);
}
END_TEST

START_TEST(a_deadlock_is_told_as_the_strict_engine_tells_it) {
    trial.elements = MOST_ELEMENTS;
    trial.feeds_too_few = true;
    g_autoptr(Node) experiment = experiment_of("{machine: stream}");
    g_autoptr(GError) eager = NULL, strict = NULL;
    report_of_experiment(experiment, (RunOptions){{.is_eager = true}, .kernel = &array_kernel},
                         &eager);
    report_of_experiment(experiment, (RunOptions){{.strict = true}, .kernel = &array_kernel},
                         &strict);
    assert_contains(strict->message, "deadlock at cycle");
    ck_assert_str_eq(eager->message, strict->message);
    ck_assert(has_met_array);
}
END_TEST

// Large enough for the fast engine to do so by itself.
START_TEST(a_large_multiply_agrees) {
    g_autoptr(Node) experiment = experiment_of("{machine: stream, kernel: matmul, problem: {m: 46, "
                                               "k: 48, n: 90}, mapping: {r: 46, block: 1}}");
    g_autoptr(json_t) fast = report_of_experiment(experiment, (RunOptions){0}, NULL);
    g_autoptr(json_t) strict =
        report_of_experiment(experiment, (RunOptions){.engine.strict = true}, NULL);
    ck_assert(json_is_true(report_get(fast, "verified")));
    ck_assert(json_equal(fast, strict));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE("lockstep", a_deadlock_is_told_as_the_strict_engine_tells_it);
    suite_add_large(suite, a_large_multiply_agrees, 1);
    return suite_add_seeds(suite, random_arrays_agree, 24);
}
