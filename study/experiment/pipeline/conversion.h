// The launch that copies a hand-over into the form that its reader takes. It is a strip loop over
// the two buffers' bytes, on the reader's clusters.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Placed, and bound to that copy of the hand-over. To launch it, the reader's present plan must be
// bound.
ts_plan *conversion_plan_new(const Conversion *conversion, const Handover *handover,
                             const ts_buffer *copy, GError **error);
// Once that plan has run: tells the user what was rounded, and fails for a number that did not fit.
bool conversion_conclude(const Conversion *conversion, const ts_plan *plan, GError **error);
// The same for one that a fused group has made strip by strip, in so many of its cycles.
bool conversion_conclude_fused(const Pipeline *pipeline, const ChainStage *step, Cycle cycles,
                               GError **error);
