#include "frontends/opencl/device/pointers.h"

#include <inttypes.h>
#include <string.h>

#define BLOCK_MASK ((UINT64_C(1) << BLOCK_BITS) - 1)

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
    if (!is_direct || object->buffer || object->storage != STORAGE_FIXED || address < 0 ||
        member->core.tally.direct_bytes < DIRECT_BYTES)
        return;
    member->core.scratchpad = (uintptr_t)device_bytes(memory) - (uintptr_t)address;
    window->address = (uint64_t)(address + memory_offset_in_team(member, object));
    window->direct_bytes[object->space == SPACE_LOCAL] = (uint64_t)object->bytes;
}

DeviceExtent memory_at_place(const Member *member, int64_t place, int64_t bytes) {
    const Places *places = &member->team->places;
    bool is_near = place < places->heap;
    return (DeviceExtent){is_near ? member->team->memory : places->ddr,
                          is_near ? places->stacks_offset + place
                                  : member->dispatch->variable_bytes + place - places->heap,
                          bytes,
                          {1, 1},
                          {0, 0}};
}

// Of the instance that starts at that place.
static int64_t size_at(const Member *member, const Object *object, int64_t place) {
    const Places *places = &member->team->places;
    if (place >= places->end)
        return 0;
    int64_t bytes = object->storage == STORAGE_BLOCK ? places->granules[place / GRANULE_BYTES].bytes
                                                     : object->bytes;
    int64_t end = place < places->heap ? places->heap : places->end;
    return place + object->offset + bytes <= end ? bytes : 0;
}

static bool is_within(uint64_t offset, uint64_t bytes, int64_t size) {
    return size && bytes <= (uint64_t)size && offset <= (uint64_t)size - bytes;
}

bool memory_locate_instance(const Member *member, uint64_t pointer, uint64_t bytes,
                            DeviceExtent *extent) {
    const Object *object = memory_object_of(member->dispatch, pointer);
    if (object->storage == STORAGE_CLUSTER) {
        int64_t offset = object->offset + (int64_t)(pointer & OFFSET_MASK);
        *extent = (DeviceExtent){member->team->places.ddr, offset, (int64_t)bytes, {1, 1}, {0, 0}};
        return is_within(pointer & OFFSET_MASK, bytes, object->bytes);
    }
    int64_t place = place_in(pointer);
    *extent = memory_at_place(member, place + object->offset + (int64_t)(pointer & BLOCK_MASK),
                              (int64_t)bytes);
    return is_within(pointer & BLOCK_MASK, bytes, size_at(member, object, place));
}

bool memory_is_readable(const Member *member, uint64_t pointer, uint64_t bytes) {
    const Object *object = memory_object_of(member->dispatch, pointer);
    return object->storage == STORAGE_FIXED
               ? is_within(pointer & OFFSET_MASK, bytes, object->bytes)
               : memory_locate_instance(member, pointer, bytes, &(DeviceExtent){0});
}

uint32_t memory_peek(Member *member, int64_t site, uint64_t pointer) {
    uint32_t value;
    DeviceExtent extent;
    memory_locate(member, site, pointer, sizeof value, false, &extent);
    memcpy(&value, memory_place(&extent), sizeof value);
    return value;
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
    int64_t total = object->bytes;
    if (object->storage > STORAGE_CLUSTER) {
        int64_t place = place_in(pointer + BLOCK_MASK / 2);
        offset -= (int64_t)place_bits(place);
        total = size_at(member, object, place);
        if (!total && place >= member->team->places.heap && place < member->team->places.end)
            member_fault(member, site, "it %s a block of the heap that has been freed", verb);
    }
    if (is_within((uint64_t)offset, bytes, total))
        member_fault(member, site, "it writes '%s', which is constant", object->name);
    int64_t size = member->dispatch->sites[site].bytes;
    if (size && offset % size == 0 && total % size == 0)
        member_fault(member, site,
                     "out of bounds: it %s element %" PRId64 " of '%s', which has %" PRId64
                     " of %" PRId64 " bytes each",
                     verb, offset / size, object->name, total / size, size);
    member_fault(member, site,
                 "out of bounds: it %s %" PRIu64 " bytes from byte %" PRId64
                 " of '%s', which has %" PRId64,
                 verb, bytes, offset, object->name, total);
}

const char *memory_string(Member *member, int64_t site, uint64_t pointer) {
    DeviceExtent extent;
    for (uint64_t length = 1;; length++) {
        memory_locate(member, site, pointer, length, false, &extent);
        if (!memory_place(&extent)[length - 1])
            return memory_place(&extent);
    }
}

void opencl_fault(Core *core, int64_t site, uint64_t text, uint64_t detail) {
    Member *member = member_of(core);
    member_fault(member, site, "%s%s", memory_string(member, site, text),
                 memory_string(member, site, detail));
}
