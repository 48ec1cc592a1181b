#include "kernels/common/triangular_sizes.h"

#include "kernels/common/given_keys.h"
#include "kernels/common/triangular_tiles.h"

#include <inttypes.h>
#include <math.h>

// By an upper bound, with room to align each buffer.
static int64_t words_needed(const ts_machine *machine, const StepsDef *def, StepSizes sizes) {
    enum { SHARED_ROOMS = 10 };
    ts_number_type type = ts_buffer_type(def->result.buffer);
    int64_t parts = def->result.parts, members = machine->pes_per_cluster;
    int64_t rows = ts_smaller(sizes.edge, def->n);
    int64_t columns = ts_smaller(sizes.edge, def->result.columns);
    int64_t across = ts_smaller(steps_panel_length(sizes), def->result.columns);
    int64_t tile = ts_larger(rows * columns, sizes.block * across);
    int64_t left = ts_larger(rows * sizes.chunk, sizes.block * sizes.block);
    int64_t right = sizes.chunk * columns;
    int64_t elements = sizes.buffers * (2 * tile + left + right) + (parts == 2 ? 2 * right : 0);
    int64_t words = ts_words_of(type, elements * parts) + SHARED_ROOMS * SIZE_ALIGNMENT_WORDS;
    if (type != TS_FLOAT32)
        words += tile * parts;
    PanelRoomSizes own = def->panel_rooms(def->problem, sizes.block, ts_divide_up(across, members));
    return words + members * panel_rooms_words(own);
}

static bool fits(const ts_machine *machine, const StepsDef *def, StepSizes sizes) {
    return words_needed(machine, def, sizes) <= machine->scratchpad_words;
}

// The updates of one size are taken to be like the middle one.
static double cycles_with(ts_plan *plan, const StepsDef *def, StepSizes sizes) {
    Tiles panel = tiles_of_panel(plan, def, sizes, (ts_span){0, sizes.block});
    double cycles = (double)ts_divide_up(def->n, sizes.block) * panel.cycles;
    for (int64_t size = sizes.block; size < def->n; size *= 2) {
        int64_t count = ts_divide_up(def->n - size, 2 * size);
        Update middle = update_after(size + (count - 1) / 2 * 2 * size, sizes.block, def->n);
        cycles += (double)count * tiles_of_update(plan, def, sizes, middle).cycles;
    }
    return cycles;
}

// With the largest tiles that fit. The user's keys stand in place of those given here.
static StepSizes sizes_with(ts_plan *plan, const StepsDef *def, int64_t block, int64_t chunk,
                            int64_t buffers) {
    enum { MOST_EDGE = 128 };
    StepSizes sizes = {
        .block = ts_smaller(ts_given_or(plan, "mapping.block", block), def->n),
        .edge = MOST_EDGE,
        .chunk = ts_smaller(ts_given_or(plan, "mapping.chunk", chunk), def->n),
        .buffers = ts_given_or(plan, "mapping.buffers", buffers),
    };
    while (sizes.edge > 1 && !fits(ts_machine_of(plan), def, sizes))
        sizes.edge -= ts_divide_up(sizes.edge, 8);
    sizes.cycles = fits(ts_machine_of(plan), def, sizes) ? cycles_with(plan, def, sizes) : INFINITY;
    return sizes;
}

static void keep_faster(StepSizes *best, StepSizes other) {
    if (other.cycles < best->cycles)
        *best = other;
}

static StepSizes fastest_sizes(ts_plan *plan, const StepsDef *def) {
    // Powers of two keep the rows of a tile in whole bursts of DDR.
    enum { LEAST = 4, MOST = 128 };
    // The least that there can be, for a scratchpad in which nothing else fits.
    StepSizes best = sizes_with(plan, def, 1, 1, 1);
    for (int64_t block = LEAST; block <= MOST && block < def->n; block *= 2)
        for (int64_t chunk = LEAST; chunk <= ts_smaller(MOST, def->n); chunk *= 2)
            for (int64_t buffers = 2; buffers >= 1; buffers--)
                keep_faster(&best, sizes_with(plan, def, block, chunk, buffers));
    return best;
}

_Noreturn static void refuse_sizes(ts_plan *plan, const StepsDef *def, StepSizes sizes) {
    const ts_machine *machine = ts_machine_of(plan);
    bool is_least = sizes.block == 1 && sizes.chunk == 1;
    const char *key = sizes.chunk > sizes.block ? "mapping.chunk" : "mapping.block";
    ts_refuse(plan, key,
              "the mapping does not fit: panels with block %" PRId64 " and chunk %" PRId64
              " need up to %" PRId64 " bytes of scratchpad, but a cluster has %" PRId64 " (%s %s)",
              sizes.block, sizes.chunk, ts_bytes_of(TS_FLOAT32, words_needed(machine, def, sizes)),
              ts_bytes_of(TS_FLOAT32, machine->scratchpad_words), is_least ? "raise" : "lower",
              is_least ? "machine.scratchpad.bytes" : key);
}

// A key of one mapping selects that mapping.
static bool prefers_panels(ts_plan *plan, StepSizes sizes, WholeOption whole) {
    // Only whole matrices can be fused, so panels must be clearly faster.
    static const double least_gain = 1.1;
    if (any_key_is_given(plan, whole.keys, whole.key_count))
        return false;
    return ts_given_or(plan, "mapping.chunk", 0) || isinf(whole.cycles) ||
           least_gain * sizes.cycles < whole.cycles;
}

bool steps_are_chosen(ts_plan *plan, const StepsDef *def, WholeOption whole, StepSizes *sizes) {
    static const char *const panel_keys[] = {"mapping.chunk"};
    *sizes = fastest_sizes(plan, def);
    int64_t block = prefers_panels(plan, *sizes, whole) ? sizes->block : def->n;
    if (ts_choose(plan, "mapping.block", block) >= def->n) {
        ts_note_unused(plan, panel_keys, TS_COUNT(panel_keys), "the mapping by panels");
        return false;
    }
    if (isinf(sizes->cycles))
        refuse_sizes(plan, def, *sizes);
    ts_note_unused(plan, whole.keys, whole.key_count, "the mapping by whole matrices");
    return true;
}
