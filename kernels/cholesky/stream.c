// Without DMA, memory tiles take whole matrices in turn, and factor them in their own memory.
#include "kernels/cholesky/cholesky.h"
#include "kernels/cholesky/factor.h"
#include "kernels/common/tile_memory.h"

#include <inttypes.h>

typedef struct {
    Cholesky problem;
    ts_span matrices;
    PanelRooms rooms;
} Share;

static void factor_share(ts_task *task, const void *arguments) {
    const Share *share = arguments;
    const Cholesky *p = &share->problem;
    for (int64_t matrix = share->matrices.first; matrix < ts_end(share->matrices); matrix++) {
        ts_span rows = {matrix * p->n, p->n};
        factor_matrix(task, share->rooms.buffers, rows_of_patch(p->a, rows),
                      rows_of_patch(p->l, rows));
    }
}

void cholesky_plan_stream(ts_plan *plan) {
    // A machine of no fixed size would otherwise grow to a tile for each matrix.
    enum { USUAL_TILES = 8 };
    const ts_machine *machine = ts_machine_of(plan);
    Cholesky p = cholesky_of(plan);
    int64_t tiles = ts_choose(
        plan, "mapping.r", ts_smaller(machine->clusters ? machine->tiles : USUAL_TILES, p.batch));
    if (tiles > machine->tiles)
        ts_refuse(plan, "mapping.r", "r is %" PRId64 ", but there is room for %" PRId64 " tiles",
                  tiles, machine->tiles);
    PanelRoomSizes sizes = factor_room_sizes(p.n, 0, p.parts);
    for (int64_t i = 0; i < ts_smaller(tiles, p.batch); i++) {
        Share *share = ts_host_memory(plan, 1, sizeof *share);
        *share = (Share){p, .matrices = ts_share(p.batch, tiles, i)};
        ts_task_def def = {factor_share, share, .role = TS_MEMORY};
        ts_task *task = ts_task_new(plan, def, "worker_%" PRId64, i);
        for (int room = 0; room < PANEL_ROOMS; room++) {
            PanelRoomSize size = sizes.rooms[room];
            share->rooms.buffers[room] =
                tile_memory_new(plan, task, size.name, size.type, size.numbers);
        }
    }
}
