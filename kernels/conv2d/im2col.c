// A layer as a matrix product. The PEs of a team copy the patch of x under each of a strip's pixels
// into a column of one matrix, and each then multiplies its own block:
//
//                 terms              pixels             pixels
//     filters  [    w    ]  x  terms [ patches ]  =  [    y    ]
//
// The patches are made in scratchpad, a piece at a time, so DDR carries x as it is.
#include "kernels/conv2d/im2col.h"

static const Conv2d *conv_of(const ts_strip *strip) {
    return &((const Im2col *)strip->context)->conv;
}

static ts_span all_terms(const ts_strip *strip) {
    const Conv2d *conv = conv_of(strip);
    return (ts_span){0, conv->channels * conv->taps};
}

// The groups of `size` that a span has a part in.
static ts_span groups_of(ts_span span, int64_t size) {
    return (ts_span){span.first / size, ts_divide_up(ts_end(span), size) - span.first / size};
}

// Whole rows of each channel, but that a strip within one row needs less of the first and the last.
static ts_region pixels_needed(const ts_strip *strip) {
    const Conv2d *conv = conv_of(strip);
    ts_span channels = groups_of(strip->terms, conv->taps), tap_rows = {0, conv->down.taps};
    if (channels.count == 1) {
        ts_span taps = {strip->terms.first % conv->taps, strip->terms.count};
        tap_rows = groups_of(taps, conv->across.taps);
    }
    channels.first += strip->region.rows.first / conv->filters * conv->channels;
    if (im2col_needs_no_copy(conv))
        return (ts_region){channels, strip->region.columns};

    ts_span pixels = strip->region.columns, output_rows = groups_of(pixels, conv->across.outputs);
    ts_span rows = conv2d_inputs_under(&conv->down, output_rows, tap_rows);
    int64_t width = conv->across.inputs;
    ts_span columns = {0, width};
    if (output_rows.count == 1) {
        pixels.first %= conv->across.outputs;
        columns = conv2d_inputs_under(&conv->across, pixels, (ts_span){0, conv->across.taps});
    }
    if (!rows.count || !columns.count)
        return (ts_region){channels, {0, 0}};
    return (ts_region){
        channels, {rows.first * width + columns.first, (rows.count - 1) * width + columns.count}};
}

static ts_region weights_needed(const ts_strip *strip) {
    ts_span filters = strip->region.rows;
    filters.first %= conv_of(strip)->filters;
    return (ts_region){filters, strip->terms};
}

// ---- Making the patches ----

// One tap in some channels. Each is a row of the patches.
typedef struct {
    int64_t tap;
    ts_span channels;
} Terms;

// Where those rows have a rectangle of the output's plane.
static ts_view place_of(const ts_strip *strip, Terms terms, ts_region outputs) {
    const Conv2d *conv = conv_of(strip);
    int64_t width = conv->across.outputs, pitch = strip->region.columns.count;
    int64_t row = terms.channels.first * conv->taps + terms.tap - strip->terms.first;
    int64_t column =
        outputs.rows.first * width + outputs.columns.first - strip->region.columns.first;
    ts_view rectangle = ts_matrix(strip->scratch[1], row * pitch + column, outputs.rows.count,
                                  outputs.columns.count, width);
    return ts_repeat(rectangle, terms.channels.count, conv->taps * pitch);
}

static ts_view pixels_under(const ts_strip *strip, Terms terms, ts_region outputs) {
    const Conv2d *conv = conv_of(strip);
    ts_patch held = strip->inputs[0];
    int64_t width = conv->across.inputs;
    int64_t row = conv2d_input_at(&conv->down, outputs.rows.first, terms.tap / conv->across.taps);
    int64_t column =
        conv2d_input_at(&conv->across, outputs.columns.first, terms.tap % conv->across.taps);
    int64_t channel = terms.channels.first - strip->terms.first / conv->taps;
    int64_t pixel = row * width + column - pixels_needed(strip).columns.first;
    ts_view line = ts_strided(held.buffer, held.offset + channel * held.pitch + pixel,
                              outputs.columns.count, conv->across.stride);
    ts_view rectangle = ts_repeat(line, outputs.rows.count, conv->down.stride * width);
    return ts_repeat(rectangle, terms.channels.count, held.pitch);
}

static void clear(ts_task *task, const ts_strip *strip, Terms terms, ts_region outputs) {
    int64_t count = terms.channels.count * outputs.rows.count * outputs.columns.count;
    if (count)
        TS_APPLY(task, count, TS_MOVE, ts_in(place_of(strip, terms, outputs)),
                 ts_each((ts_word){0}));
}

// Where the tap meets the image it is a copy, and around that it is padding.
static void fill_rectangle(ts_task *task, const ts_strip *strip, Terms terms, ts_region outputs) {
    const Conv2d *conv = conv_of(strip);
    ts_region met = {
        conv2d_outputs_met(&conv->down, outputs.rows, terms.tap / conv->across.taps),
        conv2d_outputs_met(&conv->across, outputs.columns, terms.tap % conv->across.taps),
    };
    if (!met.rows.count || !met.columns.count) {
        clear(task, strip, terms, outputs);
        return;
    }
    ts_copy(task, place_of(strip, terms, met), pixels_under(strip, terms, met));
    const ts_region borders[] = {
        {ts_clip(outputs.rows, 0, met.rows.first), outputs.columns},
        {met.rows, ts_clip(outputs.columns, 0, met.columns.first)},
        {met.rows, ts_clip(outputs.columns, ts_end(met.columns), INT64_MAX)},
        {ts_clip(outputs.rows, ts_end(met.rows), INT64_MAX), outputs.columns},
    };
    for (int i = 0; i < TS_COUNT(borders); i++)
        clear(task, strip, terms, borders[i]);
}

// The PEs share the rows of the patches tap by tap, so that each makes few copies, and long ones.
static void make_patches(ts_task *task, const ts_strip *strip) {
    const Conv2d *conv = conv_of(strip);
    ts_span pixels = strip->region.columns, rows = groups_of(pixels, conv->across.outputs);
    ts_region outputs = {rows, {pixels.first % conv->across.outputs, pixels.count / rows.count}};
    ts_span own = ts_share(strip->terms.count, strip->members, strip->member);
    for (int64_t tap = 0, passed = 0; tap < conv->taps && passed < ts_end(own); tap++) {
        int64_t first = ts_divide_up(strip->terms.first - tap, conv->taps);
        int64_t end = ts_divide_up(ts_end(strip->terms) - tap, conv->taps);
        Terms terms = {tap, ts_clip((ts_span){first + own.first - passed, own.count}, first, end)};
        if (terms.channels.count)
            fill_rectangle(task, strip, terms, outputs);
        passed += end - first;
    }
}

static int64_t patch_numbers(const void *context, int64_t rows, int64_t columns) {
    (void)rows;
    return ((const Im2col *)context)->chunk * columns;
}

// ---- Multiplying ----

static void multiply_block(ts_task *task, const ts_strip *strip, ts_patch patches,
                           ts_region block) {
    double scale = conv_of(strip)->scale;
    ts_span terms = {0, strip->terms.count};
    ts_view sums = ts_patch_view(ts_crop(conv2d_sums(strip), block.rows, block.columns));
    ts_view output = ts_patch_view(ts_crop(strip->output, block.rows, block.columns));
    conv2d_multiply_add(task, strip->is_last && scale == 1 ? output : sums,
                        strip->is_first ? (ts_view){0} : sums,
                        ts_patch_view(ts_crop(strip->inputs[1], block.rows, terms)),
                        ts_patch_view(ts_crop(patches, terms, block.columns)));
    if (strip->is_last && scale != 1)
        TS_APPLY(task, block.rows.count * block.columns.count, TS_MUL, ts_in(output), ts_in(sums),
                 ts_each(ts_constant(task, scale)));
}

static void compute(ts_task *task, ts_strip *strip) {
    const Im2col *im2col = strip->context;
    ts_patch patches = strip->inputs[0];
    if (!im2col_needs_no_copy(&im2col->conv)) {
        patches = ts_dense(strip->scratch[1], strip->terms.count, strip->region.columns.count, 1);
        make_patches(task, strip);
        if (strip->barrier)
            ts_barrier_wait(task, strip->barrier);
    }
    ts_region block = conv2d_share(strip, im2col->cell_filters, im2col->cell_pixels);
    if (block.rows.count && block.columns.count)
        multiply_block(task, strip, patches, block);
}

ts_strip_loop im2col_loop(const Im2col *im2col) {
    const Conv2d *conv = &im2col->conv;
    int64_t x_pixels = conv->down.inputs * conv->across.inputs;
    int64_t y_pixels = conv->down.outputs * conv->across.outputs;
    ts_strip_loop loop = {
        .context = im2col,
        .inputs = {{"pixels", ts_dense(conv->x, conv->batch * conv->channels, x_pixels, 1),
                    .needs = pixels_needed},
                   {"weights", ts_dense(conv->w, conv->filters, conv->channels * conv->taps, 1),
                    .needs = weights_needed}},
        .output = {"y strip", .whole = ts_dense(conv->y, conv->batch * conv->filters, y_pixels, 1)},
        // Fused, a strip has all the filters, which the next layer needs, and whole rows.
        .height = conv->filters,
        .width = conv->across.outputs,
        .terms = all_terms,
        .most_terms = im2col->chunk,
        .compute = compute,
        .sum_type = ts_buffer_type(conv->y),
    };
    if (im2col_has_sum_room(im2col))
        loop.scratch[0] = conv2d_sum_room(conv);
    if (!im2col_needs_no_copy(conv))
        loop.scratch[1] = (ts_strip_scratch){"patches", ts_buffer_type(conv->x), patch_numbers};
    return loop;
}
