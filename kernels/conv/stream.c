// Hoffmann and Lebak's systolic convolution. The taps are dealt cyclically over a line of R tiles.
// In a pass each tile holds one tap, while x and the partial sums flow along the line, x falling
// one sample behind at each tile. The memory tile at the far end keeps the sums, and sends them
// back through the next R taps.
//
//   memory_0_0 <> tile_0_0 <> tile_0_1 <> tile_0_2 <> memory_0_1
//                    h0    >     h1    >     h2
//                    h5    <     h4    <     h3
//
// With a decimation of D, a pass has taps that are D apart, and every Dth sample of x. So D passes,
// one for each phase, go through a group of D R taps, and only the outputs that are kept flow.
#include "kernels/conv/stream.h"

#include <inttypes.h>

// Places 0 and r + 1 of a line are its memory tiles.
typedef struct {
    const ConvArray *array;
    ts_task *task;
    int64_t line, place;
    ts_channel *in[2], *out[2]; // for the flow eastwards, and westwards
    ts_buffer *sums;
} Tile;

// What a tile needs to know of a pass.
typedef struct {
    const Conv *conv;
    int64_t channel;
    ts_span group;           // of taps
    int64_t first_tap, taps; // of the pass, within that
    ts_span outputs;         // of the present chunk, to which the group adds
    ts_channel *in, *out;
    int64_t rank; // compute tiles that the flow meets before this one
    ts_buffer *sums;
    int64_t first_sum; // the output at the start of `sums`
} Pass;

static const ts_operand zero = {.kind = TS_WORD};

// The real or the imaginary part of so many samples, from the start of a view on, `step` apart.
static ts_operand part_of(const Conv *conv, ts_view start, int64_t part, int64_t count,
                          int64_t step) {
    return ts_in(ts_strided(start.buffer, start.offset + part, count, step * conv->width));
}

static ts_view sums_of(const Pass *pass, ts_span outputs) {
    int64_t width = pass->conv->width;
    return ts_range(pass->sums, (outputs.first - pass->first_sum) * width, outputs.count * width);
}

// Each tile gets its tap, and the sample that it would have received just before the first output.
static void send_taps(ts_task *task, const Pass *pass) {
    const Conv *conv = pass->conv;
    for (int64_t i = 0; i < pass->taps; i++) {
        ts_span tap = {pass->first_tap + i * conv->step, 1};
        ts_span before = {conv_place_of(conv, pass->outputs.first - 1) - tap.first, 1};
        bool has_sample = ts_clip(before, 0, conv->x.length).count;
        TS_APPLY(task, conv->width, TS_MOVE, ts_to(pass->out),
                 ts_in(conv_samples(&conv->h, pass->channel, tap)));
        TS_APPLY(task, conv->width, TS_MOVE, ts_to(pass->out),
                 has_sample ? ts_in(conv_samples(&conv->x, pass->channel, before)) : zero);
    }
}

// For each output, the sample that meets the pass's first tap, and the sum so far.
static void send_pairs(ts_task *task, const Pass *pass, ts_span outputs, bool has_x,
                       bool has_sums) {
    const Conv *conv = pass->conv;
    ts_span first_sample = {conv_place_of(conv, outputs.first) - pass->first_tap, 1};
    ts_view x = conv_samples(&conv->x, pass->channel, first_sample), sums = sums_of(pass, outputs);
    ts_operand out = ts_to(pass->out);
    ts_step steps[4];
    for (int64_t part = 0; part < conv->width; part++) {
        steps[part] =
            TS_STEP(TS_MOVE, out, has_x ? part_of(conv, x, part, outputs.count, conv->step) : zero);
        steps[conv->width + part] =
            TS_STEP(TS_MOVE, out, has_sums ? part_of(conv, sums, part, outputs.count, 1) : zero);
    }
    ts_stream(task, outputs.count, steps, 2 * (int)conv->width);
}

// The outputs before this one have a sum from an earlier pass.
static int64_t end_of_sums(const Pass *pass) {
    if (pass->first_tap > pass->group.first)
        return INT64_MAX;
    const Conv *conv = pass->conv;
    return pass->group.first ? conv_output_from(conv, pass->group.first + conv->x.length - 1) : 0;
}

static void feed(ts_task *task, const Pass *pass) {
    ts_span with_x = conv_outputs_of(pass->conv, pass->outputs, (ts_span){pass->first_tap, 1});
    const ts_span parts[] = {ts_clip(pass->outputs, 0, with_x.first), with_x,
                             ts_clip(pass->outputs, ts_end(with_x), INT64_MAX)};
    int64_t sums_end = end_of_sums(pass);
    send_taps(task, pass);
    for (int i = 0; i < TS_COUNT(parts); i++) {
        send_pairs(task, pass, ts_clip(parts[i], 0, sums_end), i == 1, true);
        send_pairs(task, pass, ts_clip(parts[i], sums_end, INT64_MAX), i == 1, false);
    }
}

// The outputs before this one are whole after the pass: no tap adds to a place that lies before it.
static int64_t end_of_done(const Pass *pass) {
    const Conv *conv = pass->conv;
    if (pass->first_tap + 1 < pass->group.first + ts_smaller(conv->step, pass->group.count))
        return 0;
    return ts_end(pass->group) < conv->h.length ? conv_output_from(conv, ts_end(pass->group))
                                                : conv->y.length;
}

static void store(ts_task *task, const Pass *pass) {
    int64_t done_end = end_of_done(pass);
    ts_view done = conv_samples(&pass->conv->y, pass->channel, ts_clip(pass->outputs, 0, done_end));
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
    int64_t width = pass->conv->width, taps_beyond = pass->taps - pass->rank - 1;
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

static void run_pass(ts_task *task, const Pass *pass) {
    if (!pass->in)
        feed(task, pass);
    else if (!pass->out)
        store(task, pass);
    else
        filter(task, pass);
    if (pass->out)
        ts_flush(task, pass->out);
}

static void run_chunk(ts_task *task, const Tile *tile, int64_t channel, ts_span chunk) {
    const Conv *conv = &tile->array->conv;
    int64_t r = tile->array->r, size = r * conv->step;
    ts_span needed = conv_taps_of(conv, chunk);
    Pass pass = {conv, channel, .sums = tile->sums, .first_sum = chunk.first};
    for (int64_t number = needed.first / size; number * size < ts_end(needed); number++) {
        pass.group = ts_piece(conv->h.length, size, number);
        pass.outputs = conv_outputs_of(conv, chunk, pass.group);
        for (int64_t phase = 0; phase < ts_smaller(conv->step, pass.group.count); phase++) {
            int64_t westwards = (number * conv->step + phase) % 2;
            pass.first_tap = pass.group.first + phase;
            pass.taps = ts_divide_up(pass.group.count - phase, conv->step);
            pass.in = tile->in[westwards];
            pass.out = tile->out[westwards];
            pass.rank = westwards ? r - tile->place : tile->place - 1;
            run_pass(task, &pass);
        }
    }
}

// The lines share the outputs of all channels evenly.
static void run(ts_task *task, const void *arguments) {
    const Tile *tile = arguments;
    const ConvArray *array = tile->array;
    int64_t length = array->conv.y.length;
    ts_span share = ts_share(array->conv.channels * length, array->lines, tile->line);
    for (int64_t done = 0; done < share.count;) {
        int64_t first = share.first + done, count = ts_smaller(share.count - done, array->chunk);
        ts_span chunk = ts_clip((ts_span){first % length, count}, 0, length);
        run_chunk(task, tile, first / length, chunk);
        done += chunk.count;
    }
}

// The lines follow each other to and fro across the grid, so that neighbours always touch.
static ts_place place_of(int64_t index, int64_t columns) {
    int64_t row = index / columns, column = index % columns;
    return ts_on_grid(row % 2 ? columns - 1 - column : column, row);
}

void conv_plan_stream(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    ConvArray *array = ts_host_memory(plan, 1, sizeof *array);
    *array = conv_array_of(plan);
    int64_t length = array->r + 2, count = array->lines * length, columns = count;
    while (!ts_fits(plan, 1, columns, 1) || (!machine->clusters && columns > length))
        columns--;
    // Samples and sums take turns on one channel, which must hold the sums.
    ts_channel_def link = {"samples", .token_words = machine->has_dma ? array->block : 0,
                           .tokens =
                               ts_integer(plan, "mapping.buffers") * (array->block > 1 ? 1 : 8),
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
