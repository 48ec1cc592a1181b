#include "models/include/device.h"

#include "models/pe/access.h"
#include "models/pe/barrier.h"
#include "models/pe/copy.h"

enum { SHARED_FILLS = 256 };

// It is written through, and a store brings no line in.
struct SharedCache {
    CacheSpec spec;
    Cache *tags;
    const ts_buffer *room;
    struct {
        int64_t line;
        Cycle ready;
    } fills[SHARED_FILLS]; // lines that may still be on their way
};

struct Device {
    ts_task *task;
    DeviceTally *tally;
    Cache *cache;
    SharedCache *shared;
    Scratchpad *pad;
    int line_shift; // -1 unless a line's size is a power of two
    // Waits that belong to the present piece, and are spent with it.
    Cycle ddr_cycles, bank_cycles;
    Cycle stores_end, alarm;
};

SharedCache *shared_cache_new(ts_plan *plan, ts_task *owner, int64_t bytes) {
    SharedCache *cache = ts_host_memory(plan, 1, sizeof *cache);
    cache->spec = (CacheSpec){
        .bytes = bytes, .ways = DEVICE_SHARED_WAYS, .line_bytes = owner->machine->cache.line_bytes};
    cache->tags =
        cache_init(ts_host_memory(plan, (int64_t)cache_size(&cache->spec), 1), &cache->spec);
    cache->room = ts_local_new(plan, owner, "shared cache", ts_divide_up(bytes, WORD_BYTES));
    return cache;
}

Device *device_new(ts_task *task, DeviceTally *tally, SharedCache *cache) {
    const ScratchpadSpec *spec = &task->machine->scratchpad;
    uint64_t line_bytes = (uint64_t)task->machine->cache.line_bytes;
    Device *device = ts_host_memory(task->plan, 1, sizeof *device);
    *device =
        (Device){task,
                 tally,
                 chip_cache(task->chip, task->cluster, task->pe),
                 cache,
                 &task->chip->scratchpads[task->cluster],
                 .alarm = CYCLE_NEVER,
                 .line_shift = line_bytes & (line_bytes - 1) ? -1 : __builtin_ctzll(line_bytes)};
    *tally = (DeviceTally){
        .piece_cycles = spec->piece_bytes / WORD_BYTES,
        .direct_bytes = spec->banks & (spec->banks - 1) ? 0 : spec->bank_bytes,
        .bank_shift = __builtin_ctzll((uint64_t)spec->interleave_bytes),
        .bank_mask = spec->banks - 1,
    };
    return device;
}

int64_t device_now(const Device *device) {
    return device->task->core.now + device->ddr_cycles + device->bank_cycles +
           device->tally->cycles;
}

void device_set_alarm(Device *device, int64_t cycle) {
    device->alarm = device->task->core.engine->has_user_limit ? CYCLE_NEVER : cycle;
}

// Returns when the last of the piece's accesses has been served, or 0 if it has none.
static Cycle serve_banks(const Device *device) {
    const ScratchpadSpec *spec = device->pad->spec;
    int32_t *accesses = device->tally->bank_accesses, any = 0;
    for (int64_t bank = 0; bank < spec->banks; bank++)
        any |= accesses[bank];
    if (!any)
        return 0;
    Resource **banks = scratchpad_banks(device->pad);
    Cycle served = 0;
    for (int64_t bank = 0; bank < spec->banks; bank++) {
        if (accesses[bank]) {
            Cycle end = resource_use(banks[bank], device->task->core.now, accesses[bank],
                                     accesses[bank] * spec->bank_bytes);
            served = MAX(served, end);
            accesses[bank] = 0;
        }
    }
    return served;
}

static void stall_until(Device *device, Cycle cycle, Cycle *pending, int64_t *account) {
    Cycle cycles = MAX(cycle - device_now(device), 0);
    *pending += cycles;
    *account += cycles;
}

static void spend_piece(Device *device, DeviceStalls *stalls) {
    DeviceTally *tally = device->tally;
    Task *task = &device->task->core;
    stall_until(device, serve_banks(device), &device->bank_cycles, &stalls->bank_conflict);
    device->task->operations += tally->operations;
    tally->operations = 0;
    task_spend(task, CAUSE_DDR, device->ddr_cycles);
    task_spend(task, CAUSE_OVERHEAD, tally->cycles - tally->compute - tally->memory);
    task_spend(task, CAUSE_MEMORY, tally->memory);
    task_spend(task, CAUSE_BANK_CONFLICT, device->bank_cycles);
    task_spend(task, CAUSE_COMPUTE, tally->compute);
    tally->cycles = tally->compute = tally->memory = device->ddr_cycles = device->bank_cycles = 0;
    if (task->now > device->alarm)
        tally->piece_cycles = 0;
}

void device_settle(Device *device, DeviceStalls *stalls) {
    spend_piece(device, stalls);
    task_take_turn(&device->task->core);
}

void device_mark(Device *device, const char *name, int64_t value, DeviceStalls *stalls) {
    device_settle(device, stalls);
    ts_tracepoint(device->task, name, value);
}

void *device_bytes(const ts_buffer *buffer) {
    return buffer->data;
}

int64_t device_local_address(const Device *device, const ts_buffer *buffer) {
    bool is_own = buffer->at.memory == MEMORY_SCRATCHPAD && !buffer->at.slab_bytes &&
                  buffer->at.cluster == device->task->cluster;
    return is_own ? buffer->at.address : -1;
}

int64_t device_latency(const Device *device, const ts_buffer *buffer) {
    return access_latency(device->task, buffer);
}

static void access_banks(Device *device, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                         DeviceStalls *stalls) {
    Scratchpad *pad = &device->task->chip->scratchpads[buffer_cluster_at(buffer, offset)];
    const ScratchpadSpec *spec = pad->spec;
    int64_t address = buffer->at.address + offset;
    if (pad == device->pad) {
        for (int64_t at = address & -spec->bank_bytes; at < address + bytes; at += spec->bank_bytes)
            device->tally->bank_accesses[(uint32_t)(at >> device->tally->bank_shift) %
                                         (uint32_t)spec->banks]++;
        return;
    }
    device_settle(device, stalls);
    BankDemand demand;
    bank_demand_reset(&demand, spec);
    bank_demand_add(&demand, spec, address, bytes, 1);
    stall_until(device, scratchpad_serve(pad, &demand) - 1, &device->bank_cycles,
                &stalls->bank_conflict);
}

static void note_store(Device *device, Cycle end, DeviceStalls *stalls) {
    device->stores_end = MAX(device->stores_end, end);
    stall_until(device, access_store_release(device->task, end), &device->ddr_cycles, &stalls->ddr);
}

static void write_back(Device *device, CacheEntry entry, DeviceStalls *stalls) {
    if (!entry.is_dirty)
        return;
    device_settle(device, stalls);
    note_store(device, access_request_line(device->task, entry.line, true), stalls);
}

// Returns when the line is there.
static Cycle fetch_shared(Device *device, int64_t line, DeviceStalls *stalls) {
    SharedCache *cache = device->shared;
    int64_t bytes = cache->spec.line_bytes, slot = line % SHARED_FILLS;
    if (!cache_find(cache->tags, line)) {
        cache_fill(cache->tags, line, false);
        cache->fills[slot].line = line;
        cache->fills[slot].ready = access_request_line(device->task, line, false);
    }
    access_banks(device, cache->room, line * bytes % cache->spec.bytes, bytes, stalls);
    Cycle ready = cache->fills[slot].line == line ? cache->fills[slot].ready : 0;
    return MAX(ready, device_now(device)) + access_latency(device->task, cache->room);
}

static void fetch(Device *device, int64_t line, bool is_uncached, DeviceStalls *stalls) {
    device_settle(device, stalls);
    stall_until(device,
                device->shared && !is_uncached ? fetch_shared(device, line, stalls)
                                               : access_request_line(device->task, line, false),
                &device->ddr_cycles, &stalls->ddr);
}

static int64_t line_of(const Device *device, int64_t address) {
    return device->line_shift >= 0 ? address >> device->line_shift
                                   : address / device->cache->spec->line_bytes;
}

bool device_access(Device *device, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                   unsigned flags, DeviceStalls *stalls) {
    bool writes = flags & DEVICE_WRITES, is_uncached = flags & DEVICE_UNCACHED, has_missed = false;
    int64_t address = buffer->at.address + offset;
    if (buffer->at.memory == MEMORY_SCRATCHPAD) {
        if (is_uncached)
            device_settle(device, stalls);
        access_banks(device, buffer, offset, bytes, stalls);
        return false;
    }
    if (writes && (is_uncached || !device->cache->spec->write_back)) {
        device_settle(device, stalls);
        note_store(device, access_request_store(device->task, device->cache, address, bytes),
                   stalls);
        return true;
    }
    for (int64_t line = line_of(device, address); line <= line_of(device, address + bytes - 1);
         line++) {
        CacheEntry *entry = is_uncached ? NULL : cache_find(device->cache, line);
        if (entry) {
            entry->is_dirty |= writes;
            continue;
        }
        if (!is_uncached)
            write_back(device, cache_fill(device->cache, line, writes), stalls);
        fetch(device, line, is_uncached, stalls);
        has_missed = true;
    }
    return has_missed;
}

static void empty(Device *device, Cache *cache, DeviceStalls *stalls) {
    for (int64_t i = 0; i < cache_entry_count(cache); i++) {
        if (cache->entries[i].line < 0)
            continue;
        write_back(device, cache->entries[i], stalls);
        cache->entries[i] = (CacheEntry){.line = -1};
        device->tally->cycles++;
        device->tally->memory++;
        stalls->latency++;
    }
}

void device_invalidate(Device *device, bool shared_too, DeviceStalls *stalls) {
    empty(device, device->cache, stalls);
    if (shared_too && device->shared)
        empty(device, device->shared->tags, stalls);
}

void device_flush(Device *device, DeviceStalls *stalls) {
    for (int64_t i = 0; i < cache_entry_count(device->cache); i++) {
        write_back(device, device->cache->entries[i], stalls);
        device->cache->entries[i].is_dirty = false;
    }
    stall_until(device, device->stores_end, &device->ddr_cycles, &stalls->ddr);
}

static Region region_of(const DeviceExtent *extent) {
    Region region = {extent->buffer,
                     extent->offset,
                     extent->run_bytes,
                     {extent->count[0], extent->count[1], 1},
                     {extent->stride[0], extent->stride[1], 0}};
    for (int axis = 0; axis < 2; axis++) {
        if (region.count[axis] != 1 && region.stride[axis] != region.run_bytes)
            break;
        region.run_bytes *= region.count[axis];
        region.count[axis] = 1;
        region.stride[axis] = 0;
    }
    return region;
}

bool device_extents_overlap(const DeviceExtent *a, const DeviceExtent *b) {
    Region left = region_of(a), right = region_of(b);
    return regions_overlap(&left, &right);
}

ts_dma device_copy(Device *device, const DeviceExtent *to, const DeviceExtent *from,
                   DeviceStalls *stalls) {
    device_settle(device, stalls);
    Region target = region_of(to), source = region_of(from);
    Cycle start = device_now(device);
    ts_dma copy = copy_start(device->task, &target, &source);
    stalls->dma += device_now(device) - start;
    return copy;
}

void device_await(Device *device, ts_dma copy, DeviceStalls *stalls) {
    device_settle(device, stalls);
    Cycle start = device_now(device);
    ts_dma_wait(device->task, copy);
    stalls->dma += device_now(device) - start;
}

void device_barrier(Device *device, ts_barrier *barrier, DeviceStalls *stalls) {
    spend_piece(device, stalls);
    Cycle start = device_now(device);
    barrier_arrive(barrier, device->task);
    stalls->barrier += device_now(device) - start;
}
