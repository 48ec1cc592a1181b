// The buffers of the tensors that pass between stages, once they have their places.
#pragma once

#include "study/experiment/pipeline/pipeline.h"

// Sizes the room that it needs in each of so many memories.
void handover_measure(const Pipeline *pipeline, Handover *handover, int memories,
                      int64_t alignment);
// Whether it holds values in scratchpad while any of the groups from `first` to `last` runs.
bool handover_is_live(const Pipeline *pipeline, const Handover *handover, const Group *first,
                      const Group *last);
const Group *handover_last_reader(const Pipeline *pipeline, const Handover *handover);

static inline int64_t handover_end(const Handover *handover) {
    return handover->address + handover->room_bytes;
}

// The most that they and the residents take of those scratchpads while the group runs.
int64_t handovers_reserved_bytes(const Pipeline *pipeline, const Group *group, Clusters clusters);
// Keeps that much at the bottom of each scratchpad. No task may be running.
void handovers_reserve(const Pipeline *pipeline, const Group *group, Runtime *runtime);
// Gives them their buffers, in a runtime that holds nothing yet.
bool handovers_allocate(const Pipeline *pipeline, Runtime *runtime, GError **error);
// Binds the arguments of one of the stage's plans that are handed over, for that frame.
void handovers_bind(const Pipeline *pipeline, const Stage *stage, ts_plan *plan, int64_t frame);
