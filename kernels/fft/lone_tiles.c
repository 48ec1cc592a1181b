// On a machine without DMA, what the systolic array cannot do: each tile takes whole transforms of
// its own, from where x lies to where y does, through two rooms in its memory.
#include "kernels/common/memory_tiles.h"
#include "kernels/fft/trip.h"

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
    for (int64_t i = 0; i < count; i++) {
        loop.strips = ts_share(fft->batch, count, i);
        memory_tile_add(plan, &loop, i, (ts_task_def){.role = TS_MEMORY});
    }
}
