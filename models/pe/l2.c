#include "models/pe/l2.h"

enum { FILL_LISTS = 64 };

struct SharedCache {
    CacheSpec spec;
    Cache *tags;
    const ts_buffer *room;   // in the scratchpad
    Trip *fills[FILL_LISTS]; // the lines that are on their way, by their number
    Cycle handler_free_at;   // it takes misses one at a time
    int members, flushing;   // PEs
};

SharedCache *l2_new(ts_plan *plan, ts_task *owner, int64_t bytes) {
    const L2Spec *l2 = &owner->machine->l2;
    SharedCache *cache = ts_host_memory(plan, 1, sizeof *cache);
    cache->spec = (CacheSpec){
        .bytes = bytes, .ways = l2->ways, .line_bytes = machine_l2_line_bytes(owner->machine)};
    cache->tags =
        cache_init(ts_host_memory(plan, (int64_t)cache_size(&cache->spec), 1), &cache->spec);
    cache->room = ts_local_new(plan, owner, "shared cache", ts_divide_up(bytes, WORD_BYTES));
    return cache;
}

void l2_join(ts_task *task, SharedCache *cache) {
    task->path.l2 = cache;
    cache->members++;
}

static MemoryRange range_of(const SharedCache *cache, int64_t line) {
    return (MemoryRange){IN_DDR, line * cache->spec.line_bytes, cache->spec.line_bytes};
}

// Whichever way holds it, a byte is taken to lie in the bank that its address in DDR gives.
static int64_t bank_address(const SharedCache *cache, int64_t address) {
    return cache->room->at.address + address;
}

// A whole line goes into or out of the banks, and holds up only those who come after it.
static void occupy_banks(const ts_task *task, int64_t line) {
    const SharedCache *cache = task->path.l2;
    Scratchpad *pad = &task->chip->scratchpads[task->cluster];
    MemoryRange range = range_of(cache, line);
    BankDemand demand;
    bank_demand_reset(&demand, pad->spec);
    bank_demand_add(&demand, pad->spec, bank_address(cache, range.address), range.bytes, 1);
    scratchpad_serve(pad, &demand);
}

static Trip **fills_of(SharedCache *cache, int64_t line) {
    return &cache->fills[(uint64_t)line % FILL_LISTS];
}

static Trip *fill_of(SharedCache *cache, int64_t line) {
    Trip *trip = *fills_of(cache, line);
    while (trip && trip->region.offset != range_of(cache, line).address)
        trip = trip->next;
    return trip;
}

static void filled(Trip *trip) {
    SharedCache *cache = trip->task->path.l2;
    int64_t line = cache_line_of(cache->tags, trip->region.offset);
    Trip **place = fills_of(cache, line);
    while (*place != trip)
        place = &(*place)->next;
    *place = trip->next;
    occupy_banks(trip->task, line);
}

static void write_back(ts_task *task, int64_t line, Cycle departure) {
    trip_post(trip_new(task, range_of(task->path.l2, line), true), departure);
    occupy_banks(task, line);
}

// In the task's turn.
static void miss(ts_task *task, int64_t line, bool writes) {
    SharedCache *cache = task->path.l2;
    CacheEntry replaced = cache_fill(cache->tags, line, writes);
    Cycle handled = MAX(cache->handler_free_at, task->core.now) + task->machine->l2.miss_cycles;
    cache->handler_free_at = handled;
    Trip *fill = trip_new(task, range_of(cache, line), false);
    fill->arrived = filled;
    fill->next = *fills_of(cache, line);
    *fills_of(cache, line) = fill;
    if (writes)
        trip_post(fill, handled);
    else
        trip_send(fill, handled);
    if (replaced.is_dirty)
        write_back(task, replaced.line, handled);
    if (writes || replaced.is_dirty)
        trips_hold_back(task);
}

// The PE may be ahead of the others, so it looks again once they have caught up.
static void bring_line(ts_task *task, int64_t line, bool writes) {
    SharedCache *cache = task->path.l2;
    pe_take_turn(task);
    CacheEntry *entry = cache_find(cache->tags, line);
    if (entry)
        entry->is_dirty |= writes;
    else
        miss(task, line, writes);
    if (writes)
        return;
    pe_take_turn(task);
    Trip *fill = fill_of(cache, line);
    if (fill)
        trip_await(task, fill);
}

void l2_access(ts_task *task, int64_t address, int64_t bytes, bool writes) {
    SharedCache *cache = task->path.l2;
    int64_t last = cache_line_of(cache->tags, address + bytes - 1);
    for (int64_t line = cache_line_of(cache->tags, address); line <= last; line++) {
        CacheEntry *entry = cache_find(cache->tags, line);
        if (entry && writes)
            entry->is_dirty = true;
        else if (!entry || fill_of(cache, line))
            bring_line(task, line, writes);
    }
    const Machine *machine = task->machine;
    if (task->batch)
        batch_tally_banks(task->batch, &machine->scratchpad, bank_address(cache, address), bytes);
    // The PE pays for a hit in its own cache besides.
    if (!writes)
        pe_stall(task, CAUSE_MEMORY,
                 machine->scratchpad.latency_cycles - machine->cache.hit_cycles);
}

static void write_all_back(ts_task *task) {
    Cache *tags = task->path.l2->tags;
    for (int64_t i = 0; i < cache_entry_count(tags); i++) {
        if (!tags->entries[i].is_dirty)
            continue;
        tags->entries[i].is_dirty = false;
        write_back(task, tags->entries[i].line, 0);
        trips_hold_back(task);
    }
}

void l2_flush(ts_task *task) {
    SharedCache *cache = task->path.l2;
    pe_take_turn(task);
    if (++cache->flushing < cache->members)
        return;
    cache->flushing = 0;
    write_all_back(task);
}

// The other PEs are starting, and must find none of its lines: so all go in one turn.
int64_t l2_invalidate(ts_task *task) {
    SharedCache *cache = task->path.l2;
    pe_take_turn(task);
    int64_t held = 0;
    for (int64_t i = 0; i < cache_entry_count(cache->tags); i++) {
        CacheEntry *entry = &cache->tags->entries[i];
        if (entry->is_dirty)
            write_back(task, entry->line, task->core.now + held);
        held += entry->line >= 0;
        *entry = (CacheEntry){.line = -1};
    }
    cache->handler_free_at = MAX(cache->handler_free_at, task->core.now) + held;
    return held;
}

void l2_leave(ts_task *task) {
    SharedCache *cache = task->path.l2;
    pe_take_turn(task);
    if (--cache->members)
        return;
    write_all_back(task);
    pe_take_turn(task);
    for (int list = 0; list < FILL_LISTS; list++)
        while (cache->fills[list])
            trip_await(task, cache->fills[list]);
}
