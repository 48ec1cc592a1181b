// The mappings of `cholesky` and `solve` for small matrices, in which each PE has whole ones.
#pragma once

#include "kernels/common/loop_estimate.h"
#include "kernels/common/triangular_steps.h"

// What one PE takes for one matrix, or for a band of its columns.
typedef struct {
    int64_t batch, bands;
    int64_t strip_words; // of its inputs and its output
    PanelRoomSizes rooms;
    LoopWork each; // the arithmetic and the transfers
} WholeWork;

typedef struct {
    int64_t pes; // of each cluster
    int64_t buffers, matrices;
    double cycles; // an estimate; infinite if they do not fit
} WholeSizes;

WholeSizes whole_sizes(ts_plan *plan, const ts_rates *rates, const WholeWork *work);
// A strip is a few matrices, of which it has `width` columns. The offer's cell is one matrix high.
void whole_plan(ts_plan *plan, ts_fusion fusion, int64_t width, WholeSizes sizes);

// Without DMA, memory tiles take the matrices in turn, where the tensors lie.
typedef struct {
    const void *problem; // it must last as long as the plan
    int64_t batch;
    PanelRoomSizes rooms;
    void (*compute)(ts_task *task, const void *problem, ts_buffer *const *rooms, int64_t matrix);
} TileWork;

int64_t whole_default_tiles(const ts_machine *machine, int64_t batch);
void whole_plan_on_tiles(ts_plan *plan, TileWork work, int64_t tiles);
