// The data-parallel convolution. The outputs of all channels are dealt evenly over the PEs, and a
// strip is a chunk of one channel's, or several short channels. Read with its rows as far apart as
// the outputs are, a window of x is a Toeplitz matrix, so a chunk is a single block multiply. Its
// terms are the taps, from the last back, and a filter that is too long is taken in pieces.
#include "kernels/conv/blocked.h"

#include "models/include/tilesim_complex.h"

#include <inttypes.h>

// What one PE computes.
typedef struct {
    ConvBlocking blocking;
    ts_span outputs; // counted through all channels
} Share;

static const Conv *conv_of_strip(const ts_strip *strip) {
    return &((const Share *)strip->context)->blocking.conv;
}

static ts_span outputs_of(const ConvBlocking *blocking, int64_t worker) {
    const Conv *conv = &blocking->conv;
    int64_t unit = conv_blocking_rows(blocking) > 1 ? conv->y.length : 1;
    ts_span units = ts_share(conv->channels * conv->y.length / unit, blocking->workers, worker);
    return (ts_span){units.first * unit, units.count * unit};
}

// The share's outputs in the channel where it starts.
static ts_span head_of(const Share *share) {
    int64_t length = share->blocking.conv.y.length;
    return ts_clip((ts_span){share->outputs.first % length, share->outputs.count}, 0, length);
}

static int64_t strip_count(const Share *share) {
    int64_t length = share->blocking.conv.y.length, chunk = share->blocking.chunk;
    if (chunk > length)
        return ts_divide_up(share->outputs.count, chunk);
    int64_t head = head_of(share).count, rest = share->outputs.count - head;
    return ts_divide_up(head, chunk) + rest / length * ts_divide_up(length, chunk) +
           ts_divide_up(rest % length, chunk);
}

static ts_region region_of(const void *context, int64_t number) {
    const Share *share = context;
    int64_t length = share->blocking.conv.y.length, channel = share->outputs.first / length;
    int64_t chunk = share->blocking.chunk;
    if (chunk > length) {
        ts_span rows = ts_piece(share->outputs.count / length, chunk / length, number);
        return (ts_region){{channel + rows.first, rows.count}, {0, length}};
    }
    ts_span outputs = head_of(share);
    int64_t later = number - ts_divide_up(outputs.count, chunk);
    if (later >= 0) {
        int64_t per_channel = ts_divide_up(length, chunk);
        channel += 1 + later / per_channel;
        number = later % per_channel;
        outputs = (ts_span){0, ts_smaller(ts_end(share->outputs) - channel * length, length)};
    }
    return (ts_region){{channel, 1}, ts_within(outputs, ts_piece(outputs.count, chunk, number))};
}

// From taps to terms, or back.
static ts_span reversed(const Conv *conv, ts_span span) {
    return (ts_span){conv->h.length - ts_end(span), span.count};
}

static ts_span terms_of(const ts_strip *strip) {
    const Conv *conv = conv_of_strip(strip);
    return reversed(conv, conv_taps_of(conv, strip->region.columns));
}

static ts_region taps_needed(const ts_strip *strip) {
    return (ts_region){strip->region.rows, reversed(conv_of_strip(strip), strip->terms)};
}

// It may reach past either end of x.
static ts_region window_needed(const ts_strip *strip) {
    const Conv *conv = conv_of_strip(strip);
    ts_span outputs = strip->region.columns, taps = taps_needed(strip).columns;
    return (ts_region){strip->region.rows,
                       {conv_place_of(conv, outputs.first) - ts_end(taps) + 1,
                        (outputs.count - 1) * conv->step + taps.count}};
}

// To a multiply, a channel has a row for each output and a column for each of its parts.
static ts_patch with_row_for_each(ts_patch outputs, int64_t channel) {
    ts_patch matrix = ts_dense(outputs.buffer, outputs.columns, outputs.parts, 1);
    matrix.offset = outputs.offset + channel * outputs.pitch;
    return matrix;
}

// Near a row's ends, an output has terms of 0 for the taps that only its strip's other outputs
// need. They can change the sign of a zero, so there each zero is made positive, wherever strips
// are cut.
static void settle_signs_of_zeros(ts_task *task, const Conv *conv, const ts_strip *strip) {
    ts_span outputs = strip->region.columns, rows = {0, strip->output.rows};
    const ts_span ends[] = {ts_clip(outputs, 0, conv_output_from(conv, conv->h.length - 1)),
                            ts_clip(outputs, conv_output_from(conv, conv->x.length), INT64_MAX)};
    for (int i = 0; i < TS_COUNT(ends); i++) {
        ts_span columns = {ends[i].first - outputs.first, ends[i].count};
        ts_operand y = ts_in(ts_patch_view(ts_crop(strip->output, rows, columns)));
        if (columns.count)
            TS_APPLY(task, rows.count * columns.count * conv->width, TS_ADD, y, y,
                     ts_each((ts_word){0}));
    }
}

// The channel is counted within the strip.
static void filter_channel(ts_task *task, const ts_strip *strip, int64_t channel) {
    const Conv *conv = conv_of_strip(strip);
    int64_t width = conv->width, outputs = strip->region.columns.count, taps = strip->terms.count;
    ts_patch window = strip->inputs[0], filters = strip->inputs[1];
    ts_patch last_tap_first = ts_dense(filters.buffer, taps, 1, width);
    last_tap_first.offset = filters.offset + channel * filters.pitch + (taps - 1) * width;
    last_tap_first.pitch = -width;
    ts_view h = ts_real_form(task, last_tap_first, strip->scratch[0]);
    ts_view x = ts_matrix(window.buffer, window.offset + channel * window.pitch, outputs,
                          taps * width, conv->step * width);
    ts_strip as_matrix = *strip;
    as_matrix.output = with_row_for_each(strip->output, channel);
    as_matrix.sums = with_row_for_each(strip->sums, channel);
    ts_strip_multiply(task, &as_matrix, (ts_region){{0, outputs}, {0, width}}, x, h);
}

static void filter(ts_task *task, ts_strip *strip) {
    for (int64_t channel = 0; channel < strip->region.rows.count; channel++)
        filter_channel(task, strip, channel);
    if (strip->is_last && !ts_is_integer(ts_buffer_type(strip->output.buffer)))
        settle_signs_of_zeros(task, conv_of_strip(strip), strip);
}

static int64_t real_form_numbers(const void *context, int64_t rows, int64_t columns) {
    (void)rows;
    (void)columns;
    return conv_real_form_numbers(&((const Share *)context)->blocking);
}

// A signal of one row serves every channel.
static ts_patch patch_of(const Conv *conv, const Signal *signal) {
    int64_t rows = ts_buffer_words(signal->buffer) / (signal->length * signal->width);
    return ts_broadcast(ts_dense(signal->buffer, rows, signal->length, signal->width),
                        conv->channels);
}

void conv_plan_blocked(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    ConvBlocking blocking = conv_blocking_of(plan);
    const Conv *conv = &blocking.conv;
    ts_strip_loop loop = {
        .inputs = {{"x window", patch_of(conv, &conv->x), .needs = window_needed},
                   {"taps", patch_of(conv, &conv->h), .needs = taps_needed}},
        .output = {"y chunk", .whole = ts_tensor_patch(plan, "y")},
        .region = region_of,
        .terms = terms_of,
        .most_terms = blocking.most_taps,
        .compute = filter,
        .sum_type = conv->sum_type,
        .scratch = {{"tap matrix", conv_real_form_type(conv), real_form_numbers}},
    };
    ts_team_def def = {&loop, .buffers = ts_integer(plan, "mapping.buffers")};
    Share *shares = ts_host_memory(plan, blocking.workers, sizeof *shares);
    for (int64_t i = 0; i < blocking.workers; i++) {
        shares[i] = (Share){blocking, outputs_of(&blocking, i)};
        loop.context = &shares[i];
        loop.strips.count = strip_count(&shares[i]);
        def.cluster = i * machine->clusters / ts_larger(blocking.workers, machine->clusters);
        ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
    }
    static const char *const unused_keys[] = {"workers", "chunk", "buffers", NULL};
    loop.height = loop.width = 1;
    ts_offer_fusion(plan, (ts_fusion){loop, .run_rows = 1, .unused_keys = unused_keys});
}
