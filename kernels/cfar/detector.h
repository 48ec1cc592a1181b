// What one PE does in every mapping: the detections of a patch that is in its own memory.
#pragma once

#include "kernels/cfar/cfar.h"
#include "models/include/tilesim_strips.h"

// Its buffers.
enum {
    CFAR_POWERS,
    CFAR_SUMS,
    CFAR_EDGE_FACTORS, // count / mu, by the distance from the end of the row
    CFAR_BUFFERS
};

typedef struct {
    Cfar cfar;
    bool sums_in_registers;
    int64_t accumulators; // otherwise, the blocks that it sums side by side
    ts_buffer *buffers[CFAR_BUFFERS];
} Detector;

// With no buffers yet.
Detector cfar_detector_of(ts_plan *plan);
// One of its buffers, as the scratch of a strip loop whose context starts with the Cfar.
ts_strip_scratch cfar_scratch(const Cfar *cfar, int buffer);
// With its buffers, for patches of up to `rows` x `gates`.
Detector cfar_detector_new(ts_plan *plan, ts_task *owner, int64_t rows, int64_t gates);
// The scratchpad that it takes.
int64_t cfar_detector_words(const Cfar *cfar, int64_t rows, int64_t gates);

// Once, before the first patch.
void cfar_prepare(ts_task *task, const Detector *detector);
// `cells` holds the cfar_needed gates of some rows, and `detections` gets the gates' own. They may
// be in one buffer. Where the first gate is a multiple of the window, the sums are those of a whole
// row, to the last bit.
void cfar_detect(ts_task *task, const Detector *detector, ts_span gates, ts_patch cells,
                 ts_patch detections);
// The same for one row, whose detections take the place of its cells.
void cfar_detect_in_place(ts_task *task, const Detector *detector, ts_span gates, ts_buffer *cells);
