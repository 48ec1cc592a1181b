#include "study/partition/assign.h"

#include "study/partition/cut.h"
#include "study/partition/refine.h"
#include "study/partition/sets.h"

#include <string.h>

// In the second sweep, a region sees where its colder neighbours went.
enum { SWEEPS = 2 };
// What one sweep may spend, in the units of scheduler_work. Regions get shares by their run time.
#define SWEEP_EFFORT 4e6
enum { REGION_OVERHEAD = 20, OPERATION_OVERHEAD = 4 };

struct Assigner {
    const Program *program;
    const Target *target;
    Scheduler *scheduler;
    int64_t overhead; // the work of sweeps beside their scheduling
    GArray *flow;
    GPtrArray *levels;   // of each region
    GHashTable *refined; // from a region's situation to the clusters that it was given
    GHashTable *placed;  // from homes to their assignment, both in the search's own numbering
};

static void add_clusters(GByteArray *situation, const Indices *operations,
                         const ClusterId *clusters) {
    for (int i = 0; i < operations->count; i++)
        g_byte_array_append(situation, &clusters[operations->items[i]], 1);
}

// All that the region's refinement depends on. Most placements differ in few regions.
static GBytes *situation_of(const Refinement *job, const ClusterId *clusters) {
    const CodeRegion *region = &job->program->regions[job->region];
    GByteArray *situation = g_byte_array_new();
    int head[] = {job->region, job->is_memory_locked};
    g_byte_array_append(situation, (const guint8 *)head, sizeof head);
    g_byte_array_append(situation, clusters + region->first, (guint)region->size);
    for (int i = region->first; i < region->first + region->size; i++) {
        add_clusters(situation, &job->program->operations[i].inputs, clusters);
        add_clusters(situation, &job->program->operations[i].users, clusters);
    }
    return g_byte_array_free_to_bytes(situation);
}

static void sweep_regions(Assigner *assigner, bool is_memory_locked, ClusterId *clusters) {
    const Program *program = assigner->program;
    for (int i = 0; i < program->region_count; i++) {
        const CodeRegion *region = &program->regions[i];
        assigner->overhead += REGION_OVERHEAD + OPERATION_OVERHEAD * region->size;
        double share = (double)region->count * region->size / (double)program->executed;
        Refinement job = {program,
                          assigner->target,
                          assigner->scheduler,
                          i,
                          assigner->levels->pdata[i],
                          is_memory_locked,
                          (int64_t)(share * SWEEP_EFFORT)};
        g_autoptr(GBytes) situation = situation_of(&job, clusters);
        const ClusterId *known = g_hash_table_lookup(assigner->refined, situation);
        if (known) {
            memcpy(clusters + region->first, known, (size_t)region->size);
            continue;
        }
        refine_region(&job, clusters);
        g_hash_table_insert(assigner->refined, g_steal_pointer(&situation),
                            g_memdup2(clusters + region->first, (size_t)region->size));
    }
}

static Assignment *measure(Assigner *assigner, const ClusterId *clusters) {
    const Program *program = assigner->program;
    Assignment *assignment = g_new0(Assignment, 1);
    assignment->clusters = g_memdup2(clusters, (size_t)program->operation_count);
    for (int i = 0; i < program->region_count; i++) {
        const RegionSchedule *schedule = schedule_region(assigner->scheduler, i, clusters);
        assignment->cycles += program->regions[i].count * schedule->cycles;
        assignment->moves += program->regions[i].count * schedule->move_count;
    }
    return assignment;
}

static Assignment *keep_faster(Assignment *first, Assignment *second) {
    bool is_second = second->cycles < first->cycles;
    assignment_free(is_second ? first : second);
    return is_second ? second : first;
}

static Assignment *search_from(Assigner *assigner, bool is_memory_locked, ClusterId *clusters) {
    Assignment *best = measure(assigner, clusters);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        sweep_regions(assigner, is_memory_locked, clusters);
        best = keep_faster(best, measure(assigner, clusters));
    }
    return best;
}

static ClusterId *clusters_from(const Assigner *assigner, const Assignment *start) {
    size_t count = (size_t)assigner->program->operation_count;
    return start ? g_memdup2(start->clusters, count) : g_new0(ClusterId, count);
}

Assignment *assign_unified(Assigner *assigner, const Assignment *start) {
    g_autofree ClusterId *clusters = clusters_from(assigner, start);
    return search_from(assigner, false, clusters);
}

// Each operation starts with the load or store that the busiest edges lead it to.
static void spread_from_homes(const Assigner *assigner, const ClusterId *homes,
                              ClusterId *clusters) {
    const Program *program = assigner->program;
    int anchors = assigner->target->clusters; // the first members of the sets, and so their roots
    g_autofree int *sets = sets_new(anchors + program->operation_count);
    for (int i = 0; i < program->operation_count; i++)
        if (program->operations[i].group >= 0)
            sets_join(sets, homes[program->operations[i].group], anchors + i);
    for (guint i = 0; i < assigner->flow->len; i++) {
        Tie edge = g_array_index(assigner->flow, Tie, i);
        if (MAX(sets_root(sets, anchors + edge.a), sets_root(sets, anchors + edge.b)) >= anchors)
            sets_join(sets, anchors + edge.a, anchors + edge.b);
    }
    for (int i = 0; i < program->operation_count; i++) {
        int root = sets_root(sets, anchors + i);
        clusters[i] = (ClusterId)(root < anchors ? root : 0);
    }
}

// The clusters are alike, so the search numbers them in the order of their first groups. Placements
// that differ only in those numbers then give the same cycles.
typedef struct {
    ClusterId inner[MOST_TARGET_CLUSTERS], outer[MOST_TARGET_CLUSTERS];
} Numbering;

static Numbering numbering_for(const Assigner *assigner, const int *homes) {
    Numbering numbering = {0};
    bool is_named[MOST_TARGET_CLUSTERS] = {0};
    int groups = assigner->program->used_group_count;
    for (int i = 0, named = 0; i < groups + assigner->target->clusters; i++) {
        int cluster = i < groups ? homes[i] : i - groups;
        if (!is_named[cluster]) {
            is_named[cluster] = true;
            numbering.outer[named] = (ClusterId)cluster;
            numbering.inner[cluster] = (ClusterId)named++;
        }
    }
    return numbering;
}

static void renumber(const Assigner *assigner, ClusterId *clusters, const ClusterId *numbers) {
    for (int i = 0; i < assigner->program->operation_count; i++)
        clusters[i] = numbers[clusters[i]];
}

Assignment *assign_around(Assigner *assigner, const int *homes, const Assignment *start) {
    Numbering numbering = numbering_for(assigner, homes);
    int groups = assigner->program->used_group_count;
    ClusterId *inner_homes = g_new0(ClusterId, (size_t)groups + 1);
    for (int i = 0; i < groups; i++)
        inner_homes[i] = numbering.inner[homes[i]];
    g_autoptr(GBytes) key = g_bytes_new_take(inner_homes, (size_t)groups);
    Assignment *best = g_hash_table_lookup(assigner->placed, key);
    if (!best) {
        g_autofree ClusterId *clusters = clusters_from(assigner, NULL);
        spread_from_homes(assigner, inner_homes, clusters);
        best = search_from(assigner, true, clusters);
        if (start) {
            g_autofree ClusterId *others = clusters_from(assigner, start);
            renumber(assigner, others, numbering.inner);
            best = keep_faster(best, search_from(assigner, true, others));
        }
        g_hash_table_insert(assigner->placed, g_bytes_ref(key), best);
    }
    Assignment *copy = g_memdup2(best, sizeof *best);
    copy->clusters = clusters_from(assigner, best);
    renumber(assigner, copy->clusters, numbering.outer);
    return copy;
}

Assignment *assign_remote(Assigner *assigner, const Assignment *start, const int *homes) {
    g_autofree ClusterId *clusters = clusters_from(assigner, start);
    for (int i = 0; i < assigner->program->operation_count; i++)
        if (assigner->program->operations[i].group >= 0)
            clusters[i] = (ClusterId)homes[assigner->program->operations[i].group];
    return measure(assigner, clusters);
}

Assigner *assigner_new(const Program *program, const Target *target) {
    Assigner *assigner = g_new(Assigner, 1);
    *assigner = (Assigner){
        program,
        target,
        scheduler_new(program, target),
        0,
        g_array_new(false, false, sizeof(Tie)),
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                              (GDestroyNotify)assignment_free)};
    for (int i = 0; i < program->region_count; i++)
        g_ptr_array_add(assigner->levels, coarsen_region(program, assigner->scheduler, i));
    for (int user = 0; user < program->operation_count; user++) {
        for (int i = 0; i < program->operations[user].inputs.count; i++) {
            int value = program->operations[user].inputs.items[i];
            int64_t count = MIN(program_count_of(program, value), program_count_of(program, user));
            // One move serves all of a value's users, so each has a share in it.
            double weight = (double)count / program->operations[value].users.count;
            g_array_append_val(assigner->flow, ((Tie){value, user, weight}));
        }
    }
    g_array_sort(assigner->flow, ties_heaviest_first);
    return assigner;
}

void assigner_free(Assigner *assigner) {
    scheduler_free(assigner->scheduler);
    g_array_unref(assigner->flow);
    g_ptr_array_unref(assigner->levels);
    g_hash_table_unref(assigner->refined);
    g_hash_table_unref(assigner->placed);
    g_free(assigner);
}

void assignment_free(Assignment *assignment) {
    g_free(assignment->clusters);
    g_free(assignment);
}

const GArray *assigner_flow(const Assigner *assigner) {
    return assigner->flow;
}

int64_t assigner_work(const Assigner *assigner) {
    return scheduler_work(assigner->scheduler) + assigner->overhead;
}
