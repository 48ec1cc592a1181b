#include "sim/engine/resource.h"

#include <math.h>

Resource *resource_new(Engine *engine, const char *kind, int from, int to, const char *name_format,
                       ...) {
    Resource *resource = arena_take(&engine->arena, sizeof *resource);
    *resource = (Resource){
        .engine = engine, .id = (int)engine->resources->len, .kind = kind, .from = from, .to = to};
    va_list arguments;
    va_start(arguments, name_format);
    resource->name = g_strdup_vprintf(name_format, arguments);
    va_end(arguments);
    g_ptr_array_add(engine->resources, resource);
    return resource;
}

void resource_clear(Resource *resource) {
    g_free(resource->name);
}

static double exactly_free_at(const Resource *resource) {
    return (double)resource->free_at + (double)resource->free_at_ticks / TICKS_PER_CYCLE;
}

Cycle resource_use_fraction(Resource *resource, Cycle earliest, double cycles, int64_t bytes) {
    if (earliest > resource->free_at) {
        resource->free_at = earliest;
        resource->free_at_ticks = 0;
    }
    double start = exactly_free_at(resource);
    int64_t ticks = (int64_t)ceil(cycles * TICKS_PER_CYCLE);
    resource->free_at += (resource->free_at_ticks + ticks) / TICKS_PER_CYCLE;
    resource->free_at_ticks = (resource->free_at_ticks + ticks) % TICKS_PER_CYCLE;
    resource->busy_cycles += ticks / TICKS_PER_CYCLE;
    resource->busy_ticks += ticks % TICKS_PER_CYCLE;
    resource->bytes += bytes;
    Watcher *watcher = resource->engine->options.watcher;
    if (watcher)
        watcher->resource_span(watcher, resource, start, exactly_free_at(resource), bytes);
    return resource_idle_from(resource);
}

void resource_forget_past(Resource *resource) {
    if (resource->free_at >= engine_now(resource->engine))
        return;
    resource->free_at = engine_now(resource->engine);
    resource->free_at_ticks = 0;
}

Cycle resource_idle_from(const Resource *resource) {
    return resource->free_at + (resource->free_at_ticks > 0);
}

double resource_busy_cycles(const Resource *resource) {
    return (double)resource->busy_cycles + (double)resource->busy_ticks / TICKS_PER_CYCLE;
}
