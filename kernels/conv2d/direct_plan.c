// The direct schedule's strips, and who takes them. Each cluster has a run of them, and its PEs
// share each one, so that a halo is fetched once for all. Without DMA, each tile has a run.
#include "kernels/common/memory_tiles.h"
#include "kernels/conv2d/direct.h"

#include <inttypes.h>

// A tile goes through all the filters in turn, so that one window can serve them.
static ts_region region_of(const void *context, int64_t number) {
    const Direct *direct = context;
    const Conv2d *conv = &direct->conv;
    int64_t height = conv->down.outputs,
            across = ts_divide_up(conv->across.outputs, direct->columns);
    if (direct_whole_planes(direct)) {
        ts_span planes =
            ts_piece(conv->batch * conv->filters, direct_whole_planes(direct), number / across);
        return (ts_region){{planes.first * height, planes.count * height},
                           ts_piece(conv->across.outputs, direct->columns, number % across)};
    }
    int64_t tile = number / conv->filters, down = ts_divide_up(height, direct->rows);
    int64_t plane = tile / across / down * conv->filters + number % conv->filters;
    ts_span rows = ts_piece(height, direct->rows, tile / across % down);
    return (ts_region){{plane * height + rows.first, rows.count},
                       ts_piece(conv->across.outputs, direct->columns, tile % across)};
}

static ts_strip_loop loop_of(const ts_machine *machine, const Direct *direct) {
    ts_strip_loop loop = direct_loop(direct);
    loop.region = region_of;
    if (direct_has_sum_room(machine, direct))
        loop.scratch[0] = conv2d_sum_room(&direct->conv);
    return loop;
}

static void offer_fusion(ts_plan *plan, const Direct *direct) {
    static const char *const unused_keys[] = {
        "strip_rows", "strip_columns", "strip_filters", "chunk", "team", "buffers", NULL};
    ts_offer_fusion(plan,
                    (ts_fusion){loop_of(ts_machine_of(plan), direct),
                                .run_rows = direct->conv.down.outputs, .unused_keys = unused_keys});
}

void direct_offer_fusion(ts_plan *plan) {
    Direct *direct = ts_host_memory(plan, 1, sizeof *direct);
    *direct = direct_of(plan);
    direct->multiplies = ts_rates_of(plan).matrix_products > 0;
    offer_fusion(plan, direct);
}

static void plan_teams(ts_plan *plan, ts_strip_loop loop) {
    const ts_machine *machine = ts_machine_of(plan);
    const Direct *direct = loop.context;
    int64_t teams = direct_worker_count(machine, direct);
    ts_team_def def = {&loop, .buffers = ts_integer(plan, "mapping.buffers")};
    for (def.cluster = 0; def.cluster < teams; def.cluster++) {
        loop.strips = ts_share(direct_strip_count(direct), teams, def.cluster);
        ts_team_new(plan, def, direct_team_size(machine, direct), "worker_%" PRId64, def.cluster);
    }
    offer_fusion(plan, direct);
}

// Each pixel is read once for every tap. So where there are caches, the tiles are compute tiles,
// which read through them; a memory tile on the edge would go to DDR each time.
static void plan_tiles(ts_plan *plan, ts_strip_loop loop) {
    const ts_machine *machine = ts_machine_of(plan);
    const Direct *direct = loop.context;
    int64_t count = direct_worker_count(machine, direct);
    bool reads_ddr = machine->cache_words && ts_rates_of(plan).ddr_bytes > 0;
    ts_task_def def = {.role = reads_ddr ? TS_COMPUTE : TS_MEMORY, .needs_memory = true};
    for (int64_t i = 0; i < count; i++) {
        loop.strips = ts_share(direct_strip_count(direct), count, i);
        memory_tile_add(plan, &loop, i, def);
    }
}

void direct_plan(ts_plan *plan) {
    static const char *const im2col_keys[] = {"mapping.strip_filters", "mapping.chunk",
                                              "mapping.team"};
    const ts_machine *machine = ts_machine_of(plan);
    ts_note_unused(plan, im2col_keys, TS_COUNT(im2col_keys), "the im2col schedule");
    Direct *direct = ts_host_memory(plan, 1, sizeof *direct);
    direct_choose(plan, direct);
    ts_choose(plan, "mapping.strip_rows", direct->rows);
    ts_choose(plan, "mapping.strip_columns", direct->columns);
    if (!direct->multiplies)
        ts_leave_matrix_unit(plan);
    if (machine->has_dma)
        plan_teams(plan, loop_of(machine, direct));
    else
        plan_tiles(plan, loop_of(machine, direct));
}
