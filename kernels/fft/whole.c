// Strips of whole transforms. Along the last axis each is a row of x. Along another, x is a matrix
// of `inner` columns, in which a transform goes down n rows. A strip then has neighbouring columns,
// so that DMA moves long runs, and a PE's lanes work side by side.
#include "kernels/common/sizes.h"
#include "kernels/fft/trip.h"

enum { POINTS, WINDOW, TABLE };

static const Trip *trip_of(const ts_strip *strip) {
    return strip->context;
}

static ts_patch matrix_of(const Fft *fft, ts_buffer *tensor, int64_t length, int64_t parts) {
    if (fft->inner == 1)
        return ts_dense(tensor, fft->outer, length, parts);
    return ts_dense(tensor, fft->outer * length, fft->inner, parts);
}

static Points points_of(const Fft *fft, ts_patch patch, int64_t length) {
    return fft->inner == 1 ? points_across(patch) : points_down(patch, length);
}

// The room that the passes need for that much of y.
static Block block_of(const Fft *fft, int64_t rows, int64_t columns) {
    if (fft->inner == 1)
        return (Block){1, fft->padded, rows};
    return (Block){columns, fft->padded, rows / fft->results};
}

static ts_region samples_needed(const ts_strip *strip) {
    const Fft *fft = trip_of(strip)->fft;
    ts_span rows = strip->region.rows;
    if (fft->inner == 1)
        return (ts_region){rows, {0, fft->n}};
    return (ts_region){{rows.first / fft->results * fft->n, rows.count / fft->results * fft->n},
                       strip->region.columns};
}

static ts_region whole_window(const ts_strip *strip) {
    return (ts_region){{0, 1}, {0, trip_of(strip)->fft->n}};
}

static ts_region whole_table(const ts_strip *strip) {
    return (ts_region){{0, 1}, {0, ts_buffer_words(trip_of(strip)->passes->table) / 2}};
}

static void run_through(ts_task *task, const ts_strip *strip, ts_buffer *first_room,
                        ts_buffer *second_room) {
    const Trip *trip = trip_of(strip);
    const Fft *fft = trip->fft;
    Block block = block_of(fft, strip->region.rows.count, strip->region.columns.count);
    ts_patch table =
        trip->local_table ? ts_dense(trip->local_table, 1, 1, 2) : strip->inputs[TABLE];
    Route route = {
        .width = block.width,
        .rows = block.rows,
        .from = points_of(fft, strip->inputs[POINTS], fft->n),
        .window = points_of_table(strip->inputs[WINDOW]),
        .rooms = {points_dense(first_room, block), points_dense(second_room, block)},
        .to = points_of(fft, strip->output, fft->results),
        .table = points_of_table(table),
    };
    if (fft_is_packed(fft)) {
        route.from = points_packed(route.from);
        route.window = points_packed(route.window);
    }
    // The output stands in for a room that is missing.
    for (int i = 0; i < 2; i++)
        if (!route.rooms[i].buffer)
            route.rooms[i] = route.to;
    fft_run_passes(&(Member){task, fft, strip}, trip->passes, &route);
}

// The passes go to and fro between the rooms of the input and the output.
static void transform_in_own_rooms(ts_task *task, ts_strip *strip) {
    ts_buffer *input = strip->inputs[POINTS].buffer, *output = strip->output.buffer;
    strip->output.buffer = trip_of(strip)->passes->count % 2 ? output : input;
    run_through(task, strip, output, input);
}

// The last pass but one writes the first spare room.
static void transform_in_spare_rooms(ts_task *task, ts_strip *strip) {
    int last = trip_of(strip)->passes->count % 2;
    run_through(task, strip, strip->scratch[last], strip->scratch[!last]);
}

static int64_t spare_numbers(const void *context, int64_t rows, int64_t columns) {
    const Trip *trip = context;
    Block block = block_of(trip->fft, rows, columns);
    return trip->passes->count > 1 ? 2 * block.width * block.length * block.rows : 0;
}

bool fft_needs_spare_rooms(const Fft *fft) {
    return fft->padded > fft->results || fft_is_padded(fft);
}

// Its strips are single transforms.
static ts_strip_loop loop_of(const Fft *fft, int spare_rooms) {
    ts_strip_loop loop = {
        .inputs = {[POINTS] = {"points", matrix_of(fft, fft->x, fft->n, fft->real ? 1 : 2),
                               .needs = samples_needed},
                   [WINDOW] = {"window", ts_dense(fft->window, 1, fft->n, 1),
                               .needs = whole_window}},
        .output = {"points", matrix_of(fft, fft->y, fft->results, 2),
                   spare_rooms ? TS_OWN_ROOM : TS_EITHER_ROOM},
        .height = fft->inner == 1 ? 1 : fft->results,
        .width = fft->inner == 1 ? fft->results : 1,
        .compute = spare_rooms ? transform_in_spare_rooms : transform_in_own_rooms,
    };
    for (int i = 0; i < spare_rooms; i++)
        loop.scratch[i] = (ts_strip_scratch){"spare points", fft->work_type, spare_numbers};
    return loop;
}

// Even pieces, in whole bursts where they can be.
static int64_t width_for(int64_t inner, int64_t most) {
    int64_t width = size_of_even_pieces(inner, most);
    int64_t in_bursts = size_rounded_up(width, LEAST_WIDTH);
    return inner % LEAST_WIDTH == 0 && in_bursts <= most ? in_bursts : width;
}

Trip fft_only_trip(const Fft *fft, const Passes *passes, int64_t chunk) {
    int64_t transforms = chunk / fft->padded, width = width_for(fft->inner, transforms);
    int64_t rows = width < fft->inner ? 1 : ts_smaller(transforms / width, fft->outer);
    Trip trip = {fft, loop_of(fft, fft_needs_spare_rooms(fft) ? 2 : 0), rows * width * fft->padded,
                 .passes = passes};
    trip.loop.height *= rows;
    trip.loop.width *= width;
    trip.loop.strips.count = ts_divide_up(fft->outer, rows) * ts_divide_up(fft->inner, width);
    return trip;
}

ts_strip_loop fft_general_loop(ts_plan *plan, const Fft *fft, const Passes *passes) {
    // The middle passes need dense columns, and without DMA the output is no copy to work in.
    bool can_work_in_output =
        !fft_needs_spare_rooms(fft) && fft->inner == 1 && ts_machine_of(plan)->has_dma;
    ts_strip_loop loop = loop_of(fft, can_work_in_output || passes->count <= 2 ? 1 : 2);
    Trip *trip = ts_host_memory(plan, 1, sizeof *trip);
    *trip = (Trip){fft, .passes = passes};
    loop.context = trip;
    ts_patch table = ts_dense(passes->table, 1, ts_buffer_words(passes->table) / 2, 2);
    loop.inputs[TABLE] = (ts_strip_input){"twiddles", table, .needs = whole_table};
    return loop;
}
