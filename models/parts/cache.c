#include "models/parts/cache.h"

size_t cache_size(const CacheSpec *spec) {
    return sizeof(Cache) + (size_t)(spec->bytes / spec->line_bytes) * sizeof(CacheEntry);
}

Cache *cache_new(const CacheSpec *spec) {
    return cache_init(g_malloc(cache_size(spec)), spec);
}

Cache *cache_init(Cache *cache, const CacheSpec *spec) {
    int64_t lines = spec->bytes / spec->line_bytes;
    *cache = (Cache){spec, lines / spec->ways, -1};
    for (int64_t i = 0; i < lines; i++)
        cache->entries[i] = (CacheEntry){.line = -1};
    return cache;
}

static CacheEntry *set_of(Cache *cache, int64_t line) {
    int64_t mask = cache->sets - 1;
    return &cache->entries[(cache->sets & mask ? line % cache->sets : line & mask) *
                           cache->spec->ways];
}

static void put_first(CacheEntry *set, int64_t way, CacheEntry entry) {
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = entry;
}

CacheEntry *cache_find(Cache *cache, int64_t line) {
    if (!cache->sets)
        return NULL;
    CacheEntry *set = set_of(cache, line);
    for (int64_t way = 0; way < cache->spec->ways; way++) {
        if (set[way].line == line) {
            put_first(set, way, set[way]);
            return set;
        }
    }
    return NULL;
}

CacheEntry cache_fill(Cache *cache, int64_t line, bool is_dirty) {
    CacheEntry entry = {line, is_dirty};
    if (!cache->sets)
        return entry;
    CacheEntry *set = set_of(cache, line), replaced = set[cache->spec->ways - 1];
    put_first(set, cache->spec->ways - 1, entry);
    return replaced;
}
