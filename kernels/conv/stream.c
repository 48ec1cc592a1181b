// Hoffmann and Lebak's systolic convolution. The taps are dealt cyclically over a line of R tiles.
// In a pass each tile holds one tap, while x and the partial sums flow along the line, x falling
// one sample behind at each tile. The memory tile at the far end keeps the sums, and sends them
// back through the next R taps.
//
//   memory_0_0 <> tile_0_0 <> tile_0_1 <> tile_0_2 <> memory_0_1
//                    h0    >     h1    >     h2
//                    h5    <     h4    <     h3
#include "kernels/conv/conv.h"

#include <inttypes.h>

typedef struct {
    Conv conv;
    int64_t r, lines, chunk;
} Array;

// Places 0 and r + 1 of a line are its memory tiles.
typedef struct {
    const Array *array;
    ts_task *task;
    int64_t line, place;
    ts_channel *in[2], *out[2]; // for the flow eastwards, and westwards
    ts_buffer *sums;
} Tile;

// What a tile needs to know of a pass.
typedef struct {
    const Conv *conv;
    int64_t channel;
    ts_span taps, outputs; // the outputs of the present chunk to which the taps add
    ts_channel *in, *out;
    int64_t rank; // compute tiles that the flow meets before this one
    ts_buffer *sums;
    int64_t first_sum; // the output at the start of `sums`
} Pass;

static const ts_operand zero = {.kind = TS_WORD};

// The operand for the real or the imaginary part of each sample.
static ts_operand part_of(ts_view samples, int64_t part, int64_t width) {
    int64_t count = samples.count[0] / width;
    return ts_in(ts_strided(samples.buffer, samples.offset + part, count, width));
}

static ts_view sums_of(const Pass *pass, ts_span outputs) {
    int64_t width = pass->conv->width;
    return ts_range(pass->sums, (outputs.first - pass->first_sum) * width, outputs.count * width);
}

// The samples that meet the pass's first tap in these outputs.
static ts_view samples_of(const Pass *pass, ts_span outputs) {
    outputs.first -= pass->taps.first;
    return conv_samples(&pass->conv->x, pass->channel, outputs);
}

// Each tile gets its tap, and the sample that it would have received just before the first output.
static void send_taps(ts_task *task, const Pass *pass) {
    const Conv *conv = pass->conv;
    for (int64_t i = 0; i < pass->taps.count; i++) {
        ts_view tap = conv_samples(&conv->h, pass->channel, (ts_span){pass->taps.first + i, 1});
        ts_span before = ts_clip((ts_span){pass->outputs.first - i - 1, 1}, pass->taps.first,
                                 pass->taps.first + conv->x.length);
        TS_APPLY(task, conv->width, TS_MOVE, ts_to(pass->out), ts_in(tap));
        TS_APPLY(task, conv->width, TS_MOVE, ts_to(pass->out),
                 before.count ? ts_in(samples_of(pass, before)) : zero);
    }
}

static void send_pairs(ts_task *task, const Pass *pass, ts_span outputs, bool has_x,
                       bool has_sums) {
    int64_t width = pass->conv->width;
    ts_operand out = ts_to(pass->out);
    ts_step steps[4];
    for (int64_t part = 0; part < width; part++) {
        steps[part] =
            TS_STEP(TS_MOVE, out, has_x ? part_of(samples_of(pass, outputs), part, width) : zero);
        steps[width + part] =
            TS_STEP(TS_MOVE, out, has_sums ? part_of(sums_of(pass, outputs), part, width) : zero);
    }
    ts_stream(task, outputs.count, steps, 2 * (int)width);
}

static void feed(ts_task *task, const Pass *pass) {
    int64_t x_end = pass->taps.first + pass->conv->x.length;
    int64_t sums_end = pass->taps.first ? x_end - 1 : 0;
    send_taps(task, pass);
    send_pairs(task, pass, ts_clip(pass->outputs, 0, sums_end), true, true);
    send_pairs(task, pass, ts_clip(pass->outputs, sums_end, x_end), true, false);
    send_pairs(task, pass, ts_clip(pass->outputs, x_end, INT64_MAX), false, false);
}

// No later tap adds to an output that lies before it.
static void store(ts_task *task, const Pass *pass) {
    const Conv *conv = pass->conv;
    int64_t next_tap = pass->taps.first + pass->taps.count;
    int64_t done_end = next_tap < conv->h.length ? next_tap : conv->y.length;
    ts_view done = conv_samples(&conv->y, pass->channel, ts_clip(pass->outputs, 0, done_end));
    ts_view sums = sums_of(pass, ts_clip(pass->outputs, done_end, INT64_MAX));
    TS_APPLY(task, done.count[0], TS_MOVE, ts_in(done), ts_from(pass->in));
    TS_APPLY(task, sums.count[0], TS_MOVE, ts_in(sums), ts_from(pass->in));
}

// A link carries a word a cycle, so the sends are spread between the operations.
static void filter_real(ts_task *task, const Pass *pass, const ts_word *h, ts_word *last,
                        ts_channel *x_out) {
    ts_word x, product;
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_reg(&x), ts_from(pass->in)),
        TS_STEP(TS_MUL, ts_reg(&product), ts_each(*h), ts_reg(&x)),
        TS_STEP(TS_MOVE, ts_to(x_out), ts_reg(last)),
        TS_STEP(TS_MOVE, ts_reg(last), ts_reg(&x)),
        TS_STEP(TS_ADD, ts_to(pass->out), ts_reg(&product), ts_from(pass->in)),
    };
    ts_stream(task, pass->outputs.count, steps, TS_COUNT(steps));
}

static void filter_complex(ts_task *task, const Pass *pass, const ts_word *h, ts_word *last,
                           ts_channel *x_out) {
    ts_word x[2], sum[2];
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_reg(&x[0]), ts_from(pass->in)),
        TS_STEP(TS_MOVE, ts_reg(&x[1]), ts_from(pass->in)),
        TS_STEP(TS_FMA, ts_reg(&sum[0]), ts_each(h[0]), ts_reg(&x[0]), ts_from(pass->in)),
        TS_STEP(TS_MOVE, ts_to(x_out), ts_reg(&last[0])),
        TS_STEP(TS_MOVE, ts_reg(&last[0]), ts_reg(&x[0])),
        TS_STEP(TS_FMA, ts_reg(&sum[1]), ts_each(h[0]), ts_reg(&x[1]), ts_from(pass->in)),
        TS_STEP(TS_MOVE, ts_to(x_out), ts_reg(&last[1])),
        TS_STEP(TS_MOVE, ts_reg(&last[1]), ts_reg(&x[1])),
        TS_STEP(TS_FMS, ts_to(pass->out), ts_each(h[1]), ts_reg(&x[1]), ts_reg(&sum[0])),
        TS_STEP(TS_FMA, ts_to(pass->out), ts_each(h[1]), ts_reg(&x[0]), ts_reg(&sum[1])),
    };
    ts_stream(task, pass->outputs.count, steps, TS_COUNT(steps));
}

// A tile that has no tap in the last pass only passes the sums on.
static void filter(ts_task *task, const Pass *pass) {
    int64_t width = pass->conv->width, taps_beyond = pass->taps.count - pass->rank - 1;
    if (taps_beyond < 0) {
        TS_APPLY(task, pass->outputs.count * width, TS_MOVE, ts_to(pass->out), ts_from(pass->in));
        return;
    }
    ts_word tap_and_sample[4];
    for (int64_t i = 0; i < 2 * width; i++)
        tap_and_sample[i] = ts_receive(task, pass->in);
    TS_APPLY(task, 2 * width * taps_beyond, TS_MOVE, ts_to(pass->out), ts_from(pass->in));
    ts_word *tap = tap_and_sample, *sample = tap_and_sample + width;
    ts_channel *next = taps_beyond ? pass->out : NULL;
    if (width == 2)
        filter_complex(task, pass, tap, sample, next);
    else
        filter_real(task, pass, tap, sample, next);
}

static void run_chunk(ts_task *task, const Tile *tile, int64_t channel, ts_span chunk) {
    const Conv *conv = &tile->array->conv;
    int64_t r = tile->array->r;
    ts_span needed = conv_taps_of(conv, chunk);
    for (int64_t number = needed.first / r; number * r < needed.first + needed.count; number++) {
        ts_span taps = ts_piece(conv->h.length, r, number);
        int64_t westwards = number % 2;
        Pass pass = {conv,
                     channel,
                     taps,
                     ts_clip(chunk, taps.first, taps.first + taps.count + conv->x.length - 1),
                     tile->in[westwards],
                     tile->out[westwards],
                     westwards ? r - tile->place : tile->place - 1,
                     tile->sums,
                     chunk.first};
        if (!pass.in)
            feed(task, &pass);
        else if (!pass.out)
            store(task, &pass);
        else
            filter(task, &pass);
        if (pass.out)
            ts_flush(task, pass.out);
    }
}

static void run(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const Array *array = tile->array;
    int64_t outputs = array->conv.y.length;
    for (int64_t channel = tile->line; channel < array->conv.channels; channel += array->lines)
        for (int64_t i = 0; i * array->chunk < outputs; i++)
            run_chunk(task, tile, channel, ts_piece(outputs, array->chunk, i));
}

// A memory tile's sums get half of its share of the scratchpad, and the rings the rest.
static int64_t spare_sums(const ts_machine *machine, const Conv *conv) {
    return machine->scratchpad_words / machine->pes_per_cluster / 2 /
           ts_words_of(conv->sum_type, 1);
}

static const Array *array_new(ts_plan *plan) {
    enum { SLIDES_R = 6, SLIDES_LINES = 2 };
    const ts_machine *machine = ts_machine_of(plan);
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    Conv conv = conv_of(plan);
    int64_t r = ts_smaller(ts_smaller(SLIDES_R, conv.h.length), ts_larger(machine->tiles - 2, 1));
    r = ts_choose(plan, "mapping.r", r);
    int64_t room = machine->clusters ? ts_larger(machine->tiles / (r + 2), 1) : SLIDES_LINES;
    int64_t lines = ts_choose(plan, "mapping.lines", ts_smaller(conv.channels, room));
    if (lines * r > machine->tiles || !ts_fits(plan, lines * (r + 2), 1, 1))
        ts_refuse(plan, lines > 1 ? "mapping.lines" : "mapping.r",
                  "r = %" PRId64 " and lines = %" PRId64 " need %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  r, lines, lines * r, 2 * lines, machine->tiles);
    int64_t chunk =
        ts_smaller(conv.y.length, ts_larger(spare_sums(machine, &conv) / conv.width, 1));
    chunk = ts_smaller(ts_choose(plan, "mapping.chunk", chunk), conv.y.length);
    *array = (Array){conv, r, lines, chunk};
    return array;
}

static int64_t default_block(const ts_machine *machine, const Conv *conv) {
    // A tile has up to four rings, of three tokens each.
    return machine->has_dma ? ts_larger(ts_smaller(256, spare_sums(machine, conv) / 16), 1) : 1;
}

// The lines follow each other to and fro across the grid, so that neighbours always touch.
static ts_place place_of(int64_t index, int64_t columns) {
    int64_t row = index / columns, column = index % columns;
    return ts_on_grid(row % 2 ? columns - 1 - column : column, row);
}

void conv_plan_stream(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    const Array *array = array_new(plan);
    int64_t length = array->r + 2, count = array->lines * length, columns = count;
    while (!ts_fits(plan, 1, columns, 1) || (!machine->clusters && columns > length))
        columns--;
    int64_t block = ts_choose(plan, "mapping.block", default_block(machine, &array->conv));
    // Samples and sums take turns on one channel, which must hold the sums.
    ts_channel_def link = {"samples", .token_words = machine->has_dma ? block : 0,
                           .tokens = ts_integer(plan, "mapping.buffers") * (block > 1 ? 1 : 8),
                           .type = array->conv.sum_type};
    Tile *tiles = ts_host_memory(plan, count, sizeof *tiles);
    for (int64_t i = 0; i < count; i++) {
        Tile *tile = &tiles[i];
        *tile = (Tile){array, .line = i / length, .place = i % length};
        bool is_end = tile->place == 0 || tile->place == length - 1;
        tile->task = ts_task_new(plan,
                                 (ts_task_def){run, tile, is_end ? TS_MEMORY : TS_COMPUTE,
                                               .place = place_of(i, columns)},
                                 "%s_%" PRId64 "_%" PRId64, is_end ? "memory" : "tile", tile->line,
                                 is_end ? tile->place > 0 : tile->place - 1);
        if (is_end)
            tile->sums = ts_local_new_of(plan, tile->task, "sums", link.type,
                                         array->chunk * array->conv.width);
        for (int westwards = 0; tile->place && westwards < 2; westwards++) {
            Tile *from = westwards ? tile : tile - 1, *to = westwards ? tile - 1 : tile;
            link.from = from->task;
            link.to = to->task;
            from->out[westwards] = to->in[westwards] = ts_channel_new(plan, link);
        }
    }
}
