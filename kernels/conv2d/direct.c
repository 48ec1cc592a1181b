// A filter slides over an image. No padding is ever stored: a PE cuts its outputs into blocks, and
// those along the border leave out the taps that fall outside.
//
//     +--+-----------+--+
//     |4 |     6     |4 |
//     +--+-----------+--+      The blocks of a 3 x 3 filter with a padding of 1,
//     |6 |     9     |6 |      and their taps
//     +--+-----------+--+
//     |4 |     6     |4 |
//     +--+-----------+--+
#include "kernels/conv2d/direct.h"

// The same outputs in each of some planes of y.
typedef struct {
    ts_span planes, rows, columns;
} Outputs;

static const Conv2d *conv_of(const ts_strip *strip) {
    return &((const Direct *)strip->context)->conv;
}

static ts_span all_channels(const ts_strip *strip) {
    return (ts_span){0, conv_of(strip)->channels};
}

static ts_span planes_of(const Conv2d *conv, ts_span rows) {
    int64_t first = rows.first / conv->down.outputs;
    return (ts_span){first, ts_divide_up(ts_end(rows), conv->down.outputs) - first};
}

// The row of x at which the strip's channel starts, for a plane of y.
static int64_t top_of(const ts_strip *strip, int64_t plane) {
    const Conv2d *conv = conv_of(strip);
    return (plane / conv->filters * conv->channels + strip->terms.first) * conv->down.inputs;
}

static ts_region window_needed(const ts_strip *strip) {
    const Conv2d *conv = conv_of(strip);
    ts_span planes = planes_of(conv, strip->region.rows);
    int64_t top = top_of(strip, planes.first);
    ts_span rows = {0, top_of(strip, ts_end(planes) - 1) + conv->down.inputs - top};
    if (planes.count == 1) {
        ts_span outputs = {strip->region.rows.first % conv->down.outputs, strip->region.rows.count};
        rows = conv2d_inputs_under(&conv->down, outputs, (ts_span){0, conv->down.taps});
    }
    return (ts_region){
        {top + rows.first, rows.count},
        conv2d_inputs_under(&conv->across, strip->region.columns, (ts_span){0, conv->across.taps})};
}

static ts_region weights_needed(const ts_strip *strip) {
    const Conv2d *conv = conv_of(strip);
    ts_span filters = planes_of(conv, strip->region.rows);
    filters.first %= conv->filters;
    if (ts_end(filters) > conv->filters)
        filters = (ts_span){0, conv->filters};
    return (ts_region){filters, {strip->terms.first * conv->taps, conv->taps}};
}

// A block, in the strip's output or in its sums.
static ts_view outputs_of(const ts_strip *strip, ts_patch patch, Outputs block) {
    int64_t height = conv_of(strip)->down.outputs;
    block.rows.first += block.planes.first * height - strip->region.rows.first;
    block.columns.first -= strip->region.columns.first;
    ts_view plane = ts_patch_part(ts_crop(patch, block.rows, block.columns), 0);
    return ts_repeat(plane, block.planes.count, height * patch.pitch);
}

// What a block's outputs meet at the first of some taps.
static ts_view pixels_of(const ts_strip *strip, Outputs block, ts_region taps) {
    const Conv2d *conv = conv_of(strip);
    ts_region held = window_needed(strip);
    int64_t row = top_of(strip, block.planes.first) +
                  conv2d_input_at(&conv->down, block.rows.first, taps.rows.first);
    int64_t column = conv2d_input_at(&conv->across, block.columns.first, taps.columns.first);
    ts_patch window = strip->inputs[0];
    ts_patch pixels = ts_crop(window, (ts_span){row - held.rows.first, block.rows.count},
                              (ts_span){column - held.columns.first, block.columns.count});
    pixels.pitch *= conv->down.stride;
    pixels.step *= conv->across.stride;
    return ts_repeat(ts_patch_part(pixels, 0), block.planes.count,
                     conv->channels * conv->down.inputs * window.pitch);
}

static ts_span taps_met(const Conv2dAxis *axis, int64_t output) {
    int64_t start = conv2d_input_at(axis, output, 0);
    return ts_clip((ts_span){0, axis->taps}, -start, axis->inputs - start);
}

static void filter_block(ts_task *task, const ts_strip *strip, Outputs block) {
    const Conv2d *conv = conv_of(strip);
    ts_region taps = {taps_met(&conv->down, block.rows.first),
                      taps_met(&conv->across, block.columns.first)};
    ts_patch held = strip->inputs[1],
             filter = ts_dense(held.buffer, conv->down.taps, conv->across.taps, 1);
    int64_t index = block.planes.first % conv->filters - weights_needed(strip).rows.first;
    filter.offset = held.offset + index * held.pitch;
    DirectBlock views = {
        .sums = outputs_of(strip, conv2d_sums(strip), block),
        .outputs = outputs_of(strip, strip->output, block),
        .weights = ts_crop(filter, taps.rows, taps.columns),
        .pixels = pixels_of(strip, block, taps),
        .pitch = strip->inputs[0].pitch,
        .is_first = strip->is_first,
        .is_last = strip->is_last,
    };
    direct_filter_block(task, strip->context, &views);
}

// The first of some outputs, and those after it that meet the image with the same taps.
static ts_span alike_from(const Conv2dAxis *axis, ts_span outputs, int64_t first) {
    ts_span alike = ts_clip(outputs, first, INT64_MAX);
    for (int64_t tap = 0; tap < axis->taps; tap++) {
        ts_span met = conv2d_outputs_met(axis, alike, tap);
        if (met.count)
            alike = met.first == first ? met : ts_clip(alike, first, met.first);
    }
    return alike;
}

// The planes all have one filter.
static void apply_filter(ts_task *task, const ts_strip *strip, Outputs whole) {
    const Conv2d *conv = conv_of(strip);
    Outputs part = whole;
    for (int64_t row = whole.rows.first; row < ts_end(whole.rows); row = ts_end(part.rows)) {
        part.rows = alike_from(&conv->down, whole.rows, row);
        for (int64_t column = whole.columns.first; column < ts_end(whole.columns);
             column = ts_end(part.columns)) {
            part.columns = alike_from(&conv->across, whole.columns, column);
            filter_block(task, strip, part);
        }
    }
}

static void compute(ts_task *task, ts_strip *strip) {
    const Conv2d *conv = conv_of(strip);
    int64_t height = conv->down.outputs;
    ts_region share = conv2d_share(strip, 1, DIRECT_LEAST_COLUMNS);
    ts_span rows = ts_within(strip->region.rows, share.rows);
    Outputs block = {.columns = ts_within(strip->region.columns, share.columns)};
    for (int64_t row = rows.first; row < ts_end(rows) && block.columns.count;) {
        int64_t left = ts_end(rows) - row;
        block.rows = ts_clip((ts_span){row % height, left}, 0, height);
        // Whole small images go through the streams together.
        bool joins_planes = conv->filters == 1 && block.rows.count == height;
        block.planes = (ts_span){row / height, joins_planes ? left / height : 1};
        apply_filter(task, strip, block);
        row += block.planes.count * block.rows.count;
    }
}

ts_strip_loop direct_loop(const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    int64_t x_rows = conv->batch * conv->channels * conv->down.inputs;
    int64_t y_rows = conv->batch * conv->filters * conv->down.outputs;
    return (ts_strip_loop){
        .context = direct,
        .inputs = {{"window", ts_dense(conv->x, x_rows, conv->across.inputs, 1),
                    .needs = window_needed},
                   {"weights", ts_dense(conv->w, conv->filters, conv->channels * conv->taps, 1),
                    .needs = weights_needed}},
        .output = {"y strip", .whole = ts_dense(conv->y, y_rows, conv->across.outputs, 1)},
        .height = 1,
        .width = 1,
        .terms = all_channels,
        .most_terms = 1,
        .compute = compute,
        .sum_type = ts_buffer_type(conv->y),
    };
}
