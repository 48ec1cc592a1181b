#include "study/partition/strategies.h"

#include "study/partition/cut.h"

#include <inttypes.h>
#include <string.h>

// In the units of scheduler_work.
enum { GLOBAL_EFFORT = 50000000, PLACEMENTS_EFFORT = 80000000 };
// Each 1% of the data by which a memory passes the soft limit counts as this many % more cycles.
#define IMBALANCE_PRICE 0.07

typedef struct {
    const Program *program;
    const Target *target;
    const Storage *storage;
    Assigner *assigner;
} Study;

const char *strategy_name(Strategy strategy) {
    return (const char *[]){"unified", "unaware", "greedy", "global"}[strategy];
}

static void partition_clear(void *pointer) {
    Partition *partition = pointer;
    g_clear_pointer(&partition->homes, g_free);
    g_clear_pointer(&partition->assignment, assignment_free);
}

// Homes of -1, which ask for no cluster.
static int *homes_new(const Study *study) {
    size_t count = (size_t)study->program->group_count + 1;
    return memset(g_new(int, count), -1, count * sizeof(int));
}

static Partition partition_around(const Study *study, const int *homes, const Assignment *start) {
    return (Partition){g_memdup2(homes, ((size_t)study->program->group_count + 1) * sizeof *homes),
                       assign_around(study->assigner, homes, start)};
}

static bool refuse_data(const Study *study, GError **error) {
    const Program *program = study->program;
    int64_t total = 0, capacity = study->target->memory_bytes;
    for (int group = 0; group < program->group_count; group++) {
        total += program->group_bytes[group];
        if (program->group_bytes[group] <= capacity)
            continue;
        g_autoptr(GString) names = g_string_new(NULL);
        for (int i = 0; i < program->object_count; i++)
            if (program->objects[i].group == group)
                g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                       program->objects[i].name);
        return error_set(
            error, STATUS_BAD_INPUT,
            "the objects %.500s must share a memory, since one load or store may touch "
            "them all: they have %" PRId64 " bytes, and it holds %" PRId64
            " (--memory-bytes sets that)",
            names->str, program->group_bytes[group], capacity);
    }
    return error_set(error, STATUS_BAD_INPUT,
                     "the objects, of %" PRId64 " bytes in all, do not fit in %d x %" PRId64
                     " bytes of memory (--clusters and --memory-bytes set those)",
                     total, study->target->clusters, capacity);
}

static bool place_where_used(const Study *study, const Assignment *assignment, int *homes) {
    const Program *program = study->program;
    int clusters = study->target->clusters;
    g_autofree double *uses = g_new0(double, (size_t)(program->group_count * clusters) + 1);
    for (int i = 0; i < program->operation_count; i++)
        if (program->operations[i].group >= 0)
            uses[program->operations[i].group * clusters + assignment->clusters[i]] +=
                (double)program_count_of(program, i);
    return homes_where_used(study->storage, uses, homes);
}

static double priced_cycles(const Study *study, const Partition *partition) {
    double total = 0, largest = 0;
    for (int i = 0; i < study->storage->items; i++) {
        total += (double)study->storage->bytes[i];
        largest = MAX(largest, (double)study->storage->bytes[i]);
    }
    double limit = MAX(largest, study->target->balance * total / study->target->clusters);
    double excess = MAX((double)homes_fullest(study->storage, partition->homes) - limit, 0);
    return (double)partition->assignment->cycles * (1 + IMBALANCE_PRICE * excess / MAX(total, 1));
}

// The graph's first nodes are the used groups, each with its loads and stores merged into it.
static int merge_graph(const Study *study, GArray *ties) {
    const Program *program = study->program;
    const GArray *flow = assigner_flow(study->assigner);
    g_autofree int *node_of = g_new(int, (size_t)program->operation_count);
    int nodes = program->used_group_count;
    for (int i = 0; i < program->operation_count; i++)
        node_of[i] = program->operations[i].group >= 0 ? program->operations[i].group : nodes++;
    for (guint i = 0; i < flow->len; i++) {
        Tie edge = g_array_index(flow, Tie, i);
        g_array_append_val(ties, ((Tie){node_of[edge.a], node_of[edge.b], edge.weight}));
    }
    ties_combine(ties);
    return nodes;
}

// Takes the homes, made to fit, if their schedules are better than those of `best`.
static bool consider(const Study *study, const int *wishes, Partition *best) {
    g_autofree int *homes = homes_new(study);
    memcpy(homes, wishes, (size_t)study->program->used_group_count * sizeof *homes);
    if (!homes_as_wished(study->storage, homes))
        return false;
    Partition next = partition_around(study, homes, NULL);
    bool is_better = !best->homes || priced_cycles(study, &next) < priced_cycles(study, best);
    partition_clear(is_better ? best : &next);
    *best = is_better ? next : *best;
    return is_better;
}

// Moves one group at a time, until no move helps.
static void polish(const Study *study, int64_t work_limit, Partition *best) {
    int groups = study->program->used_group_count, clusters = study->target->clusters;
    g_autofree int *wishes = homes_new(study);
    for (int move = 0, untried = groups * clusters;
         untried-- > 0 && assigner_work(study->assigner) < work_limit; move++) {
        int group = move / clusters % groups, to = move % clusters;
        memcpy(wishes, best->homes, (size_t)groups * sizeof *wishes);
        wishes[group] = to;
        if (to != best->homes[group] && consider(study, wishes, best))
            untried = groups * clusters;
    }
}

// METIS knows the traffic but not the schedules, so it cuts at several tolerances, and the
// schedules judge the cuts.
static Partition partition_globally(const Study *study) {
    g_autoptr(GArray) ties = g_array_new(false, false, sizeof(Tie));
    int nodes = merge_graph(study, ties), clusters = study->target->clusters;
    g_autofree int64_t *bytes = g_new0(int64_t, (size_t)nodes + 1);
    g_autofree int *parts = g_new(int, (size_t)nodes + 1);
    for (int i = 0; i < study->program->used_group_count; i++)
        bytes[i] = study->program->group_bytes[i];
    int64_t work_limit = assigner_work(study->assigner) + GLOBAL_EFFORT;
    Partition best = {0};
    for (int i = 0; i < CUT_TRIES && assigner_work(study->assigner) < work_limit; i++) {
        cut_graph(&(DataGraph){nodes, bytes, ties}, clusters, cut_balance(clusters, i), i + 1,
                  parts);
        consider(study, parts, &best);
    }
    if (best.homes)
        polish(study, work_limit, &best);
    return best;
}

// Steps to the next placement in which each cluster first appears after those numbered below it.
static bool next_placement(int *homes, int groups, int clusters) {
    for (int i = groups - 1; i > 0; i--) {
        int highest = 0;
        for (int k = 0; k < i; k++)
            highest = MAX(highest, homes[k]);
        if (homes[i] <= highest && ++homes[i] < clusters)
            return true;
        homes[i] = 0;
    }
    return false;
}

static void try_every_placement(const Study *study, GArray *placements) {
    int groups = study->program->used_group_count, clusters = study->target->clusters, count = 1;
    size_t size = (size_t)groups * sizeof(int);
    g_autofree int *wishes = g_new0(int, (size_t)groups + 1);
    while (next_placement(wishes, groups, clusters))
        if (++count > MOST_PLACEMENTS)
            return;
    int64_t first_work = assigner_work(study->assigner);
    for (int i = 0; i < count; i++, next_placement(wishes, groups, clusters)) {
        // Gives up as soon as the pace shows that the effort will not be enough.
        if ((double)(assigner_work(study->assigner) - first_work) >
            PLACEMENTS_EFFORT * MIN(0.2 + (double)i / count, 1)) {
            g_array_set_size(placements, 0);
            return;
        }
        g_autofree int *homes = memcpy(homes_new(study), wishes, size);
        if (homes_as_wished(study->storage, homes) && memcmp(homes, wishes, size) == 0) {
            Partition partition = partition_around(study, homes, NULL);
            g_array_append_val(placements, partition);
        }
    }
}

// Any schedule also runs on the unified memory, so the baseline goes on from the best one found.
static void strengthen_baseline(const Study *study, Comparison *comparison) {
    Partition *unified = &comparison->strategies[STRATEGY_UNIFIED];
    const Assignment *best = unified->assignment;
    for (guint i = 0; i < STRATEGY_COUNT + comparison->placements->len; i++) {
        const Partition *other = i < STRATEGY_COUNT ? &comparison->strategies[i]
                                                    : &g_array_index(comparison->placements,
                                                                     Partition, i - STRATEGY_COUNT);
        best = other->assignment->cycles < best->cycles ? other->assignment : best;
    }
    Assignment *stronger = assign_unified(study->assigner, best);
    partition_clear(unified);
    unified->assignment = stronger;
}

Comparison *strategies_compare(const Program *program, const Target *target, GError **error) {
    g_autoptr(Comparison) comparison = g_new0(Comparison, 1);
    comparison->storage = (Storage){program->group_count, target->clusters, program->group_bytes,
                                    .capacity = target->memory_bytes};
    comparison->placements = g_array_new(false, false, sizeof(Partition));
    g_array_set_clear_func(comparison->placements, partition_clear);
    g_autoptr(Assigner) assigner = assigner_new(program, target);
    Study study = {program, target, &comparison->storage, assigner};
    Partition *results = comparison->strategies;
    const Assignment *blind = results[STRATEGY_UNIFIED].assignment = assign_unified(assigner, NULL);
    int *homes = results[STRATEGY_UNAWARE].homes = homes_new(&study);
    if (!place_where_used(&study, blind, homes)) {
        refuse_data(&study, error);
        return NULL;
    }
    results[STRATEGY_UNAWARE].assignment = assign_remote(assigner, blind, homes);
    results[STRATEGY_GREEDY] =
        partition_around(&study, homes, results[STRATEGY_UNAWARE].assignment);
    results[STRATEGY_GLOBAL] = partition_globally(&study);
    // The memories may be so full that no cut can be made to fit.
    if (!results[STRATEGY_GLOBAL].homes)
        results[STRATEGY_GLOBAL] = partition_around(&study, homes, NULL);
    try_every_placement(&study, comparison->placements);
    strengthen_baseline(&study, comparison);
    return g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison) {
    for (int i = 0; i < STRATEGY_COUNT; i++)
        partition_clear(&comparison->strategies[i]);
    g_array_unref(comparison->placements);
    g_free(comparison);
}
