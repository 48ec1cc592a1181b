// Loads, stores and atomics that the inline code leaves to the runtime.
#include "kernels/opencl/team.h"

#include <inttypes.h>
#include <string.h>

#define OFFSET_MASK ((UINT64_C(1) << OFFSET_BITS) - 1)

// In a parallel_for, the kernel's own private arrays are those of the team's first PE.
static int64_t offset_in_team(const Worker *worker, const Object *object) {
    const Launch *launch = worker->launch;
    int64_t owner = launch->mode == MODE_NATIVE && !object->step ? 0 : worker->rank;
    return object->offset + (object->space == SPACE_PRIVATE
                                 ? launch->local_bytes + owner * launch->private_bytes
                                 : 0);
}

void memory_set_window(Worker *worker, int number, bool is_direct) {
    const Object *object = &worker->launch->objects[number];
    const ts_buffer *memory = worker->team->memory;
    if (!worker->device)
        return;
    Window *window = &worker->core.windows[number];
    *window = (Window){
        .latency = device_latency(worker->device, object->buffer ? object->buffer : memory)};
    int64_t address = device_local_address(worker->device, memory);
    if (!is_direct || object->buffer || address < 0 ||
        worker->core.tally.direct_bytes < DIRECT_BYTES)
        return;
    worker->core.scratchpad = (uintptr_t)device_bytes(memory) - (uintptr_t)address;
    window->address = (uint64_t)(address + offset_in_team(worker, object));
    window->direct_bytes[object->space == SPACE_LOCAL] = (uint64_t)object->bytes;
}

_Noreturn static void refuse_access(const Worker *worker, int64_t site, uint64_t pointer,
                                    uint64_t bytes, bool writes) {
    // A small step back from an object's start borrows from its number.
    uint64_t number = (pointer + OFFSET_MASK / 2) >> OFFSET_BITS;
    int64_t offset = (int64_t)(pointer - (number << OFFSET_BITS));
    const char *verb = writes ? "writes" : "reads";
    if (!number || number >= (uint64_t)worker->launch->object_count)
        worker_fault(worker, site, "out of bounds: it %s through a %s pointer", verb,
                     number ? "wild" : "null");
    const Object *object = &worker->launch->objects[number];
    if (offset >= 0 && bytes <= (uint64_t)object->bytes && offset <= object->bytes - (int64_t)bytes)
        worker_fault(worker, site, "it writes '%s', which is constant", object->name);
    int64_t size = worker->launch->sites[site].bytes;
    if (size && offset % size == 0 && object->bytes % size == 0)
        worker_fault(worker, site,
                     "out of bounds: it %s element %" PRId64 " of '%s', which has %" PRId64
                     " of %" PRId64 " bytes each",
                     verb, offset / size, object->name, object->bytes / size, size);
    worker_fault(worker, site,
                 "out of bounds: it %s %" PRIu64 " bytes from byte %" PRId64
                 " of '%s', which has %" PRId64,
                 verb, bytes, offset, object->name, object->bytes);
}

Object *memory_locate(Worker *worker, int64_t site, uint64_t pointer, uint64_t bytes, bool writes,
                      DeviceExtent *extent) {
    const Launch *launch = worker->launch;
    uint64_t number = pointer >> OFFSET_BITS, offset = pointer & OFFSET_MASK;
    Object *object = &launch->objects[number < (uint64_t)launch->object_count ? number : 0];
    if (bytes > (uint64_t)object->bytes || offset > (uint64_t)object->bytes - bytes ||
        (writes && object->space == SPACE_CONSTANT))
        refuse_access(worker, site, pointer, bytes, writes);
    *extent = (DeviceExtent){object->buffer, (int64_t)offset, (int64_t)bytes, {1, 1}, {0, 0}};
    if (!object->buffer) {
        extent->buffer = worker->team->memory;
        extent->offset +=
            offset_in_team(worker, object) +
            (object->space == SPACE_PRIVATE ? (int64_t)worker->core.private_offset : 0);
    }
    return object;
}

static char *place_of(const DeviceExtent *extent) {
    return (char *)device_bytes(extent->buffer) + extent->offset;
}

static void add_latency(Worker *worker, Site *site, int64_t cycles) {
    worker->core.tally.cycles += cycles;
    worker->core.tally.memory += cycles;
    site->stalls.latency += cycles;
}

static bool is_far(const Launch *launch, uint64_t pointer, uint64_t other, int64_t bytes) {
    uint64_t reach = (uint64_t)ts_larger(launch->line_bytes / 2, bytes);
    return pointer - other + reach > 2 * reach;
}

static char *reach(Worker *worker, int64_t number, uint64_t pointer, uint64_t bytes, int flags) {
    const Launch *launch = worker->launch;
    Site *site = &launch->sites[number];
    bool writes = flags & SITE_WRITES;
    DeviceExtent extent;
    const Object *object = memory_locate(worker, number, pointer, bytes, writes, &extent);
    if (object->copies)
        copies_guard(worker, number, object, &extent, writes);
    if (device_access(worker->device, extent.buffer, extent.offset, (int64_t)bytes,
                      (writes ? DEVICE_WRITES : 0) | (flags & SITE_VOLATILE ? DEVICE_UNCACHED : 0),
                      &site->stalls)) {
        uint64_t *last_miss = &worker->team->last_miss[number];
        site->scattered += is_far(launch, pointer, worker->last_access[number], (int64_t)bytes) &&
                           is_far(launch, pointer, *last_miss, (int64_t)bytes) && *last_miss;
        *last_miss = pointer;
    }
    site->accesses++;
    worker->last_access[number] = pointer;
    int64_t more =
        worker->core.windows[pointer >> OFFSET_BITS].latency - launch->assumed_latency[site->space];
    if (more > 0 && flags & SITE_WAITS)
        add_latency(worker, site, more);
    return place_of(&extent);
}

void *opencl_access(Core *core, int64_t site, uint64_t pointer) {
    Worker *worker = worker_of(core);
    const Site *at = &worker->launch->sites[site];
    return reach(worker, site, pointer, (uint64_t)at->bytes, at->flags);
}

// As a run of the PE's widest accesses, of which only the first load pays its latency.
static char *reach_all(Worker *worker, int64_t site, uint64_t pointer, uint64_t bytes,
                       bool writes) {
    uint64_t width = (uint64_t)worker->launch->access_bytes;
    DeviceExtent extent;
    memory_locate(worker, site, pointer, bytes, writes, &extent);
    for (uint64_t done = 0; done < bytes; done += width) {
        add_latency(worker, &worker->launch->sites[site], 1);
        reach(worker, site, pointer + done, bytes - done < width ? bytes - done : width,
              writes ? SITE_WRITES
              : done ? 0
                     : SITE_WAITS);
    }
    return place_of(&extent);
}

void opencl_move(Core *core, int64_t site, uint64_t to, uint64_t from, uint64_t bytes) {
    if (!bytes)
        return;
    const char *source = reach_all(worker_of(core), site, from, bytes, false);
    memmove(reach_all(worker_of(core), site, to, bytes, true), source, bytes);
}

void opencl_fill(Core *core, int64_t site, uint64_t to, uint64_t value, uint64_t bytes) {
    if (bytes)
        memset(reach_all(worker_of(core), site, to, bytes, true), (int)value, bytes);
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
    Worker *worker = worker_of(core);
    add_latency(worker, &worker->launch->sites[site], 1);
    reach(worker, site, pointer, bytes, SITE_VOLATILE | SITE_WAITS);
    char *place = reach(worker, site, pointer, bytes, SITE_VOLATILE | SITE_WRITES);
    uint64_t old = 0;
    memcpy(&old, place, bytes);
    // Extending the sign keeps the order of signed and of unsigned numbers alike.
    uint64_t result = bytes == 8 ? combine(operation, old, value, compared)
                                 : combine(operation, (uint64_t)(int32_t)old,
                                           (uint64_t)(int32_t)value, (uint64_t)(int32_t)compared);
    memcpy(place, &result, bytes);
    return old;
}

const char *memory_string(Worker *worker, int64_t site, uint64_t pointer) {
    DeviceExtent extent;
    for (uint64_t length = 1;; length++) {
        memory_locate(worker, site, pointer, length, false, &extent);
        if (!place_of(&extent)[length - 1])
            return place_of(&extent);
    }
}
