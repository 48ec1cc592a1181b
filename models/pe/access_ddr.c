#include "models/pe/access_ddr.h"

#include "models/pe/access_banks.h"

bool access_uses_port(const ts_task *task, const ts_buffer *buffer) {
    return task->edge_port >= 0 && (!buffer->owner || pe_is_on_port(task));
}

// These two queue an access now, in the task's turn, and return when it will have ended.
static Cycle request_at(ts_task *task, Resource *channel, int64_t bytes, int64_t burst_bytes,
                        bool writes) {
    if (writes)
        task->traffic.ddr_written_bytes += bytes;
    else
        task->traffic.ddr_read_bytes += bytes;
    return ddr_serve(&task->chip->ddr, channel, bytes, burst_bytes, writes);
}

static Cycle request(ts_task *task, int64_t address, int64_t bytes, bool writes) {
    const Ddr *ddr = &task->chip->ddr;
    return request_at(task, ddr_channel_of(ddr, address), bytes,
                      ddr_burst_bytes(ddr, address, bytes), writes);
}

// A store does not wait for its end, unless the channel's queue is full. Where the machine does not
// say, that holds what one latency would clear, and never less than a few accesses.
static void leave_under_way(ts_task *task, Cycle end) {
    enum { LEAST_QUEUE_CYCLES = 32 };
    const DdrSpec *ddr = &task->machine->ddr;
    Cycle queue =
        ddr->queue_cycles ? ddr->queue_cycles : MAX(ddr->latency_cycles, LEAST_QUEUE_CYCLES);
    task->stores_end = MAX(task->stores_end, end);
    pe_stall_until(task, CAUSE_DDR, end - ddr->latency_cycles - queue);
}

// A port has a DRAM beside it and no cache. It reads ahead, so a load waits as a store does.
static void stream_at_port(ts_task *task, int64_t address, int64_t bytes, bool writes) {
    const Ddr *ddr = &task->chip->ddr;
    Resource *channel = ddr->channels[task->edge_port % ddr->spec->channels];
    pe_take_turn(task);
    leave_under_way(task,
                    request_at(task, channel, bytes, ddr_burst_bytes(ddr, address, bytes), writes));
}

// A store that follows on from the last one joins its burst.
static void write_through(ts_task *task, Cache *cache, int64_t address, int64_t bytes) {
    const Ddr *ddr = &task->chip->ddr;
    pe_take_turn(task);
    int64_t burst_bytes = ddr_burst_bytes(ddr, address, bytes);
    if (address == cache->stored_end && address % ddr->spec->burst_bytes)
        burst_bytes -= ddr->spec->burst_bytes;
    cache->stored_end = address + bytes;
    leave_under_way(task, request_at(task, ddr_channel_of(ddr, address), bytes, burst_bytes, true));
}

// With no line to fill, each load waits for only the burst that holds its bytes.
static void read_uncached(ts_task *task, int64_t address, int64_t bytes) {
    int64_t most = MAX(task->machine->ddr.burst_bytes, task->machine->pe.access_bytes);
    for (int64_t end = address + bytes, part; address < end; address += part) {
        part = MIN(most - address % most, end - address);
        pe_take_turn(task);
        pe_stall_until(task, CAUSE_DDR, request(task, address, part, false));
    }
}

static Cycle request_line(ts_task *task, int64_t line, bool writes) {
    int64_t bytes = task->machine->cache.line_bytes;
    return request(task, line * bytes, bytes, writes);
}

static void write_back(ts_task *task, CacheEntry entry) {
    if (!entry.is_dirty)
        return;
    pe_take_turn(task);
    leave_under_way(task, request_line(task, entry.line, true));
}

// Returns when the line is there.
static Cycle fetch_shared(ts_task *task, int64_t line) {
    SharedCache *cache = task->shared_cache;
    int64_t bytes = cache->spec.line_bytes, slot = line % SHARED_CACHE_FILLS;
    if (!cache_find(cache->tags, line)) {
        cache_fill(cache->tags, line, false);
        cache->fills[slot].line = line;
        cache->fills[slot].ready = request_line(task, line, false);
    }
    access_banks(task, cache->room, line * bytes % cache->spec.bytes, bytes);
    Cycle ready = cache->fills[slot].line == line ? cache->fills[slot].ready : 0;
    return MAX(ready, pe_now(task)) + task->machine->scratchpad.latency_cycles - 1;
}

static void fetch_line(ts_task *task, int64_t line) {
    pe_take_turn(task);
    pe_stall_until(task, CAUSE_DDR,
                   task->shared_cache ? fetch_shared(task, line) : request_line(task, line, false));
}

// Returns whether any line missed.
static bool access_lines(ts_task *task, Cache *cache, int64_t address, int64_t bytes, bool writes) {
    bool has_missed = false;
    int64_t last = cache_line_of(cache, address + bytes - 1);
    for (int64_t line = cache_line_of(cache, address); line <= last; line++) {
        CacheEntry *entry = cache_find(cache, line);
        if (entry) {
            entry->is_dirty |= writes;
            continue;
        }
        write_back(task, cache_fill(cache, line, writes));
        fetch_line(task, line);
        has_missed = true;
    }
    return has_missed;
}

bool access_ddr(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                unsigned flags) {
    int64_t address = buffer->at.address + offset;
    bool writes = flags & ACCESS_WRITES, is_volatile = flags & ACCESS_UNCACHED;
    if (access_uses_port(task, buffer)) {
        stream_at_port(task, address, bytes, writes);
        return true;
    }
    Cache *cache = pe_cache(task);
    if (writes && (is_volatile || !cache->sets || !cache->spec->write_back))
        write_through(task, cache, address, bytes);
    else if (is_volatile || (!cache->sets && !task->shared_cache))
        read_uncached(task, address, bytes);
    else
        return access_lines(task, cache, address, bytes, writes);
    return true;
}

void access_clean_cache(ts_task *task, Cache *cache) {
    for (int64_t i = 0; i < cache_entry_count(cache); i++) {
        write_back(task, cache->entries[i]);
        cache->entries[i].is_dirty = false;
    }
}

int64_t access_empty_cache(ts_task *task, Cache *cache) {
    int64_t held = 0;
    for (int64_t i = 0; i < cache_entry_count(cache); i++) {
        held += cache->entries[i].line >= 0;
        write_back(task, cache->entries[i]);
        cache->entries[i] = (CacheEntry){.line = -1};
    }
    return held;
}

void access_leave_pe(ts_task *task) {
    if (task->cache)
        access_empty_cache(task, task->cache);
}
