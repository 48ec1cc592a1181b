// Without DMA, memory tiles take whole matrices in turn, and factor them in their own memory.
#include "kernels/cholesky/cholesky.h"
#include "kernels/cholesky/factor.h"
#include "kernels/common/triangular_whole.h"

#include <inttypes.h>

static void factor_in_place(ts_task *task, const void *problem, ts_buffer *const *rooms,
                            int64_t matrix) {
    const Cholesky *p = problem;
    ts_span rows = {matrix * p->n, p->n};
    factor_matrix(task, rooms, rows_of_patch(p->a, rows), rows_of_patch(p->l, rows));
}

void cholesky_plan_stream(ts_plan *plan) {
    const ts_machine *machine = ts_machine_of(plan);
    Cholesky *p = ts_host_memory(plan, 1, sizeof *p);
    *p = cholesky_of(plan);
    int64_t tiles = ts_choose(plan, "mapping.r", whole_default_tiles(machine, p->batch));
    if (tiles > machine->tiles)
        ts_refuse(plan, "mapping.r", "r is %" PRId64 ", but there is room for %" PRId64 " tiles",
                  tiles, machine->tiles);
    ts_leave_matrix_unit(plan);
    TileWork work = {p, p->batch, factor_room_sizes(p->n, 0, p->parts), factor_in_place};
    whole_plan_on_tiles(plan, work, tiles);
}
