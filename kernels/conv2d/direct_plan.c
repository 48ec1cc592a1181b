// The direct schedule's strips, and who takes them. Each cluster has a run of them, and its PEs
// share each one, so that a halo is fetched once for all.
#include "kernels/common/loop_estimate.h"
#include "kernels/conv2d/direct.h"

#include <inttypes.h>
#include <math.h>

static int64_t plane_count(const Conv2d *conv) {
    return conv->batch * conv->filters;
}

// In a strip. It is 0 if that is a part of one.
static int64_t whole_planes(const Direct *direct) {
    return direct->rows / direct->conv.down.outputs;
}

static int64_t strips_across(const Direct *direct) {
    return ts_divide_up(direct->conv.across.outputs, direct->columns);
}

static int64_t strip_count(const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    if (whole_planes(direct))
        return ts_divide_up(plane_count(conv), whole_planes(direct)) * strips_across(direct);
    return plane_count(conv) * ts_divide_up(conv->down.outputs, direct->rows) *
           strips_across(direct);
}

// A tile goes through all the filters in turn, so that one window can serve them.
static ts_region region_of(const void *context, int64_t number) {
    const Direct *direct = context;
    const Conv2d *conv = &direct->conv;
    int64_t height = conv->down.outputs, across = strips_across(direct);
    if (whole_planes(direct)) {
        ts_span planes = ts_piece(plane_count(conv), whole_planes(direct), number / across);
        return (ts_region){{planes.first * height, planes.count * height},
                           ts_piece(conv->across.outputs, direct->columns, number % across)};
    }
    int64_t tile = number / conv->filters, down = ts_divide_up(height, direct->rows);
    int64_t plane = tile / across / down * conv->filters + number % conv->filters;
    ts_span rows = ts_piece(height, direct->rows, tile / across % down);
    return (ts_region){{plane * height + rows.first, rows.count},
                       ts_piece(conv->across.outputs, direct->columns, tile % across)};
}

// Without DMA the output is the tensor itself, which cannot be read back.
static bool has_sum_room(ts_plan *plan, const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    bool has_passes = conv->channels > 1 || conv->taps > direct->held_taps;
    return has_passes &&
           (conv->sum_type != ts_buffer_type(conv->y) || !ts_machine_of(plan)->has_dma);
}

// ---- Weighing sizes ----

// The most of x that a strip needs.
static ts_region window_of(const Direct *direct) {
    const Conv2d *conv = &direct->conv;
    int64_t rows = conv2d_reach(&conv->down, direct->rows);
    if (whole_planes(direct) > 1) {
        int64_t later_images = ts_divide_up(whole_planes(direct) - 1, conv->filters);
        rows = (ts_smaller(later_images, conv->batch - 1) * conv->channels + 1) * conv->down.inputs;
    }
    return (ts_region){{0, rows}, {0, conv2d_reach(&conv->across, direct->columns)}};
}

static int64_t filters_held(const Direct *direct) {
    return whole_planes(direct) > 1 ? direct->conv.filters : 1;
}

static bool fits(ts_plan *plan, const Direct *direct) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv2d *conv = &direct->conv;
    ts_region window = window_of(direct);
    int64_t outputs = direct->rows * direct->columns;
    int64_t sums = has_sum_room(plan, direct) ? conv2d_room_words(conv->sum_type, outputs) : 0;
    if (!machine->has_dma)
        return sums <= ts_larger(machine->scratchpad_words / machine->pes_per_cluster,
                                 machine->cache_words);
    int64_t rooms =
        conv2d_room_words(ts_buffer_type(conv->x), window.rows.count * window.columns.count) +
        conv2d_room_words(ts_buffer_type(conv->w), filters_held(direct) * conv->taps) +
        conv2d_room_words(ts_buffer_type(conv->y), outputs);
    return ts_integer(plan, "mapping.buffers") * rooms + sums <= machine->scratchpad_words;
}

static int64_t team_size(const ts_machine *machine, const Direct *direct) {
    return ts_smaller(machine->pes_per_cluster, direct->rows * direct->columns);
}

// The streams that one pass makes along an axis, if a PE has the border at one end, or at both.
static int64_t streams_along(const Conv2dAxis *axis, int64_t outputs) {
    int64_t border = ts_divide_up(axis->padding, axis->stride);
    return ts_smaller(1 + border * (outputs < axis->outputs ? 1 : 2), outputs);
}

static double filtering_cycles(const ts_rates *rates, const Direct *direct, int64_t pes) {
    // A stream's last sum is a chain of multiply-adds, each of about so many cycles.
    enum { CHAIN_CYCLES = 3 };
    const Conv2d *conv = &direct->conv;
    ts_strip strip = {.region = {{0, direct->rows}, {0, direct->columns}}, .members = pes};
    ts_region share = conv2d_share(&strip, 1, DIRECT_LEAST_COLUMNS);
    int64_t rows = share.rows.count, columns = share.columns.count;
    double row_cycles = fmax((double)columns / rates->vector_products,
                             conv2d_accesses(rates, conv->x, columns, conv->across.stride));
    int64_t streams = streams_along(&conv->down, rows) * streams_along(&conv->across, columns);
    if (conv->filters > 1)
        streams *= ts_divide_up(rows, conv->down.outputs);
    return (double)(rows * conv->taps) * row_cycles + (double)conv->taps +
           (double)streams * (rates->loop_cycles + (double)(CHAIN_CYCLES * conv->taps));
}

static double estimated_cycles(ts_plan *plan, const ts_rates *rates, const Direct *direct) {
    const ts_machine *machine = ts_machine_of(plan);
    const Conv2d *conv = &direct->conv;
    ts_region window = window_of(direct);
    LoopWork work = {
        .strips = strip_count(direct),
        .pieces = conv->channels,
        .teams = ts_smaller(machine->clusters, strip_count(direct)),
        .team_size = team_size(machine, direct),
        .buffers = ts_integer(plan, "mapping.buffers"),
        .compute_cycles = filtering_cycles(rates, direct, team_size(machine, direct)),
        .gets = 2,
        .get_bytes = loop_estimate_bytes(plan, rates, ts_buffer_type(conv->x), window.rows.count,
                                         window.columns.count, conv->across.inputs),
        .put_bytes = loop_estimate_bytes(plan, rates, ts_buffer_type(conv->y), direct->rows,
                                         direct->columns, conv->across.outputs),
    };
    if (conv->channels * conv->filters > 1)
        work.get_bytes +=
            loop_estimate_bytes(plan, rates, ts_buffer_type(conv->w), filters_held(direct),
                                conv->taps, conv->channels * conv->taps);
    return loop_estimate_cycles(plan, rates, work);
}

// Fewer and fewer whole planes, and then fewer rows of one.
static int64_t next_rows(const Conv2d *conv, int64_t rows) {
    int64_t height = conv->down.outputs;
    if (rows > height)
        return height * loop_estimate_next_size(plane_count(conv), rows / height);
    return loop_estimate_next_size(height, rows);
}

// With the strips that the user asks for, or else the largest.
static Direct direct_of(ts_plan *plan) {
    Conv2d conv = conv2d_of(plan);
    int64_t height = conv.down.outputs, all_rows = plane_count(&conv) * height;
    int64_t rows = ts_smaller(ts_given_or(plan, "mapping.strip_rows", all_rows), all_rows);
    int64_t columns = ts_given_or(plan, "mapping.strip_columns", conv.across.outputs);
    return (Direct){
        conv,
        .rows = rows > height ? rows - rows % height : rows,
        .columns = ts_smaller(columns, conv.across.outputs),
        .held_taps =
            ts_smaller(ts_larger(ts_machine_of(plan)->register_words / 2, 1), DIRECT_MOST_TAPS),
    };
}

// Large strips have the least halo and the fewest barriers, and small ones hide their transfers.
// Returns the time of the best. If none fits, that is infinite, and the strip is the smallest.
static double size_strips(ts_plan *plan, Direct *best) {
    bool has_rows = ts_given_or(plan, "mapping.strip_rows", 0);
    bool has_columns = ts_given_or(plan, "mapping.strip_columns", 0);
    ts_rates rates = ts_rates_of(plan);
    Direct direct = *best;
    int64_t widest = direct.columns;
    double least = INFINITY;
    for (; direct.rows; direct.rows = has_rows ? 0 : next_rows(&direct.conv, direct.rows)) {
        for (direct.columns = widest; direct.columns;
             direct.columns = has_columns ? 0 : loop_estimate_next_size(widest, direct.columns)) {
            double cycles =
                fits(plan, &direct) ? estimated_cycles(plan, &rates, &direct) : INFINITY;
            if (cycles < least || isinf(least)) {
                least = cycles;
                *best = direct;
            }
        }
    }
    return least;
}

double conv2d_direct_cycles(ts_plan *plan) {
    Direct direct = direct_of(plan);
    return size_strips(plan, &direct);
}

// Without DMA no transfer needs hiding. A few strips for each tile keep their shares even.
static void size_strips_in_place(ts_plan *plan, Direct *direct) {
    enum { STRIPS = 32 };
    const Conv2d *conv = &direct->conv;
    int64_t most_rows = ts_divide_up(plane_count(conv) * conv->down.outputs, STRIPS);
    if (!ts_given_or(plan, "mapping.strip_rows", 0))
        while (direct->rows > most_rows || (direct->rows > 1 && !fits(plan, direct)))
            direct->rows = next_rows(conv, direct->rows);
    if (!ts_given_or(plan, "mapping.strip_columns", 0))
        while (direct->columns > 1 && !fits(plan, direct))
            direct->columns = loop_estimate_next_size(conv->across.outputs, direct->columns);
}

// ---- The plan ----

static void plan_teams(ts_plan *plan, ts_strip_loop loop) {
    static const char *const unused_keys[] = {"strip_rows", "strip_columns", "buffers", NULL};
    const ts_machine *machine = ts_machine_of(plan);
    const Direct *direct = loop.context;
    int64_t strips = loop.strips.count, teams = ts_smaller(machine->clusters, strips);
    ts_team_def def = {&loop, .buffers = ts_integer(plan, "mapping.buffers")};
    for (def.cluster = 0; def.cluster < teams; def.cluster++) {
        loop.strips = ts_share(strips, teams, def.cluster);
        ts_team_new(plan, def, team_size(machine, direct), "worker_%" PRId64, def.cluster);
    }
    ts_offer_fusion(
        plan, (ts_fusion){loop, .run_rows = direct->conv.down.outputs, .unused_keys = unused_keys});
}

void conv2d_plan_direct(ts_plan *plan) {
    static const char *const im2col_keys[] = {"mapping.strip_filters", "mapping.chunk",
                                              "mapping.team"};
    const ts_machine *machine = ts_machine_of(plan);
    ts_note_unused(plan, im2col_keys, TS_COUNT(im2col_keys), "the im2col schedule");
    ts_leave_matrix_unit(plan);
    Direct *direct = ts_host_memory(plan, 1, sizeof *direct);
    *direct = direct_of(plan);
    if (machine->has_dma)
        size_strips(plan, direct);
    else
        size_strips_in_place(plan, direct);
    ts_choose(plan, "mapping.strip_rows", direct->rows);
    ts_choose(plan, "mapping.strip_columns", direct->columns);

    ts_strip_loop loop = direct_loop(direct);
    loop.region = region_of;
    loop.strips.count = strip_count(direct);
    if (has_sum_room(plan, direct))
        loop.scratch[0] = conv2d_sum_room(&direct->conv);
    if (machine->has_dma)
        plan_teams(plan, loop);
    else
        ts_plan_strips(plan, &loop);
}
