#include "kernels/matmul/stream_array.h"

#include <inttypes.h>

// The memory tiles take a row and a column of the grid, or else its edge ports.
static bool array_fits(ts_plan *plan, int64_t r) {
    int64_t tiles = r * (r + 2), side = tiles > ts_machine_of(plan)->tiles ? r : r + 1;
    return ts_fits(plan, tiles, side, side);
}

// How many arrays fit across and down, each with its memory tiles on the grid.
static Grid room_for_copies(ts_plan *plan, int64_t r) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t most = machine->tiles / (r * (r + 2));
    if (machine->has_dma || !machine->clusters)
        return (Grid){ts_larger(most, 1), 1};
    Grid room = {1, 1};
    while (room.across < most && ts_fits(plan, 1, (room.across + 1) * (r + 1), r + 1))
        room.across++;
    while ((room.down + 1) * room.across <= most &&
           ts_fits(plan, 1, r + 1, (room.down + 1) * (r + 1)))
        room.down++;
    return room;
}

// A machine of no fixed size gets about as many tiles as one array of the usual edge has.
static int64_t default_copies(ts_plan *plan, const Matmul *p, int64_t r) {
    enum { USUAL_TILES = 80 };
    Grid room = room_for_copies(plan, r);
    int64_t most = room.down * room.across;
    if (!ts_machine_of(plan)->clusters)
        most = ts_larger(USUAL_TILES / (r * (r + 2)), 1);
    return ts_smaller(most, p->batch);
}

// With single words, each of which takes as long.
static int64_t phases_of_busiest(ts_plan *plan, const Matmul *p, int64_t r) {
    int64_t copies = ts_given_or(plan, "mapping.arrays", default_copies(plan, p, r));
    return ts_divide_up(p->batch, copies) * ts_divide_up(p->m, r) * ts_divide_up(p->n, r);
}

// The largest array that fits, unless several smaller ones waste fewer tiles on a batch.
static int64_t default_r(ts_plan *plan, const Matmul *p) {
    int64_t best = ts_smaller(ts_larger(p->m, p->n), ts_machine_of(plan)->clusters ? 128 : 8);
    int64_t copies = ts_given_or(plan, "mapping.arrays", 1);
    for (; best > 1; best--) {
        Grid room = room_for_copies(plan, best);
        if (array_fits(plan, best) && room.down * room.across >= copies)
            break;
    }
    for (int64_t r = best - 1; p->batch > 1 && r > 0; r--)
        if (phases_of_busiest(plan, p, r) < phases_of_busiest(plan, p, best))
            best = r;
    return best;
}

static int64_t default_block(const ts_machine *machine, const Array *array) {
    const Matmul *p = &array->problem;
    int64_t r = array->r;
    // No PE has more blocks than this in its rings.
    int64_t pes = ts_smaller(machine->pes_per_cluster, array->copies * r * (r + 2));
    int64_t blocks = (ts_larger(15, 2 * r + 3) + 2 * (p->parts - 1)) * p->parts * pes;
    int64_t block = machine->has_dma ? ts_smaller(32, ts_divide_up(ts_larger(p->m, p->n), r)) : 1;
    while (block > 1 &&
           blocks * (ts_words_of(p->sum_type, block * block) + 8) > machine->scratchpad_words)
        block /= 2;
    return block;
}

static void expect_types(ts_plan *plan, const Matmul *p) {
    if (ts_block_of(p->type) > 1 || ts_block_of(p->output_type) > 1)
        ts_refuse(plan, ts_block_of(p->type) > 1 ? "problem.type" : "problem.output_type",
                  "block floating point needs the blocked style, on a machine with DMA: the stream "
                  "style has float32, float16, bfloat16, int32, int16, int8 and uint8");
    if (matmul_narrows_sums(p))
        ts_refuse(plan, "problem.sum_type", "the stream style keeps its sums in float32");
}

static void choose_copies(ts_plan *plan, Array *array) {
    const Matmul *p = &array->problem;
    Grid room = room_for_copies(plan, array->r);
    int64_t copies = ts_choose(plan, "mapping.arrays", default_copies(plan, p, array->r));
    if (copies > room.down * room.across)
        ts_refuse(plan, "mapping.arrays",
                  "mapping.arrays is %" PRId64 ", but there is room for %" PRId64
                  " with r = %" PRId64,
                  copies, room.down * room.across, array->r);
    if (copies > p->batch)
        ts_refuse(plan, "mapping.arrays",
                  "mapping.arrays is %" PRId64
                  ", but each needs a product of its own, and there %s only %" PRId64,
                  copies, p->batch > 1 ? "are" : "is", p->batch);
    array->copies = copies;
    array->copies_across = room.across;
}

const Array *matmul_array_new(ts_plan *plan) {
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    const Matmul *p = &array->problem;
    array->problem = matmul_of(plan);
    expect_types(plan, p);
    int64_t r = array->r = ts_choose(plan, "mapping.r", default_r(plan, p));
    if (!ts_fits(plan, r * (r + 2), 1, 1))
        ts_refuse(plan, "mapping.r",
                  "r = %" PRId64 " needs %" PRId64 " compute and %" PRId64
                  " memory tiles, but there is room for %" PRId64,
                  r, r * r, 2 * r, ts_machine_of(plan)->tiles);
    choose_copies(plan, array);
    array->block = ts_choose(plan, "mapping.block", default_block(ts_machine_of(plan), array));
    array->phases =
        (Grid){ts_divide_up(p->m, r * array->block), ts_divide_up(p->n, r * array->block)};
    array->steps = ts_divide_up(p->k, array->block);
    array->overlaps = array->block == 1 || ts_machine_of(plan)->has_dma;
    return array;
}
