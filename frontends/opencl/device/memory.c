// Loads, stores and atomics that the inline code leaves to the device.
#include "frontends/opencl/device/pointers.h"
#include "frontends/opencl/device/team.h"

#include <string.h>

static bool is_far(const Dispatch *dispatch, uint64_t pointer, uint64_t other, int64_t bytes) {
    uint64_t reach = (uint64_t)ts_larger(dispatch->line_bytes / 2, bytes);
    return pointer - other + reach > 2 * reach;
}

// Whether no other PE writes there, as far as the PE's cache can assume.
static bool is_private(const Member *member, const Object *object, uint64_t pointer) {
    if (object->storage <= STORAGE_CLUSTER)
        return object->space == SPACE_PRIVATE &&
               !(member->dispatch->mode == MODE_NATIVE && member->rank);
    return place_in(pointer) >= member->stack.start && place_in(pointer) < member->stack.end;
}

static int64_t latency_of(const Member *member, const Object *object, uint64_t pointer,
                          const DeviceExtent *extent, bool is_uncached) {
    if (object->storage != STORAGE_FIXED)
        return device_latency(member->device, extent->buffer, is_uncached);
    const Window *window = &member->core.windows[pointer >> OFFSET_BITS];
    return is_uncached ? window->uncached_latency : window->latency;
}

static char *reach(Member *member, int64_t number, uint64_t pointer, uint64_t bytes, int flags) {
    const Dispatch *dispatch = member->dispatch;
    Site *site = &dispatch->sites[number];
    bool writes = flags & SITE_WRITES;
    // A thread may be spinning, on what another thread of its PE is to write.
    if (flags & SITE_VOLATILE && member->first_ready)
        threads_share_pe(member, number);
    DeviceExtent extent;
    const Object *object = memory_locate(member, number, pointer, bytes, writes, &extent);
    if (object->copies)
        copies_guard(member, number, object, &extent, writes);
    if (device_access(member->device, extent.buffer, extent.offset, (int64_t)bytes,
                      (writes ? ACCESS_WRITES : 0) | (flags & SITE_VOLATILE ? ACCESS_UNCACHED : 0) |
                          (is_private(member, object, pointer) ? ACCESS_PRIVATE : 0),
                      &site->stalls)) {
        uint64_t *last_miss = &member->team->last_miss[number];
        site->scattered += is_far(dispatch, pointer, member->last_access[number], (int64_t)bytes) &&
                           is_far(dispatch, pointer, *last_miss, (int64_t)bytes) && *last_miss;
        *last_miss = pointer;
    }
    site->accesses++;
    member->last_access[number] = pointer;
    if (flags & SITE_WAITS) {
        int64_t more = latency_of(member, object, pointer, &extent, flags & SITE_VOLATILE) -
                       dispatch->assumed_latency[site->space];
        member_add_latency(member, number, ts_larger(more, 0));
    }
    return memory_place(&extent);
}

void *opencl_access(Core *core, int64_t site, uint64_t pointer) {
    Member *member = member_of(core);
    const Site *at = &member->dispatch->sites[site];
    return reach(member, site, pointer, (uint64_t)at->bytes, at->flags);
}

void memory_load_uncached(Member *member, int64_t site, uint64_t pointer) {
    member_add_latency(member, site, 1);
    reach(member, site, pointer, sizeof(uint32_t), SITE_VOLATILE | SITE_WAITS);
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
        member_add_latency(member, site, 1);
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
    case ATOMIC_NAND:
        return ~(old & value);
    case ATOMIC_OR:
        return old | value;
    case ATOMIC_XOR:
        return old ^ value;
    default:
        return value;
    }
}

// Extending the sign keeps the order of signed and of unsigned numbers alike.
static uint64_t extended(uint64_t value, uint64_t bytes) {
    uint64_t unused_bits = 64 - 8 * bytes;
    return (uint64_t)((int64_t)(value << unused_bits) >> unused_bits);
}

// A load and a store that pass the cache by. The value changes in the turn of the store.
uint64_t opencl_atomic(Core *core, int64_t site, uint64_t operation, uint64_t pointer,
                       uint64_t bytes, uint64_t value, uint64_t compared) {
    Member *member = member_of(core);
    member_add_latency(member, site, 1);
    reach(member, site, pointer, bytes, SITE_VOLATILE | SITE_WAITS);
    char *place = reach(member, site, pointer, bytes, SITE_VOLATILE | SITE_WRITES);
    uint64_t old = 0;
    memcpy(&old, place, bytes);
    uint64_t result =
        combine(operation, extended(old, bytes), extended(value, bytes), extended(compared, bytes));
    memcpy(place, &result, bytes);
    return old;
}
