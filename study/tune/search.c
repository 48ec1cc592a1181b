#include "study/tune/search.h"

#include "sim/random.h"

#include <glib.h>

enum { MOST_DRAWS = 2048 };

typedef struct {
    int64_t point;
    double cost;
} Sample;

struct Search {
    SearchDef def;
    GArray *samples; // the cheapest first
    GHashTable *offered;
    int64_t accepted;
    uint64_t random;
};

Search *search_new(SearchDef def) {
    Search *search = g_new(Search, 1);
    *search =
        (Search){def, g_array_new(false, false, sizeof(Sample)),
                 g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL), .random = 1};
    return search;
}

void search_free(Search *search) {
    g_array_unref(search->samples);
    g_hash_table_unref(search->offered);
    g_free(search);
}

static Sample sample_at(const GArray *samples, guint index) {
    return g_array_index(samples, Sample, index);
}

static int compare_costs(const void *a, const void *b) {
    const Sample *left = a, *right = b;
    return (left->cost > right->cost) - (left->cost < right->cost);
}

// Returns false if it had been.
static bool mark_offered(Search *search, int64_t point) {
    return g_hash_table_add(search->offered, g_memdup2(&point, sizeof point));
}

void search_observe(Search *search, int64_t point, double cost) {
    mark_offered(search, point);
    g_array_append_val(search->samples, ((Sample){point, cost}));
    g_array_sort(search->samples, compare_costs);
}

int64_t search_best(const Search *search) {
    return sample_at(search->samples, 0).point;
}

double search_least_cost(const Search *search) {
    return sample_at(search->samples, 0).cost;
}

// The least that a point with this digit has cost. One that has never been tried may be the best.
static double promise_of(const Search *search, int axis, int64_t digit) {
    for (guint i = 0; i < search->samples->len; i++)
        if (grid_digit(&search->def.grid, sample_at(search->samples, i).point, axis) == digit)
            return sample_at(search->samples, i).cost;
    return search_least_cost(search);
}

static void add_neighbour(const Search *search, GArray *neighbours, int64_t point, int axis,
                          int64_t digit) {
    const Grid *grid = &search->def.grid;
    if (digit < 0 || digit >= grid->sizes[axis])
        return;
    Sample neighbour = {grid_moved(grid, point, axis, digit), 0};
    if (g_hash_table_contains(search->offered, &neighbour.point))
        return;
    neighbour.cost = promise_of(search, axis, digit);
    g_array_append_val(neighbours, neighbour);
}

// Those that have not been offered, each with its promise for a cost. Of equals, the nearest are
// first.
static GArray *neighbours_of(const Search *search, int64_t point) {
    const Grid *grid = &search->def.grid;
    GArray *neighbours = g_array_new(false, false, sizeof(Sample));
    for (int64_t step = 1; step <= search->def.longest_step; step *= 2)
        for (int64_t way = 1; way >= -1; way -= 2)
            for (int axis = 0; axis < grid->rank; axis++)
                add_neighbour(search, neighbours, point, axis,
                              grid_digit(grid, point, axis) + way * step);
    for (int axis = 0; axis < grid->rank; axis++)
        for (int64_t digit = 0; !grid->is_ordered[axis] && digit < grid->sizes[axis]; digit++)
            add_neighbour(search, neighbours, point, axis, digit);
    g_array_sort(neighbours, compare_costs);
    return neighbours;
}

static int64_t next_neighbour(Search *search, SearchAccept accept, void *context) {
    // `accept` may observe a point, and so add a leader.
    for (guint leader = 0; leader < MIN(search->samples->len, search->def.leaders);) {
        g_autoptr(GArray) neighbours =
            neighbours_of(search, sample_at(search->samples, leader).point);
        if (!neighbours->len) {
            leader++;
            continue;
        }
        int64_t point = sample_at(neighbours, 0).point;
        if (mark_offered(search, point) && accept(context, point))
            return point;
    }
    return -1;
}

static int64_t next_scattered(Search *search, SearchAccept accept, void *context) {
    uint64_t count = (uint64_t)grid_points(&search->def.grid);
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
        int64_t point = (int64_t)(random_next(&search->random) % count);
        if (mark_offered(search, point) && accept(context, point))
            return point;
    }
    return -1;
}

int64_t search_next(Search *search, SearchAccept accept, void *context) {
    bool scatters = search->accepted++ < search->def.scattered;
    int64_t point = scatters ? -1 : next_neighbour(search, accept, context);
    return point < 0 && search->def.scattered ? next_scattered(search, accept, context) : point;
}
