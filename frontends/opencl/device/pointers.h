// From a kernel's pointers to objects, held to their bounds. It is inline, since every access to
// global memory comes this way.
#pragma once

#include "frontends/opencl/device/team.h"

#define OFFSET_MASK ((UINT64_C(1) << OFFSET_BITS) - 1)

_Noreturn void memory_refuse(const Member *member, int64_t site, uint64_t pointer, uint64_t bytes,
                             bool writes);

// In a parallel_for, the kernel's own private arrays are those of the team's first PE.
static inline int64_t memory_offset_in_team(const Member *member, const Object *object) {
    const Dispatch *dispatch = member->dispatch;
    int64_t owner = dispatch->mode == MODE_NATIVE && !object->step ? 0 : member->rank;
    return object->offset + (object->space == SPACE_PRIVATE
                                 ? dispatch->local_bytes + owner * dispatch->private_bytes
                                 : 0);
}

// Faults unless `bytes` from the pointer on are within its object, and the item may use them so.
static inline Object *memory_locate(Member *member, int64_t site, uint64_t pointer, uint64_t bytes,
                                    bool writes, DeviceExtent *extent) {
    const Dispatch *dispatch = member->dispatch;
    uint64_t number = pointer >> OFFSET_BITS, offset = pointer & OFFSET_MASK;
    Object *object = &dispatch->objects[number < (uint64_t)dispatch->object_count ? number : 0];
    if (bytes > (uint64_t)object->bytes || offset > (uint64_t)object->bytes - bytes ||
        (writes && object->space == SPACE_CONSTANT))
        memory_refuse(member, site, pointer, bytes, writes);
    *extent = (DeviceExtent){object->buffer, (int64_t)offset, (int64_t)bytes, {1, 1}, {0, 0}};
    if (!object->buffer) {
        extent->buffer = member->team->memory;
        extent->offset +=
            memory_offset_in_team(member, object) +
            (object->space == SPACE_PRIVATE ? (int64_t)member->core.private_offset : 0);
    }
    return object;
}

// Where the extent's bytes are on the host.
static inline char *memory_place(const DeviceExtent *extent) {
    return (char *)device_bytes(extent->buffer) + extent->offset;
}
