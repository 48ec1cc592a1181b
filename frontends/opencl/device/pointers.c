// From a kernel's pointers to objects, held to their bounds.
#include "frontends/opencl/device/team.h"

#include <inttypes.h>

#define OFFSET_MASK ((UINT64_C(1) << OFFSET_BITS) - 1)

// In a parallel_for, the kernel's own private arrays are those of the team's first PE.
static int64_t offset_in_team(const Member *member, const Object *object) {
    const Dispatch *dispatch = member->dispatch;
    int64_t owner = dispatch->mode == MODE_NATIVE && !object->step ? 0 : member->rank;
    return object->offset + (object->space == SPACE_PRIVATE
                                 ? dispatch->local_bytes + owner * dispatch->private_bytes
                                 : 0);
}

void memory_set_window(Member *member, int number, bool is_direct) {
    const Object *object = &member->dispatch->objects[number];
    const ts_buffer *memory = member->team->memory;
    if (!member->device)
        return;
    Window *window = &member->core.windows[number];
    *window = (Window){
        .latency = device_latency(member->device, object->buffer ? object->buffer : memory)};
    int64_t address = device_local_address(member->device, memory);
    if (!is_direct || object->buffer || address < 0 ||
        member->core.tally.direct_bytes < DIRECT_BYTES)
        return;
    member->core.scratchpad = (uintptr_t)device_bytes(memory) - (uintptr_t)address;
    window->address = (uint64_t)(address + offset_in_team(member, object));
    window->direct_bytes[object->space == SPACE_LOCAL] = (uint64_t)object->bytes;
}

_Noreturn static void refuse_access(const Member *member, int64_t site, uint64_t pointer,
                                    uint64_t bytes, bool writes) {
    // A small step back from an object's start borrows from its number.
    uint64_t number = (pointer + OFFSET_MASK / 2) >> OFFSET_BITS;
    int64_t offset = (int64_t)(pointer - (number << OFFSET_BITS));
    const char *verb = writes ? "writes" : "reads";
    if (!number || number >= (uint64_t)member->dispatch->object_count)
        member_fault(member, site, "out of bounds: it %s through a %s pointer", verb,
                     number ? "wild" : "null");
    const Object *object = &member->dispatch->objects[number];
    if (offset >= 0 && bytes <= (uint64_t)object->bytes && offset <= object->bytes - (int64_t)bytes)
        member_fault(member, site, "it writes '%s', which is constant", object->name);
    int64_t size = member->dispatch->sites[site].bytes;
    if (size && offset % size == 0 && object->bytes % size == 0)
        member_fault(member, site,
                     "out of bounds: it %s element %" PRId64 " of '%s', which has %" PRId64
                     " of %" PRId64 " bytes each",
                     verb, offset / size, object->name, object->bytes / size, size);
    member_fault(member, site,
                 "out of bounds: it %s %" PRIu64 " bytes from byte %" PRId64
                 " of '%s', which has %" PRId64,
                 verb, bytes, offset, object->name, object->bytes);
}

Object *memory_locate(Member *member, int64_t site, uint64_t pointer, uint64_t bytes, bool writes,
                      DeviceExtent *extent) {
    const Dispatch *dispatch = member->dispatch;
    uint64_t number = pointer >> OFFSET_BITS, offset = pointer & OFFSET_MASK;
    Object *object = &dispatch->objects[number < (uint64_t)dispatch->object_count ? number : 0];
    if (bytes > (uint64_t)object->bytes || offset > (uint64_t)object->bytes - bytes ||
        (writes && object->space == SPACE_CONSTANT))
        refuse_access(member, site, pointer, bytes, writes);
    *extent = (DeviceExtent){object->buffer, (int64_t)offset, (int64_t)bytes, {1, 1}, {0, 0}};
    if (!object->buffer) {
        extent->buffer = member->team->memory;
        extent->offset +=
            offset_in_team(member, object) +
            (object->space == SPACE_PRIVATE ? (int64_t)member->core.private_offset : 0);
    }
    return object;
}

char *memory_place(const DeviceExtent *extent) {
    return (char *)device_bytes(extent->buffer) + extent->offset;
}

const char *memory_string(Member *member, int64_t site, uint64_t pointer) {
    DeviceExtent extent;
    for (uint64_t length = 1;; length++) {
        memory_locate(member, site, pointer, length, false, &extent);
        if (!memory_place(&extent)[length - 1])
            return memory_place(&extent);
    }
}
