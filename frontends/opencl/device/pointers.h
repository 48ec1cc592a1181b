// From a kernel's pointers to objects, held to their bounds. It is inline, since every access to
// global memory comes this way.
#pragma once

#include "frontends/opencl/device/team.h"

#define OFFSET_MASK ((UINT64_C(1) << OFFSET_BITS) - 1)

_Noreturn void memory_refuse(const Member *member, int64_t site, uint64_t pointer, uint64_t bytes,
                             bool writes);

// In native mode the kernel's own private arrays are those of the team's first PE.
static inline int64_t memory_offset_in_team(const Member *member, const Object *object) {
    const Dispatch *dispatch = member->dispatch;
    int64_t owner = dispatch->mode == MODE_NATIVE ? 0 : member->rank;
    return object->offset + (object->space == SPACE_PRIVATE
                                 ? dispatch->local_bytes + owner * dispatch->private_bytes
                                 : 0);
}

static inline Object *memory_object_of(const Dispatch *dispatch, uint64_t pointer) {
    uint64_t number = pointer >> OFFSET_BITS;
    return &dispatch->objects[number < (uint64_t)dispatch->object_count ? number : 0];
}

DeviceExtent memory_at_place(const Member *member, int64_t place, int64_t bytes);
// As memory_locate, where the object's storage is not fixed. Returns whether it is in bounds.
bool memory_locate_instance(const Member *member, uint64_t pointer, uint64_t bytes,
                            DeviceExtent *extent);
bool memory_is_readable(const Member *member, uint64_t pointer, uint64_t bytes);
// A counter's value, in no time.
uint32_t memory_peek(Member *member, int64_t site, uint64_t pointer);

// Faults unless `bytes` from the pointer on are within its object, and the item may use them so.
static inline Object *memory_locate(Member *member, int64_t site, uint64_t pointer, uint64_t bytes,
                                    bool writes, DeviceExtent *extent) {
    Object *object = memory_object_of(member->dispatch, pointer);
    if (object->storage != STORAGE_FIXED) {
        if (!memory_locate_instance(member, pointer, bytes, extent))
            memory_refuse(member, site, pointer, bytes, writes);
        return object;
    }
    uint64_t offset = pointer & OFFSET_MASK;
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
