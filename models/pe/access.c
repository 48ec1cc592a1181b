#include "models/pe/access.h"

#include "models/pe/guard.h"

#include <string.h>

Cycle access_request_line(ts_task *task, int64_t line, bool writes) {
    Ddr *ddr = &task->chip->ddr;
    int64_t bytes = task->machine->cache.line_bytes, address = line * bytes;
    *(writes ? &task->traffic.ddr_written_bytes : &task->traffic.ddr_read_bytes) += bytes;
    return ddr_serve(ddr, ddr_channel_of(ddr, address), bytes, ddr_burst_bytes(ddr, address, bytes),
                     writes);
}

// A store that follows on from the last one joins its burst.
Cycle access_request_store(ts_task *task, Cache *cache, int64_t address, int64_t bytes) {
    Ddr *ddr = &task->chip->ddr;
    int64_t burst_bytes = ddr_burst_bytes(ddr, address, bytes);
    if (address == cache->stored_end && address % ddr->spec->burst_bytes)
        burst_bytes -= ddr->spec->burst_bytes;
    cache->stored_end = address + bytes;
    task->traffic.ddr_written_bytes += bytes;
    return ddr_serve(ddr, ddr_channel_of(ddr, address), bytes, burst_bytes, true);
}

static void write_back(ts_task *task, CacheEntry entry) {
    if (!entry.is_dirty)
        return;
    task_take_turn(&task->core);
    task_wait_until(&task->core, CAUSE_DDR,
                    access_store_release(task, access_request_line(task, entry.line, true)));
}

static void fetch_line(ts_task *task, int64_t line) {
    task_take_turn(&task->core);
    task_wait_until(&task->core, CAUSE_DDR, access_request_line(task, line, false));
}

static void write_through(ts_task *task, Cache *cache, int64_t address, int64_t bytes) {
    task_take_turn(&task->core);
    task_wait_until(&task->core, CAUSE_DDR,
                    access_store_release(task, access_request_store(task, cache, address, bytes)));
}

// A port has a DRAM beside it and no cache. It reads ahead, so a load waits as a store does.
static void stream_at_port(ts_task *task, int64_t address, int64_t bytes, bool writes) {
    Ddr *ddr = &task->chip->ddr;
    Resource *channel = ddr->channels[task->edge_port % ddr->spec->channels];
    task_take_turn(&task->core);
    *(writes ? &task->traffic.ddr_written_bytes : &task->traffic.ddr_read_bytes) += bytes;
    Cycle end = ddr_serve(ddr, channel, bytes, ddr_burst_bytes(ddr, address, bytes), writes);
    task_wait_until(&task->core, CAUSE_DDR, access_store_release(task, end));
}

void access_through_cache(ts_task *task, int64_t address, int64_t bytes, bool writes) {
    Cache *cache = chip_cache(task->chip, task->cluster, task->pe);
    const CacheSpec *spec = cache->spec;
    if (writes && !spec->write_back) {
        write_through(task, cache, address, bytes);
        return;
    }
    for (int64_t line = address / spec->line_bytes; line * spec->line_bytes < address + bytes;
         line++) {
        CacheEntry *entry = cache_find(cache, line);
        if (entry) {
            entry->is_dirty |= writes;
        } else {
            write_back(task, cache_fill(cache, line, writes));
            fetch_line(task, line);
        }
    }
}

static bool uses_port(const ts_task *task, const ts_buffer *buffer) {
    return task->edge_port >= 0 && (!buffer->owner || pe_is_on_port(task));
}

void access_ddr(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                bool writes) {
    if (uses_port(task, buffer))
        stream_at_port(task, buffer->at.address + offset, bytes, writes);
    else
        access_through_cache(task, buffer->at.address + offset, bytes, writes);
}

void access_flush_cache(ts_task *task) {
    if (pe_is_on_port(task))
        return;
    Cache *cache = task->chip->caches[task->cluster * task->machine->pes_per_cluster + task->pe];
    for (int64_t i = 0; cache && i < cache_entry_count(cache); i++) {
        write_back(task, cache->entries[i]);
        cache->entries[i] = (CacheEntry){.line = -1};
    }
}

static void access_banks(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes) {
    Scratchpad *pad = &task->chip->scratchpads[buffer_cluster_at(buffer, offset)];
    BankDemand demand;
    bank_demand_reset(&demand, pad->spec);
    bank_demand_add(&demand, pad->spec, buffer->at.address + offset, bytes, 1);
    task_wait_until(&task->core, CAUSE_BANK_CONFLICT, scratchpad_serve(pad, &demand) - 1);
}

void access_bytes(ts_task *task, ts_buffer *buffer, int64_t offset, void *data, int64_t bytes,
                  bool writes) {
    if (buffer_is_shared(buffer)) {
        Region region = region_of_bytes(buffer, offset, bytes);
        guard_hazards(task, &region, writes);
    }
    char *place = (char *)buffer->words + offset;
    memcpy(writes ? place : data, writes ? data : place, (size_t)bytes);
    if (buffer->at.memory == MEMORY_SCRATCHPAD)
        access_banks(task, buffer, offset, bytes);
    else if (buffer->at.memory == MEMORY_DDR)
        access_ddr(task, buffer, offset, bytes, writes);
}

Cycle access_latency(const ts_task *task, const ts_buffer *buffer) {
    const Machine *machine = task->machine;
    if (buffer->at.memory == MEMORY_REGISTERS)
        return 0;
    if (buffer->at.memory == MEMORY_DDR)
        return uses_port(task, buffer) ? machine->ddr.latency_cycles
                                       : machine->cache.hit_cycles - 1;
    bool is_remote = buffer->at.memory == MEMORY_SCRATCHPAD &&
                     (buffer->at.slab_bytes || buffer->at.cluster != task->cluster);
    return (is_remote ? machine->scratchpad.remote_latency_cycles
                      : machine->scratchpad.latency_cycles) -
           1;
}

static void access_word(ts_task *task, ts_buffer *buffer, int64_t offset, ts_word *word,
                        bool writes) {
    guard_rights(task, buffer, writes);
    if (offset < 0 || offset >= buffer->bytes / WORD_BYTES) {
        ts_view view = ts_range(buffer, offset, 1);
        guard_view(task, &view, writes);
    }
    access_bytes(task, buffer, offset * WORD_BYTES, word, WORD_BYTES, writes);
    if (buffer->at.memory != MEMORY_REGISTERS)
        task_spend(&task->core, CAUSE_MEMORY, 1 + (writes ? 0 : access_latency(task, buffer)));
}

ts_word ts_load(ts_task *task, ts_buffer *buffer, int64_t offset) {
    ts_word word = {0};
    access_word(task, buffer, offset, &word, false);
    return word;
}

void ts_store(ts_task *task, ts_buffer *buffer, int64_t offset, ts_word word) {
    access_word(task, buffer, offset, &word, true);
}
