#include "kernels/common/memory_tiles.h"

#include "kernels/common/team.h"

#include <inttypes.h>
#include <math.h>

int64_t memory_tiles_for(ts_plan *plan, double bytes, double cycles) {
    enum { USUAL_TILES = 8 };
    // A tile that is not on the edge waits for each line of its cache, and fetches those that it
    // writes too. That takes about so many times as long as the bytes take on a channel.
    enum { MISS_FACTOR = 5 };
    int64_t tiles = ts_machine_of(plan)->tiles;
    ts_edge_tiles edge = ts_edge_tiles_of(plan);
    if (!memory_tiles_follow_ports(plan))
        return ts_smaller(USUAL_TILES, tiles);
    double channel_cycles = bytes / edge.channel_bytes;
    double least = fmax((cycles + MISS_FACTOR * channel_cycles) / (double)tiles,
                        2 * bytes / ts_rates_of(plan).ddr_bytes);
    for (int64_t count = 1; count <= edge.count; count++) {
        double busiest_channel = (double)edge.turns[count - 1] * channel_cycles;
        double time = fmax(cycles, busiest_channel) / (double)count;
        if (time < least) {
            least = time;
            tiles = count;
        }
    }
    return tiles;
}

typedef struct {
    ts_strip_loop loop;
    ts_buffer *scratch[TS_MAX_STRIP_SCRATCH];
} InPlaceTile;

static void work_in_place(ts_task *task, const void *arguments) {
    const InPlaceTile *tile = arguments;
    strips_run_in_place(task, &tile->loop, tile->scratch);
}

void memory_tile_add(ts_plan *plan, const ts_strip_loop *loop, int64_t index, ts_task_def def) {
    InPlaceTile *tile = ts_host_memory(plan, 1, sizeof *tile);
    tile->loop = *loop;
    def.run = work_in_place;
    def.arguments = tile;
    ts_task *task = ts_task_new(plan, def, "worker_%" PRId64, index);
    team_add_scratch(plan, task, &tile->loop, tile->scratch);
}

void memory_tiles_plan(ts_plan *plan, const ts_strip_loop *loop, int64_t tiles) {
    ts_edge_tiles edge = ts_edge_tiles_of(plan);
    ts_strip_loop own = *loop;
    for (int64_t i = 0; i < ts_smaller(tiles, loop->strips.count); i++) {
        own.strips = ts_share(loop->strips.count, tiles, i);
        ts_task_def def = {.role = TS_MEMORY, .place = memory_tile_place(edge, i, (ts_place){0})};
        memory_tile_add(plan, &own, i, def);
    }
}
