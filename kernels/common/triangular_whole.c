#include "kernels/common/triangular_whole.h"

#include "kernels/common/tile_memory.h"

#include <inttypes.h>
#include <math.h>

static WholeSizes sizes_with(ts_plan *plan, const ts_rates *rates, const WholeWork *work,
                             int64_t buffers, int64_t matrices) {
    enum { STRIP_ROOMS = 3 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t words = buffers * (matrices * work->strip_words + STRIP_ROOMS * SIZE_ALIGNMENT_WORDS) +
                    panel_rooms_words(work->rooms);
    int64_t pes = ts_smaller(machine->pes_per_cluster, machine->scratchpad_words / words);
    if (!pes)
        return (WholeSizes){1, buffers, matrices, INFINITY};
    LoopWork loop = work->each;
    loop.strips = ts_divide_up(work->batch, matrices) * work->bands;
    loop.teams = ts_smaller(loop.strips, pes * machine->clusters);
    loop.pieces = loop.team_size = 1;
    loop.buffers = buffers;
    loop.compute_cycles = loop.compute_cycles * (double)matrices + rates->setup_cycles;
    loop.get_bytes *= (double)matrices;
    loop.put_bytes *= (double)matrices;
    return (WholeSizes){pes, buffers, matrices, loop_estimate_cycles(plan, rates, loop)};
}

WholeSizes whole_sizes(ts_plan *plan, const ts_rates *rates, const WholeWork *work) {
    enum { MOST_MATRICES = 64 };
    WholeSizes best = {0};
    for (int64_t buffers = 2; buffers >= 1; buffers--) {
        for (int64_t matrices = 1; matrices <= MOST_MATRICES; matrices *= 2) {
            WholeSizes sizes = sizes_with(
                plan, rates, work, ts_given_or(plan, "mapping.buffers", buffers),
                ts_smaller(ts_given_or(plan, "mapping.matrices", matrices), work->batch));
            if (!best.pes || sizes.cycles < best.cycles)
                best = sizes;
        }
    }
    return best;
}

void whole_plan(ts_plan *plan, ts_fusion fusion, int64_t width, WholeSizes sizes) {
    static const char *const unfused_keys[] = {"matrices", "width", "buffers", NULL};
    int64_t clusters = ts_machine_of(plan)->clusters;
    ts_choose(plan, "mapping.buffers", sizes.buffers);
    ts_choose(plan, "mapping.matrices", sizes.matrices);
    fusion.unused_keys = unfused_keys;
    ts_offer_fusion(plan, fusion);

    ts_strip_loop loop = fusion.loop;
    loop.height *= sizes.matrices;
    loop.width = width;
    int64_t strips = ts_divide_up(loop.output.whole.rows, loop.height) *
                     ts_divide_up(loop.output.whole.columns, loop.width);
    for (int64_t cluster = 0; cluster < clusters; cluster++) {
        ts_span own = ts_share(strips, clusters, cluster);
        for (int64_t pe = 0; pe < ts_smaller(sizes.pes, own.count); pe++) {
            loop.strips = ts_within(own, ts_share(own.count, sizes.pes, pe));
            ts_lone_pe_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = sizes.buffers},
                           "worker_%" PRId64 "_%" PRId64, cluster, pe);
        }
    }
}

// ---- Without DMA ----

typedef struct {
    TileWork work;
    ts_span matrices;
    PanelRooms rooms;
} TileShare;

static void compute_share(ts_task *task, const void *arguments) {
    const TileShare *share = arguments;
    for (int64_t matrix = share->matrices.first; matrix < ts_end(share->matrices); matrix++)
        share->work.compute(task, share->work.problem, share->rooms.buffers, matrix);
}

int64_t whole_default_tiles(const ts_machine *machine, int64_t batch) {
    // A machine of no fixed size would otherwise grow to a tile for each matrix.
    enum { USUAL_TILES = 8 };
    return ts_smaller(machine->clusters ? machine->tiles : USUAL_TILES, batch);
}

void whole_plan_on_tiles(ts_plan *plan, TileWork work, int64_t tiles) {
    for (int64_t i = 0; i < ts_smaller(tiles, work.batch); i++) {
        TileShare *share = ts_host_memory(plan, 1, sizeof *share);
        *share = (TileShare){work, .matrices = ts_share(work.batch, tiles, i)};
        ts_task_def def = {compute_share, share, .role = TS_MEMORY};
        ts_task *task = ts_task_new(plan, def, "worker_%" PRId64, i);
        for (int room = 0; room < PANEL_ROOMS; room++) {
            PanelRoomSize size = work.rooms.rooms[room];
            share->rooms.buffers[room] =
                tile_memory_new(plan, task, size.name, size.type, size.numbers, PANEL_ROOMS);
        }
    }
}
