#include "models/pe/cached_scratchpad.h"

#include "models/pe/access_banks.h"
#include "models/pe/access_ddr.h"

// Added to a line's number, it tells the line from one of DDR, and from itself in an earlier epoch.
static int64_t tag_of(const ts_task *task, bool is_private) {
    enum { SCRATCHPAD_BIT = 56, EPOCH_BIT = 36, EPOCHS = (1 << (SCRATCHPAD_BIT - EPOCH_BIT)) - 1 };
    int64_t epoch = is_private ? 0 : 1 + task->scratchpad_epoch % EPOCHS;
    return (INT64_C(1) << SCRATCHPAD_BIT) + (epoch << EPOCH_BIT);
}

Cycle cached_scratchpad_latency(const Machine *machine) {
    Cycle miss = machine->scratchpad.latency_cycles;
    return (cached_scratchpad_exists(machine) ? MIN(machine->cache.hit_cycles, miss) : miss) - 1;
}

// The PE stands still until the line is there.
static void miss(ts_task *task, const ts_buffer *buffer, int64_t address) {
    const Machine *machine = task->machine;
    // The latency is that of a whole line, so only a wait for others adds to it.
    int64_t bytes = MIN(machine->cache.line_bytes, machine->scratchpad.bank_bytes);
    access_banks(task, buffer, address - buffer->at.address, bytes);
    pe_stall(task, CAUSE_MEMORY,
             machine->scratchpad.latency_cycles - 1 - cached_scratchpad_latency(machine));
}

void cached_scratchpad_load(ts_task *task, const ts_buffer *buffer, int64_t offset, int64_t bytes,
                            unsigned flags) {
    Cache *cache = pe_cache(task);
    int64_t address = buffer->at.address + offset, tag = tag_of(task, flags & ACCESS_PRIVATE);
    int64_t last = cache_line_of(cache, address + bytes - 1);
    for (int64_t line = cache_line_of(cache, address); line <= last; line++) {
        if (cache_find(cache, tag + line))
            continue;
        access_write_back(task, cache_fill(cache, tag + line, false));
        miss(task, buffer, line * cache->spec->line_bytes);
    }
}

void cached_scratchpad_forget(ts_task *task) {
    task->scratchpad_epoch++;
    if (task->batch)
        task->batch->tally->line_tags[false] = tag_of(task, false);
}

void cached_scratchpad_show(ts_task *task) {
    static const int64_t no_line = -1;
    if (!cached_scratchpad_exists(task->machine))
        return;
    Cache *cache = pe_cache(task);
    DeviceTally *tally = task->batch->tally;
    tally->line_tags[false] = tag_of(task, false);
    tally->line_tags[true] = tag_of(task, true);
    tally->first_lines = &no_line;
    if (cache->set_mask < 0 || cache->line_shift < 0)
        return;
    tally->first_lines = &cache->entries[0].line;
    tally->line_shift = cache->line_shift;
    tally->set_mask = cache->set_mask;
    tally->set_stride = cache->ways * (int64_t)(sizeof(CacheEntry) / sizeof(int64_t));
}
