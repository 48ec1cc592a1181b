#include "frontends/opencl/device/pointers.h"

#include <inttypes.h>

void memory_set_window(Member *member, int number, bool is_direct) {
    const Object *object = &member->dispatch->objects[number];
    const ts_buffer *memory = member->team->memory;
    if (!member->device)
        return;
    Window *window = &member->core.windows[number];
    const ts_buffer *home = object->buffer ? object->buffer : memory;
    *window = (Window){.latency = device_latency(member->device, home, false),
                       .uncached_latency = device_latency(member->device, home, true)};
    int64_t address = device_local_address(member->device, memory);
    if (!is_direct || object->buffer || address < 0 ||
        member->core.tally.direct_bytes < DIRECT_BYTES)
        return;
    member->core.scratchpad = (uintptr_t)device_bytes(memory) - (uintptr_t)address;
    window->address = (uint64_t)(address + memory_offset_in_team(member, object));
    window->direct_bytes[object->space == SPACE_LOCAL] = (uint64_t)object->bytes;
}

_Noreturn void memory_refuse(const Member *member, int64_t site, uint64_t pointer, uint64_t bytes,
                             bool writes) {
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

const char *memory_string(Member *member, int64_t site, uint64_t pointer) {
    DeviceExtent extent;
    for (uint64_t length = 1;; length++) {
        memory_locate(member, site, pointer, length, false, &extent);
        if (!memory_place(&extent)[length - 1])
            return memory_place(&extent);
    }
}
