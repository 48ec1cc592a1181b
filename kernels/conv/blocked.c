// The data-parallel convolution. The outputs of all channels are dealt evenly over the PEs, and a
// strip is a chunk of one channel's. Read with rows one sample apart, its window of x is a Toeplitz
// matrix, so a strip is a single block multiply. A filter that is too long for the scratchpad is
// taken in pieces.
#include "kernels/conv/conv.h"

#include "models/include/tilesim_complex.h"

#include <inttypes.h>

typedef struct {
    int64_t chunk, taps; // the most outputs of a strip, and the most taps of a piece
} Sizes;

// What one PE computes.
typedef struct {
    Conv conv;
    ts_span outputs; // counted through all channels
    int64_t chunk;
    int64_t most_taps; // of a piece
} Share;

// The share's outputs in the channel where it starts.
static ts_span head_of(const Share *share) {
    int64_t length = share->conv.y.length;
    return ts_clip((ts_span){share->outputs.first % length, share->outputs.count}, 0, length);
}

static int64_t strip_count(const Share *share) {
    int64_t length = share->conv.y.length, head = head_of(share).count;
    int64_t rest = share->outputs.count - head;
    return ts_divide_up(head, share->chunk) + rest / length * ts_divide_up(length, share->chunk) +
           ts_divide_up(rest % length, share->chunk);
}

static ts_region region_of(const void *context, int64_t number) {
    const Share *share = context;
    int64_t length = share->conv.y.length, channel = share->outputs.first / length;
    ts_span outputs = head_of(share);
    int64_t later = number - ts_divide_up(outputs.count, share->chunk);
    if (later >= 0) {
        int64_t per_channel = ts_divide_up(length, share->chunk);
        channel += 1 + later / per_channel;
        number = later % per_channel;
        outputs = (ts_span){0, ts_smaller(ts_end(share->outputs) - channel * length, length)};
    }
    return (ts_region){{channel, 1},
                       ts_within(outputs, ts_piece(outputs.count, share->chunk, number))};
}

static ts_span taps_of(const ts_strip *strip) {
    return conv_taps_of(&((const Share *)strip->context)->conv, strip->region.columns);
}

// It may reach past either end of x.
static ts_region window_needed(const ts_strip *strip) {
    ts_span outputs = strip->region.columns, taps = strip->terms;
    return (ts_region){strip->region.rows,
                       {outputs.first - ts_end(taps) + 1, outputs.count + taps.count - 1}};
}

static ts_region taps_needed(const ts_strip *strip) {
    return (ts_region){strip->region.rows, strip->terms};
}

// To a multiply, a strip has a row for each output and a column for each of its parts.
static ts_patch with_row_for_each(ts_patch outputs) {
    ts_patch matrix = ts_dense(outputs.buffer, outputs.columns, outputs.parts, 1);
    matrix.offset = outputs.offset;
    return matrix;
}

// Near a row's ends, an output has terms of 0 for the taps that only its strip's other outputs
// need. They can change the sign of a zero, so there each zero is made positive, wherever strips
// are cut.
static void settle_signs_of_zeros(ts_task *task, const Conv *conv, const ts_strip *strip) {
    ts_span outputs = strip->region.columns;
    int64_t rising = conv->h.length - 1;
    const ts_span ends[] = {ts_clip(outputs, 0, rising),
                            ts_clip(outputs, conv->x.length, conv->y.length)};
    for (int i = 0; i < TS_COUNT(ends); i++) {
        ts_span columns = {ends[i].first - outputs.first, ends[i].count};
        ts_operand y = ts_in(ts_patch_view(ts_crop(strip->output, (ts_span){0, 1}, columns)));
        if (columns.count)
            TS_APPLY(task, columns.count * conv->width, TS_ADD, y, y, ts_each((ts_word){0}));
    }
}

static void filter(ts_task *task, ts_strip *strip) {
    const Share *share = strip->context;
    int64_t width = share->conv.width, outputs = strip->region.columns.count,
            taps = strip->terms.count;
    ts_patch last_tap_first = ts_dense(strip->inputs[1].buffer, taps, 1, width);
    last_tap_first.offset = strip->inputs[1].offset + (taps - 1) * width;
    last_tap_first.pitch = -width;
    ts_view h = ts_real_form(task, last_tap_first, strip->scratch[0]);
    ts_patch window = strip->inputs[0];
    ts_view x = ts_matrix(window.buffer, window.offset, outputs, taps * width, width);
    ts_strip as_matrix = *strip;
    as_matrix.output = with_row_for_each(strip->output);
    as_matrix.sums = with_row_for_each(strip->sums);
    ts_strip_multiply(task, &as_matrix, (ts_region){{0, outputs}, {0, width}}, x, h);
    if (strip->is_last && !ts_is_integer(ts_buffer_type(strip->output.buffer)))
        settle_signs_of_zeros(task, &share->conv, strip);
}

// A negated tap may need more bits than its type has.
static ts_number_type real_form_type(const Conv *conv) {
    return ts_is_integer(conv->type) ? ts_sum_type(conv->type, 1, 1) : conv->type;
}

// Real taps need none.
static int64_t real_form_numbers(const void *context, int64_t rows, int64_t columns) {
    const Share *share = context;
    (void)rows;
    (void)columns;
    return 4 * (share->conv.width - 1) * share->most_taps;
}

// By an upper bound, with room to align each buffer.
static bool fits(ts_plan *plan, const Conv *conv, Sizes sizes) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t width = conv->width;
    int64_t words =
        ts_integer(plan, "mapping.buffers") * (2 * width * (sizes.chunk + sizes.taps) + 24);
    words += ts_words_of(real_form_type(conv), 4 * (width - 1) * sizes.taps) + 8;
    if (conv->sum_type != ts_buffer_type(conv->y.buffer))
        words += ts_words_of(conv->sum_type, width * sizes.chunk) + 8;
    return machine->pes_per_cluster * words <= machine->scratchpad_words;
}

static Sizes choose_sizes(ts_plan *plan, const Conv *conv, int64_t share) {
    // A share is cut in eight, so that most of its transfers are hidden.
    enum { STRIPS_EACH = 8, LEAST_CHUNK = 128, MOST_CHUNK = 1024, MOST_TAPS = 1024 };
    Sizes most = {ts_smaller(share, conv->y.length), ts_smaller(conv->h.length, MOST_TAPS)};
    Sizes sizes = {
        ts_smaller(ts_larger(share / STRIPS_EACH, LEAST_CHUNK), ts_smaller(most.chunk, MOST_CHUNK)),
        most.taps};
    while (!fits(plan, conv, sizes) && sizes.chunk * sizes.taps > 1) {
        if (sizes.chunk > sizes.taps)
            sizes.chunk /= 2;
        else
            sizes.taps /= 2;
    }
    // The user's chunk may leave room for more taps, or for fewer.
    sizes =
        (Sizes){ts_smaller(ts_choose(plan, "mapping.chunk", sizes.chunk), most.chunk), most.taps};
    while (!fits(plan, conv, sizes) && sizes.taps > 1)
        sizes.taps /= 2;
    return sizes;
}

// A signal of one row serves every channel.
static ts_patch patch_of(const Conv *conv, const Signal *signal) {
    int64_t rows = ts_buffer_words(signal->buffer) / (signal->length * signal->width);
    return ts_broadcast(ts_dense(signal->buffer, rows, signal->length, signal->width),
                        conv->channels);
}

void conv_plan_blocked(ts_plan *plan) {
    // Fewer products are not worth the set-up of a PE's transfers.
    enum { LEAST_PRODUCTS = 512 };
    const ts_machine *machine = ts_machine_of(plan);
    Conv conv = conv_of(plan);
    // Convolution commutes, and the shorter signal as the filter meets the fewest zeros.
    if (conv.h.length > conv.x.length) {
        Signal shorter = conv.x;
        conv.x = conv.h;
        conv.h = shorter;
    }
    int64_t outputs = conv.channels * conv.y.length;
    int64_t least_share = ts_divide_up(LEAST_PRODUCTS, conv.h.length * conv.width * conv.width);
    int64_t count = ts_smaller(machine->tiles, ts_divide_up(outputs, least_share));
    Sizes sizes = choose_sizes(plan, &conv, ts_divide_up(outputs, count));

    ts_strip_loop loop = {
        .inputs = {{"x window", patch_of(&conv, &conv.x), .needs = window_needed},
                   {"taps", patch_of(&conv, &conv.h), .needs = taps_needed}},
        .output = {"y chunk", .whole = ts_tensor_patch(plan, "y")},
        .region = region_of,
        .terms = taps_of,
        .most_terms = sizes.taps,
        .compute = filter,
        .sum_type = conv.sum_type,
        .scratch = {{"tap matrix", real_form_type(&conv), real_form_numbers}},
    };
    ts_team_def def = {&loop, .buffers = ts_integer(plan, "mapping.buffers")};
    Share *shares = ts_host_memory(plan, count, sizeof *shares);
    for (int64_t i = 0; i < count; i++) {
        shares[i] = (Share){conv, ts_share(outputs, count, i), sizes.chunk, sizes.taps};
        loop.context = &shares[i];
        loop.strips.count = strip_count(&shares[i]);
        def.cluster = i / ts_divide_up(count, machine->clusters);
        ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
    }
    static const char *const unused_keys[] = {"chunk", "buffers", NULL};
    loop.height = loop.width = 1;
    ts_offer_fusion(plan, (ts_fusion){loop, .run_rows = 1, .unused_keys = unused_keys});
}
