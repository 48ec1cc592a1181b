// What one PE does in every mapping: the detections of a strip whose cells are in its own memory.
#pragma once

#include "kernels/cfar/block.h"
#include "kernels/cfar/strips.h"

// With no buffers yet.
Detector cfar_detector_of(ts_plan *plan);
// One of its buffers, as the scratch of a strip loop whose context starts with the Cfar.
ts_strip_scratch cfar_scratch(const Cfar *cfar, int buffer);
// Gives it buffers, for strips of up to `rows` x `gates`.
void cfar_detector_add_buffers(ts_plan *plan, Detector *detector, ts_task *owner, int64_t rows,
                               int64_t gates);
// The scratchpad that they take.
int64_t cfar_detector_words(const Cfar *cfar, int64_t rows, int64_t gates);

// Whether a strip must start at a multiple of the window for its sums to be those of a whole row,
// to the last bit.
static inline bool cfar_sums_in_blocks(const Cfar *cfar) {
    return !cfar_has_two_axes(cfar) && cfar->method != CFAR_OS;
}

// The detections may take the place of the near source's cells. The factors must have been stored.
void cfar_detect(ts_task *task, const Detector *detector, ts_region strip,
                 const Source sources[CFAR_SOURCES], ts_patch detections);
