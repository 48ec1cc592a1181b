// Finds accesses that a real program would get wrong in silence, and makes each a named fault.
#pragma once

#include "models/parts/dma.h"
#include "models/pe/pe.h"

// A DMA job that a task started. It owns its two regions until the task has waited for it.
typedef struct {
    DmaJob job;
    Task *issuer;
    int64_t number;
    Cycle issued;
    bool has_landed, is_awaited;
    ts_semaphore *flag; // that a multicast raises for this target, or NULL
    CountWaiter waiter; // while a buffer's order holds it back
} Copy;

// Faults if the task may not touch the buffer in that way.
void guard_rights(ts_task *task, const ts_buffer *buffer, bool writes);
// The same, and faults if the view is malformed or reaches outside its buffer.
Region guard_view(ts_task *task, const ts_view *view, bool writes);
// If the buffer is shared, takes the task's turn, and faults if DMA owns any of the region.
void guard_hazards(ts_task *task, const Region *region, bool writes);

void guard_claim(Copy *copy);
void guard_release(Copy *copy);
// Its source stays claimed.
void guard_release_target(Copy *copy);

// guard_hazards, for one element that is in bounds.
static inline void guard_element(ts_task *task, ts_buffer *buffer, int64_t index, bool writes) {
    if (!buffer_is_shared(buffer))
        return;
    Region region = region_of_bytes(buffer, buffer_offset_of(buffer, index), buffer->type.bytes);
    guard_hazards(task, &region, writes);
}
