#include "viz/trace/scope.h"

#include "viz/recorder/labels.h"

#include <string.h>

enum { DDR_PROCESS = 1, NETWORK_PROCESS, PORTS_PROCESS, FIRST_CLUSTER_PROCESS };
// Past every thread of the chip.
enum { HOST_PROCESS = 1 << 24 };

static bool read_tile(const char *text, int64_t tiles, guint64 *tile) {
    g_autofree char *copy = g_strdup(text);
    return g_ascii_string_to_unsigned(g_strstrip(copy), 10, 0, (guint64)tiles - 1, tile, NULL);
}

static bool add_range(Scope *scope, const char *range, GError **error) {
    int64_t per_cluster = scope->machine->pes_per_cluster;
    int64_t tiles = labels_tile_count(scope->machine);
    g_auto(GStrv) ends = g_strsplit(range, "-", 2);
    guint64 first = 0, last = 0;
    if (!ends[0] || !read_tile(ends[0], tiles, &first) ||
        !read_tile(ends[1] ? ends[1] : ends[0], tiles, &last) || first > last)
        return error_set(error, STATUS_BAD_INPUT,
                         "--trace-tiles: '%s' is not a tile or a rising range of tiles: this "
                         "machine has 0-%d, %d to a cluster",
                         range, (int)tiles - 1, (int)per_cluster);
    for (guint64 tile = first; tile <= last; tile++)
        scope->has_tile[tile] = scope->has_cluster[tile / (guint64)per_cluster] = true;
    return true;
}

bool scope_init(Scope *scope, const Machine *machine, Cycle from, Cycle to, const char *tiles,
                GError **error) {
    size_t count = (size_t)labels_tile_count(machine),
           clusters = count / (size_t)machine->pes_per_cluster;
    *scope = (Scope){.machine = machine,
                     .from = from,
                     .to = to,
                     .has_tile = g_new0(bool, count),
                     .has_cluster = g_new0(bool, clusters),
                     .host_tracks = g_ptr_array_new_with_free_func(g_free),
                     .is_named = g_new0(bool, FIRST_CLUSTER_PROCESS + clusters)};
    if (from >= to)
        return error_set(error, STATUS_BAD_INPUT, "--trace-to must be later than --trace-from");
    g_autofree char *list =
        tiles ? g_strdup(*tiles ? tiles : " ") : g_strdup_printf("0-%zu", count - 1);
    g_auto(GStrv) ranges = g_strsplit(list, ",", -1);
    for (char **range = ranges; *range; range++)
        if (!add_range(scope, *range, error))
            return false;
    return true;
}

void scope_clear(Scope *scope) {
    g_free(scope->has_tile);
    g_free(scope->has_cluster);
    g_free(scope->is_named);
    g_ptr_array_unref(scope->host_tracks);
}

// A node without a cluster is in the scope if every cluster is.
bool scope_has_node(const Scope *scope, int node) {
    if (node < scope->machine->clusters + edge_port_count(&scope->machine->noc))
        return scope->has_cluster[node];
    return !memchr(scope->has_cluster, false, (size_t)scope->machine->clusters);
}

static int process(Scope *scope, int number, const char *name) {
    if (!scope->is_named[number])
        events_name(&scope->events, (Track){number, 0}, "%s", name);
    scope->is_named[number] = true;
    return number;
}

int scope_cluster_process(Scope *scope, int cluster) {
    if (edge_is_port(&scope->machine->noc, cluster))
        return process(scope, PORTS_PROCESS, "edge ports");
    bool is_flat = scope->machine->pes_per_cluster == 1;
    int group = is_flat ? cluster / (int)scope->machine->noc.columns : cluster;
    g_autofree char *name = g_strdup_printf(is_flat ? "row %d" : "cluster %d", group);
    return process(scope, FIRST_CLUSTER_PROCESS + group, name);
}

int scope_ddr_process(Scope *scope) {
    return process(scope, DDR_PROCESS, "DDR");
}

int scope_network_process(Scope *scope) {
    return process(scope, NETWORK_PROCESS, "network");
}

// Perfetto takes a thread that has a process's number for that process, so threads start past them.
static Track track_of(Scope *scope, int cluster, int64_t index) {
    return (Track){scope_cluster_process(scope, cluster),
                   (int)(FIRST_CLUSTER_PROCESS + scope->machine->clusters + index)};
}

static Track tile_track(Scope *scope, int tile, bool for_tracepoints) {
    int per_cluster = (int)scope->machine->pes_per_cluster;
    Track track = track_of(scope, tile / per_cluster, 2 * tile + for_tracepoints);
    events_name(&scope->events, track, per_cluster == 1 ? "tile %d%s" : "PE %d%s",
                per_cluster == 1 ? tile : tile % per_cluster,
                for_tracepoints ? " tracepoints" : "");
    return track;
}

Track scope_pe_track(Scope *scope, int tile) {
    return tile_track(scope, tile, false);
}

Track scope_tracepoint_track(Scope *scope, int tile) {
    return tile_track(scope, tile, true);
}

Track scope_dma_track(Scope *scope, const Resource *thread) {
    int64_t tiles = labels_tile_count(scope->machine);
    Track track = track_of(scope, thread->from, 2 * tiles + thread->id);
    events_name(&scope->events, track, "%s", thread->name);
    return track;
}

Track scope_host_track(Scope *scope, const char *name) {
    GPtrArray *names = scope->host_tracks;
    guint index = names->len;
    bool is_new = !g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index);
    Track track = {HOST_PROCESS, HOST_PROCESS + 1 + (int)index};
    if (!names->len)
        events_name(&scope->events, (Track){HOST_PROCESS, 0}, "host");
    if (is_new) {
        g_ptr_array_add(names, g_strdup(name));
        events_name(&scope->events, track, "%s", name);
    }
    return track;
}
