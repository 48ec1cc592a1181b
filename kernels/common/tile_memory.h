#pragma once

#include "models/include/tilesim.h"

// A memory tile's own buffer. What does not fit in half of its share of the scratchpad goes to DDR.
static inline ts_buffer *tile_memory_new(ts_plan *plan, ts_task *tile, const char *name,
                                         ts_number_type type, int64_t count) {
    const ts_machine *machine = ts_machine_of(plan);
    return 2 * ts_words_of(type, count) <= machine->scratchpad_words / machine->pes_per_cluster
               ? ts_local_new_of(plan, tile, name, type, count)
               : ts_global_new_of(plan, name, type, count);
}
