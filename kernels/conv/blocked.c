// The data-parallel convolution. The outputs of all channels are dealt evenly over the PEs. Each PE
// fetches a chunk's window of x and its taps while it works on the last ones. Read with rows one
// sample apart, the window is a Toeplitz matrix, so a chunk is a single block multiply.
#include "kernels/conv/conv.h"

#include <inttypes.h>

typedef struct {
    Conv conv;
    ts_span share; // of the outputs, counted through all channels
    int64_t chunk, most_taps, buffers;
    ts_buffer *x[2], *h[2], *y[2];
    ts_buffer *real_form; // of complex taps
} Worker;

// A filter that is too long for the scratchpad takes several steps a chunk.
typedef struct {
    int64_t channel;
    ts_span outputs, taps; // no outputs after the last step
    int64_t number, chunk_number;
} Step;

static int64_t end_of(ts_span span) {
    return span.first + span.count;
}

static bool starts_chunk(const Worker *worker, const Step *step) {
    return step->taps.first == conv_taps_of(&worker->conv, step->outputs).first;
}

static bool ends_chunk(const Worker *worker, const Step *step) {
    return end_of(step->taps) == end_of(conv_taps_of(&worker->conv, step->outputs));
}

static ts_span taps_from(const Worker *worker, ts_span outputs, int64_t first) {
    ts_span taps = conv_clip(conv_taps_of(&worker->conv, outputs), first, INT64_MAX);
    return (ts_span){taps.first, ts_smaller(taps.count, worker->most_taps)};
}

static Step chunk_at(const Worker *worker, int64_t position, int64_t number, int64_t chunk_number) {
    int64_t length = worker->conv.y.length, first = position % length;
    int64_t left = ts_smaller(end_of(worker->share) - position, length - first);
    ts_span outputs = {first, ts_smaller(worker->chunk, left)};
    return (Step){position / length, outputs, taps_from(worker, outputs, 0), number, chunk_number};
}

static Step step_after(const Worker *worker, Step step) {
    if (ends_chunk(worker, &step))
        return chunk_at(worker, step.channel * worker->conv.y.length + end_of(step.outputs),
                        step.number + 1, step.chunk_number + 1);
    step.taps = taps_from(worker, step.outputs, end_of(step.taps));
    step.number++;
    return step;
}

static void clear(ts_task *task, ts_buffer *buffer, int64_t first, int64_t end) {
    TS_APPLY(task, end - first, TS_MOVE, ts_in(ts_range(buffer, first, end - first)),
             ts_each((ts_word){0}));
}

// Where the window reaches past an end of x, it gets zeros.
static void fetch(ts_task *task, const Worker *worker, const Step *step, ts_dma gets[2][2]) {
    const Conv *conv = &worker->conv;
    int64_t slot = step->number % worker->buffers, width = conv->width;
    ts_span window = {step->outputs.first - end_of(step->taps) + 1,
                      step->outputs.count + step->taps.count - 1};
    ts_span samples = conv_clip(window, 0, conv->x.length);
    int64_t lead = (samples.first - window.first) * width, words = samples.count * width;
    gets[slot][0] = ts_dma_start(task, ts_range(worker->x[slot], lead, words),
                                 conv_samples(&conv->x, step->channel, samples));
    gets[slot][1] = ts_dma_start(task, ts_range(worker->h[slot], 0, step->taps.count * width),
                                 conv_samples(&conv->h, step->channel, step->taps));
    clear(task, worker->x[slot], 0, lead);
    clear(task, worker->x[slot], lead + words, window.count * width);
}

// The taps as a matrix, last first. A complex one takes two rows: (re, im) and (-im, re).
static ts_view tap_matrix(ts_task *task, const Worker *worker, ts_buffer *h, int64_t taps) {
    if (worker->conv.width == 1)
        return ts_matrix(h, taps - 1, taps, 1, -1);
    ts_view re = ts_strided(h, 2 * taps - 2, taps, -2), im = ts_shifted(re, 1);
    ts_view corner = ts_strided(worker->real_form, 0, taps, 4);
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_in(corner), ts_in(re)),
        TS_STEP(TS_MOVE, ts_in(ts_shifted(corner, 1)), ts_in(im)),
        TS_STEP(TS_NEG, ts_in(ts_shifted(corner, 2)), ts_in(im)),
        TS_STEP(TS_MOVE, ts_in(ts_shifted(corner, 3)), ts_in(re)),
    };
    ts_stream(task, taps, steps, TS_COUNT(steps));
    return ts_matrix(worker->real_form, 0, 2 * taps, 2, 2);
}

static void filter(ts_task *task, const Worker *worker, const Step *step, ts_dma puts[2]) {
    int64_t width = worker->conv.width, outputs = step->outputs.count;
    int64_t slot = step->number % worker->buffers, y_slot = step->chunk_number % worker->buffers;
    ts_view taps = tap_matrix(task, worker, worker->h[slot], step->taps.count);
    ts_view window = ts_matrix(worker->x[slot], 0, outputs, step->taps.count * width, width);
    ts_view y = ts_matrix(worker->y[y_slot], 0, outputs, width, width);
    ts_dma_wait(task, puts[y_slot]);
    ts_block_multiply(task, y, starts_chunk(worker, step) ? TS_SET : TS_ACCUMULATE, window, taps);
    if (ends_chunk(worker, step))
        puts[y_slot] =
            ts_dma_start(task, conv_samples(&worker->conv.y, step->channel, step->outputs), y);
}

static void work(ts_task *task, const void *arguments) {
    const Worker *worker = arguments;
    ts_dma gets[2][2] = {{{0}}}, puts[2] = {{0}};
    Step step = chunk_at(worker, worker->share.first, 0, 0);
    for (Step next; step.outputs.count; step = next) {
        next = step_after(worker, step);
        if (!step.number || worker->buffers == 1)
            fetch(task, worker, &step, gets);
        for (int i = 0; i < 2; i++)
            ts_dma_wait(task, gets[step.number % worker->buffers][i]);
        if (next.outputs.count && worker->buffers == 2)
            fetch(task, worker, &next, gets);
        filter(task, worker, &step, puts);
    }
}

// An upper bound, with room to align each buffer.
static bool fits(const ts_machine *machine, const Worker *worker) {
    int64_t width = worker->conv.width;
    int64_t words = worker->buffers * (2 * width * (worker->chunk + worker->most_taps) + 24) +
                    4 * (width - 1) * worker->most_taps + 8;
    return machine->pes_per_cluster * words <= machine->scratchpad_words;
}

// A share is cut in eight, so that most of its transfers are hidden.
static void choose_sizes(ts_plan *plan, Worker *worker, int64_t share) {
    enum { LEAST_CHUNK = 128, MOST_CHUNK = 1024, MOST_TAPS = 1024 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t most = ts_smaller(share, worker->conv.y.length);
    int64_t taps = ts_smaller(worker->conv.h.length, MOST_TAPS);
    worker->chunk = ts_smaller(ts_smaller(most, MOST_CHUNK), ts_larger(share / 8, LEAST_CHUNK));
    worker->most_taps = taps;
    while (!fits(machine, worker) && worker->chunk * worker->most_taps > 1)
        *(worker->chunk > worker->most_taps ? &worker->chunk : &worker->most_taps) /= 2;
    worker->chunk = ts_smaller(ts_choose(plan, "mapping.chunk", worker->chunk), most);
    for (worker->most_taps = taps; !fits(machine, worker) && worker->most_taps > 1;)
        worker->most_taps /= 2;
}

static void plan_worker(ts_plan *plan, Worker *worker, int64_t index, int64_t cluster) {
    ts_task *task = ts_task_new(plan, (ts_task_def){work, worker, .place = ts_in_cluster(cluster)},
                                "worker_%" PRId64, index);
    int64_t width = worker->conv.width, taps = worker->most_taps;
    for (int64_t slot = 0; slot < worker->buffers; slot++) {
        worker->x[slot] = ts_local_new(plan, task, "x window", (worker->chunk + taps - 1) * width);
        worker->h[slot] = ts_local_new(plan, task, "taps", taps * width);
        worker->y[slot] = ts_local_new(plan, task, "y chunk", worker->chunk * width);
    }
    worker->real_form = ts_local_new(plan, task, "tap matrix", 4 * (width - 1) * taps);
}

void conv_plan_blocked(ts_plan *plan) {
    // Fewer products are not worth the set-up of a PE's transfers.
    enum { LEAST_PRODUCTS = 512 };
    const ts_machine *machine = ts_machine_of(plan);
    Worker first = {conv_of(plan), .buffers = ts_integer(plan, "mapping.buffers")};
    Conv *conv = &first.conv;
    // Convolution commutes, and the shorter signal as the filter meets the fewest zeros.
    if (conv->h.length > conv->x.length)
        *conv = (Conv){conv->channels, conv->width, conv->h, conv->x, conv->y};
    int64_t outputs = conv->channels * conv->y.length;
    int64_t least_share = ts_divide_up(LEAST_PRODUCTS, conv->h.length * conv->width * conv->width);
    int64_t count = ts_smaller(machine->tiles, ts_divide_up(outputs, least_share));
    choose_sizes(plan, &first, ts_divide_up(outputs, count));
    Worker *workers = ts_host_memory(plan, count, sizeof *workers);
    for (int64_t i = 0; i < count; i++) {
        workers[i] = first;
        workers[i].share = ts_share(outputs, count, i);
        plan_worker(plan, &workers[i], i, i / ts_divide_up(count, machine->clusters));
    }
}
