// The im2col schedule's strips, and the teams that take them.
#include "kernels/conv2d/im2col.h"

#include <inttypes.h>

// Some filters go over all the images, and so their weights can stay.
static ts_region region_of(const void *context, int64_t number) {
    const Im2col *im2col = context;
    const Conv2d *conv = &im2col->conv;
    int64_t tiles = im2col_tile_count(im2col), tile = number % tiles, width = conv->across.outputs;
    ts_span filters = ts_piece(conv->filters, im2col->filters, number / tiles / conv->batch);
    filters.first += number / tiles % conv->batch * conv->filters;
    ts_span rows = ts_piece(conv->down.outputs, im2col->rows, tile / im2col_tiles_across(im2col));
    ts_span columns = ts_piece(width, im2col->columns, tile % im2col_tiles_across(im2col));
    return (ts_region){filters, {rows.first * width + columns.first, rows.count * columns.count}};
}

void im2col_plan(ts_plan *plan) {
    static const char *const unused_keys[] = {"strip_filters", "strip_rows", "strip_columns",
                                              "team",          "buffers",    NULL};
    const ts_machine *machine = ts_machine_of(plan);
    Im2col *im2col = ts_host_memory(plan, 1, sizeof *im2col);
    im2col_choose(plan, im2col);
    if (im2col->rows > 1 && im2col_tiles_across(im2col) > 1)
        ts_refuse(plan, "mapping.strip_columns",
                  "a strip of im2col has whole rows or a part of one, so mapping.strip_columns "
                  "must be %" PRId64 ", or mapping.strip_rows 1",
                  im2col->conv.across.outputs);
    int64_t team = ts_choose(plan, "mapping.team", im2col->team);
    if (team > machine->pes_per_cluster)
        ts_refuse(plan, "mapping.team", "mapping.team is %" PRId64 ", but a cluster has %" PRId64,
                  team, machine->pes_per_cluster);
    ts_choose(plan, "mapping.strip_filters", im2col->filters);
    ts_choose(plan, "mapping.strip_rows", im2col->rows);
    ts_choose(plan, "mapping.strip_columns", im2col->columns);
    ts_choose(plan, "mapping.chunk", im2col->chunk);

    ts_strip_loop loop = im2col_loop(im2col);
    loop.region = region_of;
    ts_team_def def = {&loop, .buffers = ts_integer(plan, "mapping.buffers")};
    for (int64_t i = 0, teams = im2col_team_count(machine, im2col); i < teams; i++) {
        loop.strips = ts_share(im2col_strip_count(im2col), teams, i);
        def.cluster = i % machine->clusters;
        ts_team_new(plan, def, im2col->team, "worker_%" PRId64, i);
    }
    ts_offer_fusion(plan, (ts_fusion){loop, .run_rows = im2col->conv.filters, .is_for_team = true,
                                      .unused_keys = unused_keys});
}
