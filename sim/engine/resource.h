// Something that serves one request at a time, first come first served: a bank, a link, a channel
// of DDR. Requests are made in turns or events, so they come in time order.
#pragma once

#include "sim/engine/engine.h"

// Fractions of a cycle are kept in ticks, so that a fractional rate loses nothing to rounding.
enum { TICKS_PER_CYCLE = 1 << 16 };

struct Resource {
    Cycle free_at, busy_cycles;
    int64_t bytes;
    int64_t free_at_ticks, busy_ticks; // to be added to those cycles
    Engine *engine;
    int id;           // its place in engine->resources
    int routes;       // of the static network, that lie over it now
    const char *kind; // "ddr", "link", "bank", "dma" or "port"
    char *name;
    int from, to; // the nodes that a link joins; for other kinds, its owner and its number there
};

// The engine owns it.
Resource *resource_new(Engine *engine, const char *kind, int from, int to, const char *name_format,
                       ...) G_GNUC_PRINTF(5, 6);
void resource_clear(Resource *resource);

// Tells the watcher, if there is one, of a use that is counted elsewhere.
static inline void resource_show(const Resource *resource, Cycle start, Cycle end, int64_t bytes) {
    Watcher *watcher = resource->engine->options.watcher;
    if (G_UNLIKELY(watcher != NULL))
        watcher->resource_span(watcher, resource, (double)start, (double)end, bytes);
}

// Occupies it for whole cycles, from `earliest` or when it is next free. Returns the end.
static inline Cycle resource_occupy(Resource *resource, Cycle earliest, Cycle cycles) {
    return resource->free_at = MAX(resource->free_at, earliest) + cycles;
}

static inline void resource_count(Resource *resource, Cycle cycles, int64_t bytes) {
    resource->busy_cycles += cycles;
    resource->bytes += bytes;
}

// Occupies, counts and shows.
static inline Cycle resource_use(Resource *resource, Cycle earliest, Cycle cycles, int64_t bytes) {
    resource_occupy(resource, earliest, cycles);
    resource_count(resource, cycles, bytes);
    resource_show(resource, resource->free_at - cycles, resource->free_at, bytes);
    return resource->free_at;
}

// The same for a time that need not be whole. The end is rounded up, and the remainder carried.
Cycle resource_use_fraction(Resource *resource, Cycle earliest, double cycles, int64_t bytes);

// If it is free, it counts as having been in use until now.
void resource_forget_past(Resource *resource);

Cycle resource_idle_from(const Resource *resource);
double resource_busy_cycles(const Resource *resource);
