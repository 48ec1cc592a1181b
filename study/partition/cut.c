#include "study/partition/cut.h"

#include <math.h>
#include <metis.h>

// METIS adds weights up in 32 bits.
#define WEIGHT_SUM 1e8

static int compare_ends(const void *left, const void *right) {
    const Tie *x = left, *y = right;
    return x->a != y->a ? x->a - y->a : x->b - y->b;
}

int ties_heaviest_first(const void *a, const void *b) {
    double difference = ((const Tie *)b)->weight - ((const Tie *)a)->weight;
    return difference > 0 ? 1 : difference < 0 ? -1 : compare_ends(a, b);
}

void ties_combine(GArray *ties) {
    for (guint i = 0; i < ties->len; i++) {
        Tie *tie = &g_array_index(ties, Tie, i);
        *tie = (Tie){MIN(tie->a, tie->b), MAX(tie->a, tie->b), tie->weight};
    }
    g_array_sort(ties, compare_ends);
    guint kept = 0;
    for (guint i = 0; i < ties->len; i++) {
        Tie tie = g_array_index(ties, Tie, i);
        if (kept && compare_ends(&tie, &g_array_index(ties, Tie, kept - 1)) == 0)
            g_array_index(ties, Tie, kept - 1).weight += tie.weight;
        else if (tie.a != tie.b)
            g_array_index(ties, Tie, kept++) = tie;
    }
    g_array_set_size(ties, kept);
}

// The nodes of one part, and the ties among them, as METIS takes them.
typedef struct {
    idx_t count;
    idx_t *numbers; // of each node of the whole graph, or -1
    idx_t *weights, *starts, *neighbours, *tie_weights;
} Subgraph;

static void add_ties(Subgraph *part, const GArray *ties) {
    double total = 1;
    for (guint i = 0; i < ties->len; i++) {
        Tie tie = g_array_index(ties, Tie, i);
        if (part->numbers[tie.a] >= 0 && part->numbers[tie.b] >= 0) {
            part->starts[part->numbers[tie.a]]++;
            part->starts[part->numbers[tie.b]]++;
            total += tie.weight;
        }
    }
    for (idx_t i = 0; i < part->count; i++)
        part->starts[i + 1] += part->starts[i];
    for (guint i = 0; i < ties->len; i++) {
        Tie tie = g_array_index(ties, Tie, i);
        idx_t ends[] = {part->numbers[tie.a], part->numbers[tie.b]};
        for (int end = 0; end < 2 && ends[0] >= 0 && ends[1] >= 0; end++) {
            idx_t at = --part->starts[ends[end]];
            part->neighbours[at] = ends[!end];
            part->tie_weights[at] = 1 + (idx_t)(tie.weight / total * WEIGHT_SUM);
        }
    }
}

// Spreads the nodes of part `first` over `parts` parts. METIS can do this itself, but it prints a
// complaint on standard output when a side comes out empty.
static void bisect(const DataGraph *graph, int first, int parts, real_t tolerance, int seed,
                   int *part_of) {
    size_t nodes = (size_t)graph->nodes + 1, ends = 2 * graph->ties->len + 1;
    g_autofree idx_t *memory = g_new0(idx_t, 4 * nodes + 2 * ends);
    Subgraph part = {0,
                     memory,
                     memory + nodes,
                     memory + 2 * nodes,
                     memory + 4 * nodes,
                     memory + 4 * nodes + ends};
    idx_t *sides = memory + 3 * nodes;
    double total = 0;
    for (int i = 0; i < graph->nodes; i++) {
        part.numbers[i] = part_of[i] == first ? part.count++ : -1;
        total += part_of[i] == first ? (double)graph->bytes[i] : 0;
    }
    if (parts < 2 || part.count < 2 || total == 0)
        return;
    for (int i = 0; i < graph->nodes; i++)
        if (part.numbers[i] >= 0)
            part.weights[part.numbers[i]] =
                (idx_t)ceil((double)graph->bytes[i] / total * WEIGHT_SUM / 100);
    add_ties(&part, graph->ties);
    int left = parts / 2;
    idx_t options[METIS_NOPTIONS], constraints = 1, two = 2, cut;
    real_t shares[] = {(real_t)left / (real_t)parts, 1 - (real_t)left / (real_t)parts};
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = seed;
    options[METIS_OPTION_NCUTS] = 4;
    METIS_PartGraphRecursive(&part.count, &constraints, part.starts, part.neighbours, part.weights,
                             NULL, part.tie_weights, &two, shares, &tolerance, options, &cut,
                             sides);
    for (int i = 0; i < graph->nodes; i++)
        if (part.numbers[i] >= 0 && sides[part.numbers[i]])
            part_of[i] += left;
    bisect(graph, first, left, tolerance, seed, part_of);
    bisect(graph, first + left, parts - left, tolerance, seed, part_of);
}

void cut_graph(const DataGraph *graph, int parts, double balance, int seed, int *part_of) {
    for (int i = 0; i < graph->nodes; i++)
        part_of[i] = 0;
    double depth = MAX(ceil(log2(parts)), 1);
    bisect(graph, 0, parts, (real_t)MAX(pow(balance, 1 / depth), 1.001), seed, part_of);
}

double cut_balance(int parts, int try) {
    static const double looseness[CUT_TRIES] = {0.2, 1, 0.6, 0, 0.9, 0.4, 0.8, 0.1};
    return pow(parts, looseness[try]);
}
