#include "study/partition/refine.h"

#include <math.h>
#include <string.h>

// A pass goes on through this many moves that gain nothing, in case they lead somewhere.
enum { PATIENCE = 3, MOST_PASSES = 4 };

// An edge whose move would fall in another region.
typedef struct {
    int inside, outside, region;
} Border;

typedef struct {
    double change; // in the cost; infinite if the bundle cannot move
    int to;
    bool is_done, is_stale;
} Offer;

typedef struct {
    const Refinement *job;
    const CodeRegion *region;
    ClusterId *clusters, *own; // of the program, and the region's part of that
    GArray *borders;           // by region
    const Level *level;
    int64_t work_limit;
    double cost;
    Offer offers[MOST_REGION_OPERATIONS];
} Search;

static int compare_borders(const void *a, const void *b) {
    return ((const Border *)a)->region - ((const Border *)b)->region;
}

static void add_borders(Search *search, int inside, const Indices *neighbours) {
    for (int i = 0; i < neighbours->count; i++) {
        int outside = neighbours->items[i];
        Border border = {inside, outside, search->job->program->operations[outside].region};
        if (border.region > search->job->region)
            g_array_append_val(search->borders, border);
    }
}

// In cycles for each run of the region. Of schedules that are as long, the one with fewer moves and
// more room is better, which leads the search over plateaus.
static double estimate(const Search *search) {
    const Refinement *job = search->job;
    const RegionSchedule *schedule =
        schedule_estimate(job->scheduler, job->region, search->clusters);
    double elsewhere = 0;
    for (int i = 0, delayed = -1; i < (int)search->borders->len; i++) {
        Border border = g_array_index(search->borders, Border, i);
        if (search->clusters[border.inside] == search->clusters[border.outside])
            continue;
        // The moves of one region overlap.
        elsewhere += (double)job->program->regions[border.region].count *
                     (border.region == delayed ? 0.5 : job->target->move_cycles);
        delayed = border.region;
    }
    return schedule->cycles + elsewhere / (double)search->region->count +
           0.002 * schedule->move_count + 0.1 * (double)schedule->finish_sum / search->region->size;
}

// Returns whether anything moved.
static bool move_bundle(Search *search, int bundle, int to) {
    const Operation *operations = search->job->program->operations + search->region->first;
    bool has_moved = false;
    for (int i = 0; i < search->region->size; i++) {
        if (search->level->bundles[i] != bundle ||
            (search->job->is_memory_locked && operations[i].group >= 0))
            continue;
        has_moved |= search->own[i] != to;
        search->own[i] = (ClusterId)to;
    }
    return has_moved;
}

static void make_offer(Search *search, int bundle) {
    ClusterId before[MOST_REGION_OPERATIONS];
    size_t size = (size_t)search->region->size;
    memcpy(before, search->own, size);
    Offer *offer = &search->offers[bundle];
    *offer = (Offer){.change = INFINITY};
    for (int to = 0; to < search->job->target->clusters; to++) {
        double change =
            move_bundle(search, bundle, to) ? estimate(search) - search->cost : INFINITY;
        if (change < offer->change)
            *offer = (Offer){.change = change, .to = to};
        memcpy(search->own, before, size);
    }
}

static bool has_time(const Search *search) {
    return search->level->count == 1 || scheduler_work(search->job->scheduler) < search->work_limit;
}

static void renew_offers(Search *search, const Indices *neighbours) {
    for (int i = 0; i < neighbours->count; i++) {
        int local = neighbours->items[i] - search->region->first;
        if (local < 0 || local >= search->region->size)
            continue;
        const Offer *offer = &search->offers[search->level->bundles[local]];
        if (offer->is_stale && !offer->is_done && has_time(search))
            make_offer(search, search->level->bundles[local]);
    }
}

// The bundle with the best offer, or -1. Only offers that look best are brought up to date.
static int choose_bundle(Search *search) {
    for (;;) {
        int best = -1;
        for (int i = 0; i < search->level->count; i++)
            if (!search->offers[i].is_done && isfinite(search->offers[i].change) &&
                (best < 0 || search->offers[i].change < search->offers[best].change))
                best = i;
        if (best < 0 || !search->offers[best].is_stale)
            return best;
        make_offer(search, best);
    }
}

static void take_offer(Search *search, int bundle) {
    move_bundle(search, bundle, search->offers[bundle].to);
    search->cost += search->offers[bundle].change;
    search->offers[bundle].is_done = true;
    for (int i = 0; i < search->level->count; i++)
        search->offers[i].is_stale = true;
    const Operation *operations = search->job->program->operations + search->region->first;
    for (int i = 0; i < search->region->size; i++) {
        if (search->level->bundles[i] == bundle) {
            renew_offers(search, &operations[i].inputs);
            renew_offers(search, &operations[i].users);
        }
    }
}

// Moves each bundle at most once, the best first, and keeps the best state that it passed through.
static bool improve(Search *search) {
    ClusterId best[MOST_REGION_OPERATIONS];
    size_t size = (size_t)search->region->size;
    memcpy(best, search->own, size);
    double first_cost = search->cost, best_cost = search->cost;
    for (int i = 0; i < search->level->count; i++) {
        search->offers[i] = (Offer){.is_done = true};
        if (has_time(search))
            make_offer(search, i);
    }
    for (int misses = 0, bundle; misses < PATIENCE && (bundle = choose_bundle(search)) >= 0;) {
        take_offer(search, bundle);
        misses++;
        if (search->cost < best_cost - 1e-9) {
            best_cost = search->cost;
            memcpy(best, search->own, size);
            misses = 0;
        }
        if (!has_time(search))
            break;
    }
    memcpy(search->own, best, size);
    search->cost = best_cost;
    return best_cost < first_cost;
}

void refine_region(const Refinement *refinement, ClusterId *clusters) {
    const CodeRegion *region = &refinement->program->regions[refinement->region];
    g_autoptr(GArray) borders = g_array_new(false, false, sizeof(Border));
    Search search = {.job = refinement,
                     .region = region,
                     .clusters = clusters,
                     .own = clusters + region->first,
                     .borders = borders,
                     .work_limit = scheduler_work(refinement->scheduler) + refinement->effort};
    for (int i = region->first; i < region->first + region->size; i++) {
        add_borders(&search, i, &refinement->program->operations[i].inputs);
        add_borders(&search, i, &refinement->program->operations[i].users);
    }
    g_array_sort(borders, compare_borders);
    search.cost = estimate(&search);
    for (guint i = refinement->levels->len; i-- > 0;) {
        search.level = &g_array_index(refinement->levels, Level, i);
        for (int pass = 0; pass < MOST_PASSES && has_time(&search) && improve(&search); pass++)
            continue;
    }
}
