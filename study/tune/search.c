#include "study/tune/search.h"

#include "sim/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_CANDIDATES = 2048,
    MOST_FITTED = 128, // the fit takes the cube of this
    LEADERS = 3,       // the best points, from which steps are taken
    LOCAL_REACH = 2,
    WIDE_REACH = 64,
};

typedef struct {
    int64_t point;
    double cost; // NaN while it is being tried; in a ranking, its score
} Sample;

struct Search {
    Grid grid;
    bool is_local;
    int64_t longest_reach;
    GArray *samples;
    GHashTable *offered;
    uint64_t random;
};

// Of the samples that are fitted: the Cholesky factor of their likeness, and their values through
// its inverse.
typedef struct {
    const Grid *grid;
    int count;
    int32_t digits[MOST_FITTED][GRID_MAX_AXES];
    double factor[MOST_FITTED][MOST_FITTED], whitened[MOST_FITTED];
    double *likeness[GRID_MAX_AXES]; // along each axis, by distance
} Model;

int64_t grid_points(const Grid *grid) {
    int64_t count = 1;
    for (int axis = 0; axis < grid->rank; axis++)
        count *= grid->sizes[axis];
    return count;
}

static int64_t stride_of(const Grid *grid, int axis) {
    int64_t stride = 1;
    while (axis-- > 0)
        stride *= grid->sizes[axis];
    return stride;
}

int64_t grid_digit(const Grid *grid, int64_t point, int axis) {
    return point / stride_of(grid, axis) % grid->sizes[axis];
}

int64_t grid_moved(const Grid *grid, int64_t point, int axis, int64_t digit) {
    return point + (digit - grid_digit(grid, point, axis)) * stride_of(grid, axis);
}

Search *search_new(Grid grid, SearchRange range) {
    Search *search = g_new(Search, 1);
    *search = (Search){grid,
                       range != SEARCH_ANYWHERE,
                       range == SEARCH_NEARBY ? LOCAL_REACH : WIDE_REACH,
                       g_array_new(false, false, sizeof(Sample)),
                       g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                       1};
    return search;
}

void search_free(Search *search) {
    g_array_unref(search->samples);
    g_hash_table_unref(search->offered);
    g_free(search);
}

static Sample *sample_at(const GArray *samples, guint index) {
    return &g_array_index(samples, Sample, index);
}

// Cheapest first, and those under way last.
static int compare_samples(const void *a, const void *b) {
    const Sample *left = a, *right = b;
    if (isnan(left->cost) || isnan(right->cost))
        return !!isnan(left->cost) - !!isnan(right->cost);
    return (left->cost > right->cost) - (left->cost < right->cost);
}

// Returns false if it had been.
static bool mark_offered(Search *search, int64_t point) {
    return g_hash_table_add(search->offered, g_memdup2(&point, sizeof point));
}

void search_observe(Search *search, int64_t point, double cost) {
    guint at = 0;
    while (at < search->samples->len && sample_at(search->samples, at)->point != point)
        at++;
    g_array_set_size(search->samples, MAX(search->samples->len, at + 1));
    *sample_at(search->samples, at) = (Sample){point, cost};
    mark_offered(search, point);
    g_array_sort(search->samples, compare_samples);
}

int64_t search_best(const Search *search) {
    return sample_at(search->samples, 0)->point;
}

double search_least_cost(const Search *search) {
    return sample_at(search->samples, 0)->cost;
}

// Part of the cost is a sum over the axes, and part depends on them all together.
static double likeness(const Model *model, const int32_t *a, const int32_t *b) {
    double sum = 0, product = 1;
    for (int axis = 0; axis < model->grid->rank; axis++) {
        double along = model->likeness[axis][abs(a[axis] - b[axis])];
        sum += along;
        product *= along;
    }
    return 0.2 * sum / model->grid->rank + 0.8 * product;
}

// Gives the mean and the variance at a point. `digits` and `row` are what would add it to the fit.
static double predict(const Model *model, int64_t point, int32_t *digits, double *row,
                      double *variance) {
    for (int axis = 0; axis < model->grid->rank; axis++)
        digits[axis] = (int32_t)grid_digit(model->grid, point, axis);
    double mean = 0;
    *variance = 1;
    for (int i = 0; i < model->count; i++) {
        row[i] = likeness(model, digits, model->digits[i]);
        for (int j = 0; j < i; j++)
            row[i] -= model->factor[i][j] * row[j];
        row[i] /= model->factor[i][i];
        mean += row[i] * model->whitened[i];
        *variance -= row[i] * row[i];
    }
    *variance = fmax(*variance, 0);
    return mean;
}

// Small differences near the best count for as much as large ones far from it.
static double warp(double cost, double best) {
    return log(fmin(cost / best, 4) - 1 + 0.05);
}

static Model *fit(const Search *search) {
    static const double roughness = 0.02; // as a share of the variance
    Model *model = g_new0(Model, 1);
    const Grid *grid = model->grid = &search->grid;
    for (int axis = 0; axis < grid->rank; axis++) {
        model->likeness[axis] = g_new(double, (size_t)grid->sizes[axis]);
        for (int64_t steps = 0; steps < grid->sizes[axis]; steps++) {
            double distance = 6 * (double)steps / (double)grid->sizes[axis];
            model->likeness[axis][steps] = grid->is_ordered[axis] ? (1 + distance) * exp(-distance)
                                           : steps                ? 0.4
                                                                  : 1;
        }
    }
    int count = (int)MIN(search->samples->len, MOST_FITTED), known = 0;
    double values[MOST_FITTED], sum = 0, squares = 0;
    for (; known < count && !isnan(sample_at(search->samples, (guint)known)->cost); known++) {
        values[known] = warp(sample_at(search->samples, (guint)known)->cost,
                             sample_at(search->samples, 0)->cost);
        sum += values[known];
        squares += values[known] * values[known];
    }
    double centre = sum / MAX(known, 1);
    double spread = sqrt(fmax(squares / MAX(known, 1) - centre * centre, 1e-4));
    for (int i = 0; i < count; i++, model->count++) {
        double variance, mean = predict(model, sample_at(search->samples, (guint)i)->point,
                                        model->digits[i], model->factor[i], &variance);
        model->factor[i][i] = sqrt(variance + roughness);
        // One that is under way is taken to give what is expected of it.
        model->whitened[i] =
            i < known ? ((values[i] - centre) / spread - mean) / model->factor[i][i] : 0;
    }
    return model;
}

static void model_free(Model *model) {
    for (int axis = 0; axis < model->grid->rank; axis++)
        g_free(model->likeness[axis]);
    g_free(model);
}

static void consider(const Search *search, GArray *candidates, int64_t point) {
    Sample candidate = {point, 0};
    if (!g_hash_table_contains(search->offered, &point))
        g_array_append_val(candidates, candidate);
}

static void consider_steps(const Search *search, GArray *candidates, int64_t from, int64_t reach) {
    const Grid *grid = &search->grid;
    for (int axis = 0; axis < grid->rank; axis++) {
        int64_t here = grid_digit(grid, from, axis);
        int64_t steps = grid->is_ordered[axis] ? reach : WIDE_REACH;
        for (int64_t to = MAX(here - steps, 0); to < MIN(here + steps + 1, grid->sizes[axis]); to++)
            consider(search, candidates, grid_moved(grid, from, axis, to));
    }
}

static GArray *candidates_of(Search *search, int64_t reach) {
    GArray *candidates = g_array_new(false, false, sizeof(Sample));
    int64_t count = grid_points(&search->grid);
    bool takes_all = count <= MOST_CANDIDATES;
    for (int64_t i = 0; !search->is_local && i < MIN(count, MOST_CANDIDATES); i++)
        consider(search, candidates,
                 takes_all ? i : (int64_t)(random_next(&search->random) % (uint64_t)count));
    guint leaders = search->is_local && reach == LOCAL_REACH ? 1 : LEADERS;
    for (guint i = 0; (search->is_local || !takes_all) && i < MIN(search->samples->len, leaders);
         i++)
        consider_steps(search, candidates, sample_at(search->samples, i)->point, reach);
    return candidates;
}

// A step along each of two ordered axes. The model is slow to see a valley that runs that way, as
// one does where the product of two keys matters.
static GArray *diagonals_of_best(const Search *search) {
    const Grid *grid = &search->grid;
    GArray *candidates = g_array_new(false, false, sizeof(Sample));
    for (int pair = 0; search->samples->len && pair < grid->rank * grid->rank; pair++) {
        int a = pair / grid->rank, b = pair % grid->rank;
        if (a >= b || !grid->is_ordered[a] || !grid->is_ordered[b] ||
            MIN(grid->sizes[a], grid->sizes[b]) < 3)
            continue;
        int64_t best = search_best(search);
        for (int corner = 0; corner < 4; corner++) {
            int64_t x = grid_digit(grid, best, a) + (corner & 1 ? 1 : -1);
            int64_t y = grid_digit(grid, best, b) + (corner & 2 ? 1 : -1);
            if (x >= 0 && x < grid->sizes[a] && y >= 0 && y < grid->sizes[b])
                consider(search, candidates, grid_moved(grid, grid_moved(grid, best, a, x), b, y));
        }
    }
    return candidates;
}

// Takes the candidates, and sorts them with the most promising first.
static GArray *ranked(GArray *candidates, const Model *model, double daring) {
    for (guint i = 0; i < candidates->len; i++) {
        int32_t digits[GRID_MAX_AXES];
        double row[MOST_FITTED], variance;
        double mean = predict(model, sample_at(candidates, i)->point, digits, row, &variance);
        sample_at(candidates, i)->cost = mean - (0.5 + 1.5 * daring) * sqrt(variance);
    }
    g_array_sort(candidates, compare_samples);
    return candidates;
}

// Takes the candidates. Returns the first that is accepted, or -1.
static int64_t offer(Search *search, GArray *owned, SearchAccept accept, void *context) {
    g_autoptr(GArray) candidates = owned;
    for (guint i = 0; i < candidates->len; i++) {
        int64_t point = sample_at(candidates, i)->point;
        if (mark_offered(search, point) && accept(context, point))
            return point;
    }
    return -1;
}

int64_t search_next(Search *search, double daring, SearchAccept accept, void *context) {
    static const double late = 0.35;
    int64_t chosen = -1;
    Model *model = fit(search);
    if (daring < late)
        chosen = offer(search, ranked(diagonals_of_best(search), model, daring), accept, context);
    for (int64_t reach = search->is_local ? LOCAL_REACH : WIDE_REACH;
         chosen < 0 && reach <= search->longest_reach; reach *= 2)
        chosen =
            offer(search, ranked(candidates_of(search, reach), model, daring), accept, context);
    model_free(model);
    if (chosen >= 0)
        search_observe(search, chosen, NAN);
    return chosen;
}
