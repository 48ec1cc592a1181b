// The mapping of `cholesky` and `solve` for small matrices: a strip is a few whole ones, and each
// PE has its own strips. It can be fused.
#pragma once

#include "models/include/tilesim_strips.h"

// What a PE holds.
typedef struct {
    int64_t matrix_words; // of a strip's inputs and output, for each of its matrices
    int64_t scratch_words;
} WholeRoom;

// The PEs of a cluster that there is room for. It may be 0.
int64_t whole_pes(const ts_machine *machine, WholeRoom room);
// The offer's cell is one matrix high. Unfused, a strip has `width` columns.
void whole_plan(ts_plan *plan, ts_fusion fusion, int64_t width, WholeRoom room);
