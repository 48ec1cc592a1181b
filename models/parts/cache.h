// A PE's set-associative data cache. It keeps tags only: the values stay in their buffers.
#pragma once

#include "models/machine/machine.h"

typedef struct {
    int64_t line; // an address divided by the line's size, or -1
    bool is_dirty;
} CacheEntry;

typedef struct {
    const CacheSpec *spec;
    int64_t sets;
    int64_t stored_end;   // where the last store that went through to DDR ended
    CacheEntry entries[]; // each set, from the most recently used
} Cache;

// Free it with g_free.
Cache *cache_new(const CacheSpec *spec);
// An empty one in `cache_size` bytes of the caller's.
Cache *cache_init(Cache *cache, const CacheSpec *spec);
size_t cache_size(const CacheSpec *spec);

// The line's entry, now the most recently used, or NULL on a miss.
CacheEntry *cache_find(Cache *cache, int64_t line);
// Brings a missing line in. Returns the entry that it replaces.
CacheEntry cache_fill(Cache *cache, int64_t line, bool is_dirty);

// A division is slow, and most lines are a power of two long.
static inline int64_t cache_line_of(const Cache *cache, int64_t address) {
    uint64_t bytes = (uint64_t)cache->spec->line_bytes;
    return bytes & (bytes - 1) ? address / (int64_t)bytes : address >> __builtin_ctzll(bytes);
}

static inline int64_t cache_entry_count(const Cache *cache) {
    return cache->sets * cache->spec->ways;
}
