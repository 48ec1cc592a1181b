// Loads, stores and atomics that the inline code leaves to the device.
#include "frontends/opencl/device/pointers.h"
#include "frontends/opencl/device/team.h"

#include <string.h>

static void add_latency(Member *member, Site *site, int64_t cycles) {
    member->core.tally.cycles += cycles;
    member->core.tally.memory += cycles;
    site->stalls.latency += cycles;
}

static bool is_far(const Dispatch *dispatch, uint64_t pointer, uint64_t other, int64_t bytes) {
    uint64_t reach = (uint64_t)ts_larger(dispatch->line_bytes / 2, bytes);
    return pointer - other + reach > 2 * reach;
}

static char *reach(Member *member, int64_t number, uint64_t pointer, uint64_t bytes, int flags) {
    const Dispatch *dispatch = member->dispatch;
    Site *site = &dispatch->sites[number];
    bool writes = flags & SITE_WRITES;
    DeviceExtent extent;
    const Object *object = memory_locate(member, number, pointer, bytes, writes, &extent);
    if (object->copies)
        copies_guard(member, number, object, &extent, writes);
    if (device_access(member->device, extent.buffer, extent.offset, (int64_t)bytes,
                      (writes ? ACCESS_WRITES : 0) | (flags & SITE_VOLATILE ? ACCESS_UNCACHED : 0) |
                          (object->space == SPACE_PRIVATE ? ACCESS_PRIVATE : 0),
                      &site->stalls)) {
        uint64_t *last_miss = &member->team->last_miss[number];
        site->scattered += is_far(dispatch, pointer, member->last_access[number], (int64_t)bytes) &&
                           is_far(dispatch, pointer, *last_miss, (int64_t)bytes) && *last_miss;
        *last_miss = pointer;
    }
    site->accesses++;
    member->last_access[number] = pointer;
    const Window *window = &member->core.windows[pointer >> OFFSET_BITS];
    int64_t more = (flags & SITE_VOLATILE ? window->uncached_latency : window->latency) -
                   dispatch->assumed_latency[site->space];
    if (more > 0 && flags & SITE_WAITS)
        add_latency(member, site, more);
    return memory_place(&extent);
}

void *opencl_access(Core *core, int64_t site, uint64_t pointer) {
    Member *member = member_of(core);
    const Site *at = &member->dispatch->sites[site];
    return reach(member, site, pointer, (uint64_t)at->bytes, at->flags);
}

void opencl_look_further(Core *core, int64_t site, uint64_t address, uint64_t bytes,
                         uint64_t is_local) {
    Member *member = member_of(core);
    const ts_buffer *memory = member->team->memory;
    device_access(member->device, memory,
                  (int64_t)address - device_local_address(member->device, memory), (int64_t)bytes,
                  is_local ? 0 : ACCESS_PRIVATE, stalls_at(member, site));
}

// As a run of the PE's widest accesses, of which only the first load pays its latency.
static char *reach_all(Member *member, int64_t site, uint64_t pointer, uint64_t bytes,
                       bool writes) {
    uint64_t width = (uint64_t)member->dispatch->access_bytes;
    DeviceExtent extent;
    memory_locate(member, site, pointer, bytes, writes, &extent);
    for (uint64_t done = 0; done < bytes; done += width) {
        add_latency(member, &member->dispatch->sites[site], 1);
        reach(member, site, pointer + done, bytes - done < width ? bytes - done : width,
              writes ? SITE_WRITES
              : done ? 0
                     : SITE_WAITS);
    }
    return memory_place(&extent);
}

void opencl_move(Core *core, int64_t site, uint64_t to, uint64_t from, uint64_t bytes) {
    if (!bytes)
        return;
    const char *source = reach_all(member_of(core), site, from, bytes, false);
    memmove(reach_all(member_of(core), site, to, bytes, true), source, bytes);
}

void opencl_fill(Core *core, int64_t site, uint64_t to, uint64_t value, uint64_t bytes) {
    if (bytes)
        memset(reach_all(member_of(core), site, to, bytes, true), (int)value, bytes);
}

static uint64_t combine(uint64_t operation, uint64_t old, uint64_t value, uint64_t compared) {
    switch (operation) {
    case ATOMIC_ADD:
        return old + value;
    case ATOMIC_COMPARE_EXCHANGE:
        return old == compared ? value : old;
    case ATOMIC_SIGNED_MIN:
    case ATOMIC_SIGNED_MAX:
        return ((int64_t)value < (int64_t)old) == (operation == ATOMIC_SIGNED_MIN) ? value : old;
    case ATOMIC_MIN:
    case ATOMIC_MAX:
        return (value < old) == (operation == ATOMIC_MIN) ? value : old;
    case ATOMIC_AND:
        return old & value;
    case ATOMIC_OR:
        return old | value;
    case ATOMIC_XOR:
        return old ^ value;
    default:
        return value;
    }
}

// A load and a store that pass the cache by. The value changes in the turn of the store.
uint64_t opencl_atomic(Core *core, int64_t site, uint64_t operation, uint64_t pointer,
                       uint64_t bytes, uint64_t value, uint64_t compared) {
    Member *member = member_of(core);
    add_latency(member, &member->dispatch->sites[site], 1);
    reach(member, site, pointer, bytes, SITE_VOLATILE | SITE_WAITS);
    char *place = reach(member, site, pointer, bytes, SITE_VOLATILE | SITE_WRITES);
    uint64_t old = 0;
    memcpy(&old, place, bytes);
    // Extending the sign keeps the order of signed and of unsigned numbers alike.
    uint64_t result = bytes == 8 ? combine(operation, old, value, compared)
                                 : combine(operation, (uint64_t)(int32_t)old,
                                           (uint64_t)(int32_t)value, (uint64_t)(int32_t)compared);
    memcpy(place, &result, bytes);
    return old;
}
