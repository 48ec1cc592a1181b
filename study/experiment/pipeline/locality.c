#include "study/experiment/pipeline/locality.h"

#include "study/experiment/pipeline/sites.h"
#include "study/partition/cut.h"

#include <string.h>

static int stages_of(const Sites *sites) {
    return (int)sites->pipeline->stages->len;
}

static void place_where_used(const Sites *sites, Siting *siting) {
    const Storage *storage = &sites->storage;
    g_autofree double *uses = g_new0(double, (size_t)(storage->items * storage->clusters));
    for (int i = 0; i < storage->items; i++) {
        for (int stage = 0; stage < stages_of(sites); stage++) {
            // A reader wins a tie, since it must wait for what is far away and a writer need not.
            bool is_writer = pipeline_handover(sites->pipeline, (guint)i)->producer->index == stage;
            double bytes = sites_traffic(sites, stage, i) * (is_writer ? 0.999 : 1);
            for (int site = 0; bytes > 0 && site < storage->clusters; site++)
                uses[i * storage->clusters + site] +=
                    bytes * sites_locality(sites, siting->of_stages[stage], site);
        }
    }
    homes_where_used(storage, uses, siting->of_handovers);
}

static double local_bytes(const Sites *sites, const Siting *siting, int stage, int site) {
    double bytes = 0;
    for (int i = 0; i < sites->storage.items; i++)
        bytes +=
            sites_traffic(sites, stage, i) * sites_locality(sites, site, siting->of_handovers[i]);
    return bytes;
}

static void follow_data(const Sites *sites, Siting *siting) {
    for (int stage = 0; stage < stages_of(sites); stage++)
        for (int site = 0; site < sites->storage.clusters; site++)
            if (local_bytes(sites, siting, stage, site) >
                    local_bytes(sites, siting, stage, siting->of_stages[stage]) &&
                sites_may_move(sites, siting, stage, site))
                siting->of_stages[stage] = site;
}

// A part of the cut settles with its busiest stage, or better, with one that cannot move.
static int site_of_part(const Sites *sites, const int *parts, int part) {
    int site = -1;
    double heaviest = 0;
    for (int stage = 0; stage < stages_of(sites); stage++) {
        double weight = 0;
        for (int i = 0; i < sites->storage.items; i++)
            weight += sites_traffic(sites, stage, i) * (sites_is_movable(sites, stage) ? 1 : 1e6);
        if (parts[sites->storage.items + stage] == part && weight > heaviest) {
            heaviest = weight;
            site = sites->given[stage];
        }
    }
    return site;
}

// Places the data around the stages of `next`, and takes that if fewer bytes cross the network.
static void consider(const Sites *sites, Siting *next, Siting *best) {
    place_where_used(sites, next);
    if (sites_remote_bytes(sites, next) < sites_remote_bytes(sites, best)) {
        memcpy(best->of_stages, next->of_stages, sizeof next->of_stages);
        memcpy(best->of_handovers, next->of_handovers, (size_t)sites->storage.items * sizeof(int));
    }
}

// METIS fills all of its parts, though the data may fit in fewer. This sends the stages that are
// with `mover` to those that are with `host`.
static void consider_joining(const Sites *sites, int mover, int host, Siting *best) {
    int from = best->of_stages[mover], to = best->of_stages[host];
    g_autofree int *homes = g_new(int, (size_t)sites->storage.items);
    Siting next = *best;
    next.of_handovers = homes;
    for (int stage = 0; stage < stages_of(sites); stage++)
        if (next.of_stages[stage] == from && sites_may_move(sites, &next, stage, to))
            next.of_stages[stage] = to;
    consider(sites, &next, best);
}

// The graph's nodes are the hand-overs and then the stages.
static void place_globally(const Sites *sites, Siting *best) {
    int items = sites->storage.items, nodes = items + stages_of(sites);
    int count = sites->storage.clusters;
    g_autoptr(GArray) ties = g_array_new(false, false, sizeof(Tie));
    g_autofree int64_t *bytes = g_new0(int64_t, (size_t)nodes);
    g_autofree int *parts = g_new(int, (size_t)nodes), *homes = g_new(int, (size_t)items);
    for (int i = 0; i < items; i++) {
        bytes[i] = sites->bytes[i];
        for (int stage = 0; stage < stages_of(sites); stage++)
            if (sites_traffic(sites, stage, i) > 0)
                g_array_append_val(ties, ((Tie){i, items + stage, sites_traffic(sites, stage, i)}));
    }
    for (int try = 0; try < CUT_TRIES; try++) {
        Siting next = {.of_handovers = homes};
        memcpy(next.of_stages, sites->given, sizeof sites->given);
        cut_graph(&(DataGraph){nodes, bytes, ties}, count, cut_balance(count, try), try + 1, parts);
        for (int i = 0; i < items; i++)
            homes[i] = site_of_part(sites, parts, parts[i]);
        homes_as_wished(&sites->storage, homes);
        follow_data(sites, &next);
        consider(sites, &next, best);
    }
    for (guint i = 0; i < ties->len; i++) {
        Tie tie = g_array_index(ties, Tie, i);
        int writer = pipeline_handover(sites->pipeline, (guint)tie.a)->producer->index;
        consider_joining(sites, tie.b - items, writer, best);
        consider_joining(sites, writer, tie.b - items, best);
    }
}

static bool move_stage(const Pipeline *pipeline, Stage *stage, Clusters to, GError **error) {
    if (stage->first_cluster == to.first)
        return true;
    stage->first_cluster = to.first;
    return stage_replan(stage, error) || pipeline_blame(pipeline, stage, error);
}

bool locality_place(Pipeline *pipeline, Strategy strategy, GError **error) {
    if (pipeline->handovers->len == 0 || !pipeline->machine->scratchpad.banks)
        return true;
    g_autoptr(Sites) sites = sites_new(pipeline);
    g_autofree int *homes = g_new0(int, pipeline->handovers->len);
    Siting siting = {.of_handovers = homes};
    memcpy(siting.of_stages, sites->given, sizeof sites->given);
    place_where_used(sites, &siting);
    if (strategy == STRATEGY_GLOBAL)
        place_globally(sites, &siting);
    if (strategy == STRATEGY_GREEDY)
        follow_data(sites, &siting);
    for (guint i = 0; i < pipeline->handovers->len; i++)
        pipeline_handover(pipeline, i)->home = sites->sites[homes[i]];
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (!move_stage(pipeline, pipeline_stage(pipeline, i), sites->sites[siting.of_stages[i]],
                        error))
            return false;
    return true;
}
