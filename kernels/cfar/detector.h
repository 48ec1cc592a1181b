// What one PE does in every mapping: the detections of a patch that is in its own memory.
#pragma once

#include "kernels/cfar/cfar.h"

typedef struct {
    Cfar cfar;
    int64_t pitch; // of a row of powers or sums: its gates and their reach, in whole windows
    bool sums_in_registers;
    int64_t accumulators; // otherwise, the blocks that it sums side by side
    ts_buffer *powers, *sums;
    ts_buffer *edge_factors; // count / mu, by the distance from the end of the row
} Detector;

// For patches of up to `rows` x `gates`.
Detector cfar_detector_new(ts_plan *plan, ts_task *owner, int64_t rows, int64_t gates);
// The scratchpad that it takes.
int64_t cfar_detector_words(const Cfar *cfar, int64_t rows, int64_t gates);

// Once, before the first patch.
void cfar_prepare(ts_task *task, const Detector *detector);
// `cells` holds the cfar_needed gates of each row in turn, and `detections` gets the patch's own.
// They may be one buffer.
void cfar_detect(ts_task *task, const Detector *detector, int64_t rows, ts_span gates,
                 ts_buffer *cells, ts_buffer *detections);
