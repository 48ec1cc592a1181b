// The whole mapping of a kernel that is one strip loop.
#include "kernels/common/memory_tiles.h"
#include "kernels/common/strip_walk.h"
#include "kernels/common/team.h"
#include "models/include/driver.h"

#include <inttypes.h>
#include <string.h>

// Takes the largest of the loop's regions as its cell. Returns the number of the strip that each
// cell is, or NULL if the strips are not just those cells.
static const int64_t *numbers_of_cells(ts_plan *plan, ts_strip_loop *loop) {
    loop->height = loop->width = 1;
    for (int64_t number = loop->strips.first; number < ts_end(loop->strips); number++) {
        ts_region region = loop->region(loop->context, number);
        loop->height = ts_larger(loop->height, region.rows.count);
        loop->width = ts_larger(loop->width, region.columns.count);
    }
    int64_t count = strip_grid_count(loop);
    if (count != loop->strips.count)
        return NULL;
    int64_t *numbers = ts_host_memory(plan, count, sizeof *numbers);
    bool *is_taken = ts_host_memory(plan, count, sizeof *is_taken);
    for (int64_t number = loop->strips.first; number < ts_end(loop->strips); number++) {
        ts_region region = loop->region(loop->context, number);
        int64_t index = strip_cell_at(loop, region);
        if (index < 0 || index >= count || is_taken[index])
            return NULL;
        ts_region cell = strip_cell(loop, index);
        if (memcmp(&region, &cell, sizeof cell) != 0)
            return NULL;
        is_taken[index] = true;
        numbers[index] = number;
    }
    return numbers;
}

// The kernel was written for its own strips, so it gets them one at a time.
static void offer_own_strips(ts_plan *plan, const ts_strip_loop *loop, int64_t tasks) {
    ts_fusion fusion = {.loop = *loop};
    if (loop->region && !(fusion.numbers = numbers_of_cells(plan, &fusion.loop))) {
        ts_decline_fusion(plan, "its strips are not a grid of one size");
        return;
    }
    fusion.run_rows = fusion.loop.height;
    fusion.run_columns = fusion.loop.width;
    ts_offer_fusion_of_tasks(plan, fusion, tasks);
}

void ts_plan_strips(ts_plan *plan, const ts_strip_loop *loop) {
    // A machine of no fixed size would otherwise grow to a tile for each strip.
    enum { MOST_MEMORY_TILES = 8 };
    const ts_machine *machine = ts_machine_of(plan);
    team_expect_sound(plan, loop);
    ts_span strips = loop->region ? loop->strips : (ts_span){0, strip_grid_count(loop)};
    int64_t count = ts_smaller(strips.count, machine->tiles);
    if (!machine->has_dma)
        count = ts_smaller(count, MOST_MEMORY_TILES);
    ts_strip_loop own = *loop;
    own.stride = 1;
    for (int64_t i = 0; i < count; i++) {
        own.strips = ts_within(strips, ts_share(strips.count, count, i));
        if (machine->has_dma) {
            ts_team_def def = {&own, .cluster = i * machine->clusters / count, .buffers = 2};
            ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
        } else {
            memory_tile_add(plan, &own, i, (ts_task_def){.role = TS_MEMORY});
        }
    }
    if (machine->has_dma)
        offer_own_strips(plan, loop, count);
}
