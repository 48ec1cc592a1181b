// On a machine without DMA, what the systolic array cannot do: each tile takes whole transforms of
// its own, from where x lies to where y does, through two rooms in its memory.
#include "kernels/common/team.h"
#include "kernels/fft/trip.h"
#include "models/include/driver.h"

#include <inttypes.h>

typedef struct {
    ts_strip_loop loop;
    ts_buffer *scratch[TS_MAX_STRIP_SCRATCH];
} LoneTile;

static void run_tile(ts_task *task, const void *arguments) {
    const LoneTile *tile = arguments;
    strips_run_in_place(task, &tile->loop, tile->scratch);
}

void fft_plan_lone_tiles(ts_plan *plan) {
    // A machine of no fixed size would otherwise grow to a tile for each transform.
    enum { USUAL_TILES = 16 };
    static const char *const array_keys[] = {"mapping.r", "mapping.group"};
    ts_note_unused(plan, array_keys, TS_COUNT(array_keys), "the systolic array");
    const ts_machine *machine = ts_machine_of(plan);
    const Fft *fft = fft_begin_passes(plan);
    Steps steps = fft_steps_of(fft);
    // The report leaves it open, since the edge of an array would follow it in a rerun.
    int64_t radix = ts_given_or(plan, "mapping.radix", 8);
    ts_strip_loop loop = fft_general_loop(plan, fft, fft_passes_new(plan, fft, &steps, radix, 1));
    // Each tile reads the tables, so the fewest tiles that end as soon are best.
    int64_t each = ts_divide_up(fft->batch, machine->clusters ? machine->tiles : USUAL_TILES);
    int64_t count = ts_divide_up(fft->batch, each);
    LoneTile *tiles = ts_host_memory(plan, count, sizeof *tiles);
    for (int64_t i = 0; i < count; i++) {
        tiles[i].loop = loop;
        tiles[i].loop.strips = ts_share(fft->batch, count, i);
        ts_task_def def = {run_tile, &tiles[i], .role = TS_MEMORY};
        team_add_scratch(plan, ts_task_new(plan, def, "worker_%" PRId64, i), &tiles[i].loop,
                         tiles[i].scratch);
    }
}
