// A compute tile of the systolic FFT. A link takes one word a cycle, so the tile would stall if it
// sent words together. Its job is laid out in slots, each with at most one operation, one word
// passed along the line and one result sent across.
#include "kernels/fft/job.h"

typedef struct {
    ts_body *body;
    const Job *job;
    const Links *links;
    int received, passed, computed;
} Layout;

// If the word comes along the line, receives it and all before it.
static void receive_up_to(Layout *layout, const ts_word *word) {
    const Words *words = &layout->job->received;
    for (int last = fft_words_find(words, word); layout->received <= last; layout->received++)
        ts_emit(layout->body, &TS_STEP(TS_MOVE, ts_reg(words->words[layout->received]),
                                       ts_from(layout->links->in)));
}

static void send(Layout *layout, ts_channel *channel, ts_word *word) {
    receive_up_to(layout, word);
    ts_emit(layout->body, &TS_STEP(TS_MOVE, ts_to(channel), ts_reg(word)));
}

static bool pass_next(Layout *layout) {
    const Job *job = layout->job;
    if (layout->passed == job->passed.count)
        return false;
    ts_word *word = job->passed.words[layout->passed];
    if (fft_words_find(&job->received, word) < 0 &&
        word >= &job->arithmetic.registers[layout->computed])
        return false;
    send(layout, layout->links->out, word);
    layout->passed++;
    return true;
}

static void compute_next(Layout *layout) {
    const ts_step *step = &layout->job->arithmetic.steps[layout->computed++];
    for (int i = 0; i < TS_COUNT(step->operands); i++)
        receive_up_to(layout, step->operands[i].reg);
    ts_emit(layout->body, step);
}

// Words are passed as soon as they can be, and results as late: first those of the lines behind.
static void lay_out(ts_body *body, Job *job, const Stage *stage, const Links *links) {
    Layout layout = {body, job, links, .computed = job->first};
    int64_t behind = links->results_out ? 2 * (stage->lines - 1 - links->line) : 0;
    int64_t operations = job->end - job->first, results = behind + job->results.count;
    int64_t last_input = job->received.count - 1;
    int64_t slots = ts_larger(ts_larger(operations, results), job->received.count);
    // The last of several butterflies abreast has to wait for the others' inputs.
    slots = ts_larger(slots, operations + 2 * (stage->abreast - 1) * stage->radix);
    for (int64_t left = slots; left > 0; left--) {
        if (left <= operations)
            compute_next(&layout);
        pass_next(&layout);
        // A tile that passes nothing must keep step too, or short buffers could deadlock.
        receive_up_to(&layout, job->received.words[ts_smaller(slots - left, last_input)]);
        if (left <= job->results.count)
            send(&layout, links->results_out, job->results.words[job->results.count - left]);
        else if (left <= results)
            ts_emit(body, &TS_STEP(TS_MOVE, ts_to(links->results_out), ts_from(links->results_in)));
    }
    while (pass_next(&layout))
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
    Job *job = tile->job;
    fft_job_init(job, tile, stage, links->position);
    // The first two steps pick the twiddle.
    ts_body *body = &job->laid_out;
    body->count = 2;
    lay_out(body, job, stage, links);
    for (int64_t i = 0; i * held < stage->positions; i++) {
        int64_t count = ts_piece(stage->positions, held, i).count;
        take_twiddles(task, tile, stage, links, 2 * count);
        for (int part = 0; part < 2; part++)
            body->steps[part] =
                TS_STEP(TS_MOVE, ts_reg(&job->twiddle[part]),
                        ts_in(ts_repeat(ts_strided(tile->held, part, count, 2), uses, 0)));
        ts_body_run(task, body, count * uses);
        if (job->passed.count)
            ts_flush(task, links->out);
        if (job->results.count)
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
