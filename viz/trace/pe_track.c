#include "viz/trace/pe_track.h"

#include <inttypes.h>
#include <jansson.h>

static void write_stretch(PeTrack *pe, const Scope *scope) {
    char values[48];
    snprintf(values, sizeof values, "{\"cycles\":%" PRId64 "}", pe->end - pe->start);
    events_slice(&scope->events, pe->track, "pe", cause_name(pe->cause), (double)pe->start,
                 (double)pe->end, values);
}

static void close_task(PeTrack *pe, const Scope *scope) {
    if (!pe->label)
        return;
    int per_cluster = (int)scope->machine->pes_per_cluster;
    json_t *json =
        json_pack("{ss ss si si}", "stage", pe->label->stage, "role", pe->label->role, "cluster",
                  pe->label->tile / per_cluster, "pe", pe->label->tile % per_cluster);
    g_autofree char *values = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    // First, so that it is the parent even of a stretch that is as long.
    events_slice(&scope->events, pe->track, "task", pe->label->name, (double)pe->actor_start,
                 (double)pe->end, values);
    write_stretch(pe, scope);
    pe->label = NULL;
}

void pe_track_add(PeTrack *pe, Scope *scope, const TaskLabel *label, Cause cause, Cycle start,
                  Cycle end) {
    start = MAX(start, scope->from);
    end = MIN(end, scope->to);
    if (start >= end)
        return;
    if (label == pe->label && cause == pe->cause && start == pe->end) {
        pe->end = end;
        return;
    }
    if (!pe->track.thread)
        pe->track = scope_pe_track(scope, label->tile);
    if (label == pe->label) {
        write_stretch(pe, scope);
    } else {
        close_task(pe, scope);
        pe->label = label;
        pe->actor_start = start;
    }
    pe->cause = cause;
    pe->start = start;
    pe->end = end;
}

static void write_mark(PeTrack *pe, Scope *scope, int tile, const Tracepoint *point, Cycle cycle) {
    static const char phases[] = {
        [TRACEPOINT_INSTANT] = 'i', [TRACEPOINT_ENTER] = 'B', [TRACEPOINT_EXIT] = 'E'};
    if (point->kind == TRACEPOINT_EXIT && !pe->open_tracepoints)
        return;
    if (!pe->tracepoint_track.thread)
        pe->tracepoint_track = scope_tracepoint_track(scope, tile);
    pe->open_tracepoints += (point->kind == TRACEPOINT_ENTER) - (point->kind == TRACEPOINT_EXIT);
    // An end with no name closes whichever slice is open.
    events_point(&scope->events, pe->tracepoint_track, phases[point->kind], "tracepoint",
                 point->kind == TRACEPOINT_EXIT ? "" : point->name, (double)cycle, point->values);
}

static void enter_early_ones(PeTrack *pe, Scope *scope, int tile) {
    for (guint i = 0; pe->early_names && i < pe->early_names->len; i++)
        write_mark(pe, scope, tile,
                   &(Tracepoint){TRACEPOINT_ENTER, pe->early_names->pdata[i], NULL}, scope->from);
    pe_track_clear(pe);
}

void pe_track_mark(PeTrack *pe, Scope *scope, int tile, const Tracepoint *point, Cycle cycle) {
    if (cycle >= scope->from) {
        enter_early_ones(pe, scope, tile);
        if (cycle <= scope->to)
            write_mark(pe, scope, tile, point, cycle);
        return;
    }
    if (!pe->early_names)
        pe->early_names = g_ptr_array_new();
    if (point->kind == TRACEPOINT_ENTER)
        g_ptr_array_add(pe->early_names, (char *)g_intern_string(point->name));
    else if (point->kind == TRACEPOINT_EXIT && pe->early_names->len)
        g_ptr_array_set_size(pe->early_names, (gint)pe->early_names->len - 1);
}

void pe_track_finish(PeTrack *pe, Scope *scope, int tile, Cycle end) {
    close_task(pe, scope);
    if (end > scope->from)
        enter_early_ones(pe, scope, tile);
    while (pe->open_tracepoints)
        write_mark(pe, scope, tile, &(Tracepoint){.kind = TRACEPOINT_EXIT}, MIN(end, scope->to));
}

void pe_track_clear(PeTrack *pe) {
    g_clear_pointer(&pe->early_names, g_ptr_array_unref);
}
