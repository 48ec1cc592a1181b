#include "study/partition/coarsen.h"

#include "study/partition/cut.h"

static GArray *weigh_edges(const Program *program, const Scheduler *scheduler, int index) {
    const CodeRegion *region = &program->regions[index];
    int finishes[MOST_REGION_OPERATIONS], length = 0;
    for (int i = 0; i < region->size; i++)
        length = MAX(length, scheduler_height(scheduler, region->first + i));
    GArray *edges = g_array_new(false, false, sizeof(Tie));
    for (int i = 0; i < region->size; i++) {
        int at = region->first + i, start = 0;
        const Operation *operation = &program->operations[at];
        for (int k = 0; k < operation->inputs.count; k++) {
            int input = operation->inputs.items[k], local = input - region->first, slack = 0;
            if (program->operations[input].region != index)
                continue;
            if (operation->opcode != OPCODE_JOIN) {
                start = MAX(start, finishes[local]);
                slack = length - scheduler_height(scheduler, at) - finishes[local];
            }
            // One move serves all of a value's users, so each has a share in it.
            double weight =
                (1 + 8.0 / (1 + MAX(slack, 0))) / program->operations[input].users.count;
            g_array_append_val(edges, ((Tie){local, i, weight}));
        }
        finishes[i] = start + opcode_cost(operation->opcode).cycles;
    }
    return edges;
}

// The edges between bundles, the heaviest for its bundles' sizes first.
static GArray *edges_between(const Level *level, int size, const GArray *edges) {
    int sizes[MOST_REGION_OPERATIONS] = {0};
    for (int i = 0; i < size; i++)
        sizes[level->bundles[i]]++;
    GArray *between = g_array_new(false, false, sizeof(Tie));
    for (guint i = 0; i < edges->len; i++) {
        Tie edge = g_array_index(edges, Tie, i);
        int a = level->bundles[edge.a], b = level->bundles[edge.b];
        g_array_append_val(between, ((Tie){a, b, edge.weight / (sizes[a] + sizes[b])}));
    }
    ties_combine(between);
    g_array_sort(between, ties_heaviest_first);
    return between;
}

static Level pair_up(const Level *level, int size, const GArray *edges) {
    g_autoptr(GArray) between = edges_between(level, size, edges);
    int pairs[MOST_REGION_OPERATIONS] = {0}; // plus one
    Level next = {0};
    // Only the better edges are taken at each level, so that a weak one waits its turn.
    for (guint i = 0; i < between->len && next.count <= level->count / 3; i++) {
        Tie edge = g_array_index(between, Tie, i);
        if (!pairs[edge.a] && !pairs[edge.b])
            pairs[edge.a] = pairs[edge.b] = ++next.count;
    }
    // Once edges no longer shrink the graph, neighbours in the code are paired.
    bool is_stuck = next.count <= level->count / 8;
    for (int i = 0, single = -1; i < level->count; i++) {
        if (pairs[i])
            continue;
        pairs[i] = single >= 0 ? pairs[single] : ++next.count;
        single = is_stuck && single < 0 ? i : -1;
    }
    for (int i = 0; i < size; i++)
        next.bundles[i] = (uint16_t)(pairs[level->bundles[i]] - 1);
    return next;
}

GArray *coarsen_region(const Program *program, const Scheduler *scheduler, int region) {
    g_autoptr(GArray) edges = weigh_edges(program, scheduler, region);
    GArray *levels = g_array_new(false, false, sizeof(Level));
    int size = program->regions[region].size;
    Level level = {.count = size};
    for (int i = 0; i < size; i++)
        level.bundles[i] = (uint16_t)i;
    g_array_append_val(levels, level);
    while (level.count > 1) {
        level = pair_up(&level, size, edges);
        g_array_append_val(levels, level);
    }
    return levels;
}
