// A compute tile of the systolic FFT. A link takes one word a cycle, so the tile would stall if it
// sent words together. Its turn is laid out in slots, each with at most one operation, one word
// passed along the line and one result sent across.
#include "kernels/fft/turn.h"

typedef struct {
    ts_body *body;
    const Turn *turn;
    const Links *links;
    int received, passed, computed;
} Schedule;

// If the word comes along the line, receives it and all before it.
static void receive_up_to(Schedule *schedule, const ts_word *word) {
    const Words *words = &schedule->turn->received;
    for (int last = fft_words_find(words, word); schedule->received <= last; schedule->received++)
        ts_emit(schedule->body, &TS_STEP(TS_MOVE, ts_reg(words->words[schedule->received]),
                                         ts_from(schedule->links->in)));
}

static void send(Schedule *schedule, ts_channel *channel, ts_word *word) {
    receive_up_to(schedule, word);
    ts_emit(schedule->body, &TS_STEP(TS_MOVE, ts_to(channel), ts_reg(word)));
}

static bool pass_next(Schedule *schedule) {
    const Turn *turn = schedule->turn;
    if (schedule->passed == turn->passed.count)
        return false;
    ts_word *word = turn->passed.words[schedule->passed];
    if (fft_words_find(&turn->received, word) < 0 &&
        word >= &turn->arithmetic.registers[schedule->computed])
        return false;
    send(schedule, schedule->links->out, word);
    schedule->passed++;
    return true;
}

static void compute_next(Schedule *schedule) {
    const ts_step *step = &schedule->turn->arithmetic.steps[schedule->computed++];
    for (int i = 0; i < TS_COUNT(step->operands); i++)
        receive_up_to(schedule, step->operands[i].reg);
    ts_emit(schedule->body, step);
}

// Words are passed as soon as they can be, and results as late: first those of the lines behind.
static void lay_out(ts_body *body, Turn *turn, const Stage *stage, const Links *links) {
    Schedule schedule = {body, turn, links, .computed = turn->first};
    int64_t behind = links->results_out ? 2 * (stage->lines - 1 - links->line) : 0;
    int64_t operations = turn->end - turn->first, results = behind + turn->results.count;
    int64_t last_input = turn->received.count - 1;
    int64_t slots = ts_larger(ts_larger(operations, results), turn->received.count);
    // The last of several butterflies abreast has to wait for the others' inputs.
    slots = ts_larger(slots, operations + 2 * (stage->abreast - 1) * stage->radix);
    for (int64_t left = slots; left > 0; left--) {
        if (left <= operations)
            compute_next(&schedule);
        pass_next(&schedule);
        // A tile that passes nothing must keep step too, or short buffers could deadlock.
        receive_up_to(&schedule, turn->received.words[ts_smaller(slots - left, last_input)]);
        if (left <= turn->results.count)
            send(&schedule, links->results_out, turn->results.words[turn->results.count - left]);
        else if (left <= results)
            ts_emit(body, &TS_STEP(TS_MOVE, ts_to(links->results_out), ts_from(links->results_in)));
    }
    while (pass_next(&schedule))
        continue;
}

// The nearest tile's come first.
static void take_twiddles(ts_task *task, const Tile *tile, const Stage *stage, const Links *links,
                          int64_t words) {
    int64_t later = stage->width - 1 - links->position;
    bool are_shared = stage->twiddle_sets == 1;
    TS_APPLY(task, words, TS_MOVE, ts_in(ts_range(tile->held, 0, words)),
             ts_pass(links->in, are_shared && later ? links->out : NULL));
    if (!are_shared && later)
        TS_APPLY(task, later * words, TS_MOVE, ts_to(links->out), ts_from(links->in));
}

static void run_stage(ts_task *task, const Tile *tile, const Stage *stage, const Links *links,
                      int64_t transforms) {
    int64_t held = tile->array->held_twiddles, uses = stage->parts * transforms;
    Turn *turn = tile->turn;
    fft_turn_init(turn, tile, stage, links->position);
    // The first two steps pick the twiddle.
    ts_body *body = &turn->laid_out;
    body->count = 2;
    lay_out(body, turn, stage, links);
    for (int64_t i = 0; i * held < stage->positions; i++) {
        int64_t count = ts_piece(stage->positions, held, i).count;
        take_twiddles(task, tile, stage, links, 2 * count);
        for (int part = 0; part < 2; part++)
            body->steps[part] =
                TS_STEP(stage->twiddle_scale == 1 ? TS_MOVE : TS_MUL, ts_reg(&turn->twiddle[part]),
                        ts_in(ts_repeat(ts_strided(tile->held, part, count, 2), uses, 0)),
                        ts_each(ts_constant(task, stage->twiddle_scale)));
        ts_body_run(task, body, count * uses);
        if (turn->passed.count)
            ts_flush(task, links->out);
        if (turn->results.count)
            ts_flush(task, links->results_out);
    }
}

void fft_run_compute_tile(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Array *array = tile->array;
    for (int64_t i = 0; i * array->group < tile->transforms.count; i++) {
        for (int number = 0; number < array->stage_count; number++) {
            const Stage *stage = &array->stages[number];
            const Links *links = &tile->links[number % 2];
            if (links->line < stage->lines && links->position < stage->width)
                run_stage(task, tile, stage, links,
                          ts_piece(tile->transforms.count, array->group, i).count);
        }
    }
}
