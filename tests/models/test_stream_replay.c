// Streams that come again, or nearly: the fast engine replays them, and the strict one builds each.
#include "tests/support/support.h"

enum { TASKS = 3, ROOMS = 2, ROOM_WORDS = 1024, REGISTERS = 3, MOST_STEPS = 5, ROUNDS = 40 };

typedef struct {
    guint32 seed;
    int64_t index;
    ts_buffer *rooms[ROOMS], *x, *y;
} Worker;

static guint32 case_seed;

// Every task draws the same few programs, and then changes one thing about them now and then.
typedef struct {
    GRand *program, *changes;
    const Worker *worker;
    int64_t count, shift;
    ts_word registers[REGISTERS];
} Drawing;

static int draw(Drawing *drawing, int end) {
    int choice = g_rand_int_range(drawing->program, 0, end);
    return g_rand_int_range(drawing->changes, 0, 40) ? choice : (choice + 1) % end;
}

static ts_operand draw_place(Drawing *drawing) {
    if (draw(drawing, 2))
        return ts_reg(&drawing->registers[draw(drawing, REGISTERS)]);
    ts_buffer *room = drawing->worker->rooms[draw(drawing, ROOMS)];
    int64_t offset = drawing->shift + 20 * (int64_t)draw(drawing, 4);
    return ts_in(ts_strided(room, offset, drawing->count, draw(drawing, 3)));
}

static void run_drawn_stream(ts_task *task, Drawing *drawing) {
    static const ts_op ops[] = {TS_MOVE, TS_ADD, TS_SUB, TS_MUL, TS_MIN, TS_FMS};
    ts_step steps[MOST_STEPS];
    int step_count = 1 + draw(drawing, MOST_STEPS);
    drawing->count = 16 + 8 * draw(drawing, 3);
    for (ts_step *step = steps; step < steps + step_count; step++) {
        step->op = ops[draw(drawing, G_N_ELEMENTS(ops))];
        step->result = draw_place(drawing);
        for (int i = 0; i < 3; i++)
            step->operands[i] = draw(drawing, 5)
                                    ? draw_place(drawing)
                                    : ts_each(ts_constant(task, 0.25 * (2 + draw(drawing, 2))));
    }
    ts_stream(task, drawing->count, steps, step_count);
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    g_autoptr(GRand) changes = g_rand_new_with_seed(worker->seed);
    g_autoptr(GRand) program = g_rand_new();
    Drawing drawing = {program, changes, .worker = worker};
    for (int64_t room = 0; room < ROOMS; room++)
        ts_copy(task, ts_range(worker->rooms[room], 0, ROOM_WORDS),
                ts_range(worker->x, room * ROOM_WORDS, ROOM_WORDS));
    for (int round = 0; round < ROUNDS; round++) {
        g_rand_set_seed(program, 4 * case_seed + (guint32)round % 4);
        // Most are whole rounds of the banks.
        drawing.shift = 256 * g_rand_int_range(changes, 0, 3) + (round % 7 == 6);
        drawing.registers[round % REGISTERS] = ts_load(task, worker->rooms[0], round);
        run_drawn_stream(task, &drawing);
    }
    for (int64_t room = 0; room < ROOMS; room++)
        ts_copy(task, ts_range(worker->y, (worker->index * ROOMS + room) * ROOM_WORDS, ROOM_WORDS),
                ts_range(worker->rooms[room], 0, ROOM_WORDS));
}

static void plan_workers(ts_plan *plan) {
    Worker *workers = ts_host_memory(plan, TASKS, sizeof *workers);
    for (int i = 0; i < TASKS; i++) {
        ts_task *task = ts_task_new(
            plan, (ts_task_def){work, &workers[i], .place = ts_in_cluster(i / 2)}, "worker%d", i);
        workers[i] = (Worker){case_seed * TASKS + (guint32)i, i, .x = ts_tensor_buffer(plan, "x"),
                              .y = ts_tensor_buffer(plan, "y")};
        for (int room = 0; room < ROOMS; room++)
            workers[i].rooms[room] =
                ts_local_new_of(plan, task, "room", ts_type_of(plan, "problem.type"), ROOM_WORDS);
    }
}

// Puts the values in the report, where the engines are compared.
static void digest(ts_plan *plan) {
    const ts_buffer *y = ts_tensor_buffer(plan, "y");
    guint sum = 0;
    for (int64_t i = 0; i < ts_buffer_words(y); i++) {
        double number = ts_number_at(plan, y, i);
        sum = sum * 31 + (number == number ? g_double_hash(&number) : 1);
    }
    ts_metric(plan, "digest", sum);
}

START_TEST(random_streams_agree) {
    static const char *const types[] = {"float32", "float32", "float16", "int16"};
    static const ts_tensor inputs[] = {{"x", .shape = "2048"}, {0}},
                           outputs[] = {{"y", .shape = "6144"}, {0}};
    static const ts_kernel kernel = {
        "drawn",         .inputs = inputs,        .outputs = outputs,
        .check = digest, .blocked = plan_workers, .types = TS_USUAL_TYPES};
    g_autoptr(GRand) random = g_rand_new_with_seed(case_seed = (guint32)_i);
    g_autofree char *machine = random_machine(random, true);
    g_autoptr(json_t) report =
        sound_report_of(&kernel, "{machine: %s, problem: {type: %s}}", machine, types[_i % 4]);
    ck_assert_int_gt(integer_at(report, "ops.executed"), 0);
}
END_TEST

// ---- A stream that was sound the first time ----

static enum { PASSES_THE_END, MEETS_A_COPY } mistake;

static void negate(ts_task *task, ts_buffer *room, int64_t offset) {
    TS_APPLY(task, 300, TS_NEG, ts_in(ts_range(room, offset, 300)),
             ts_in(ts_range(room, offset, 300)));
}

static void repeat_wrongly(ts_task *task, const void *x) {
    ts_buffer *room = ts_allocate(task, "room", ROOM_WORDS);
    negate(task, room, 0);
    if (mistake == MEETS_A_COPY)
        ts_dma_start(task, ts_range(room, 299, 1), ts_range((ts_buffer *)x, 0, 1));
    negate(task, room, mistake == PASSES_THE_END ? 768 : 0);
}

static void plan_mistake(ts_plan *plan) {
    ts_task_new(plan, (ts_task_def){repeat_wrongly, .arguments = ts_tensor_buffer(plan, "x")},
                "task");
}

START_TEST(is_guarded_again) {
    static const char *const messages[] = {
        [PASSES_THE_END] = "out of bounds: it reads word 1067 of 'room'",
        [MEETS_A_COPY] = "DMA hazard: it reads bytes 0 to 1199 of 'room'",
    };
    static const ts_tensor inputs[] = {{"x", .shape = "1"}, {0}};
    static const ts_kernel kernel = {"mistaken", .inputs = inputs, .blocked = plan_mistake};
    mistake = _i ? MEETS_A_COPY : PASSES_THE_END;
    assert_refused(&kernel, STATUS_PROGRAM_FAULT, messages[mistake], "{machine: coolidge}");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_add_loop(suite_create("stream replay"), is_guarded_again, 2);
    return suite_add_seeds(suite, random_streams_agree, 36);
}
