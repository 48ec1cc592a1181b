// Gives each task a PE: first where the user says, then where the kernel would like, and then
// anywhere that is free.
#include "models/plan/placement.h"
#include "models/machine/read.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// The PEs of the plan's share of the machine are numbered cluster by cluster.
typedef struct {
    ts_plan *plan;
    int64_t per_cluster, count;
    ts_task **task_on;
    int64_t first_free;
} Placer;

static void assign(Placer *placer, ts_task *task, int64_t number) {
    placer->task_on[number] = task;
    task->cluster = placer->plan->first_cluster + (int)(number / placer->per_cluster);
    task->pe = (int)(number % placer->per_cluster);
    task->edge_port =
        task->def.role == TS_COMPUTE ? -1 : edge_port_near(&task->machine->noc, task->cluster);
    task->core.place = pe_is_on_port(task)
                           ? g_strdup_printf("edge port %d", task->cluster)
                           : g_strdup_printf("cluster %d, PE %d", task->cluster, task->pe);
}

static void place_anywhere(Placer *placer, ts_task *task) {
    while (placer->task_on[placer->first_free])
        placer->first_free++;
    assign(placer, task, placer->first_free);
}

static ts_task *task_named(const ts_plan *plan, const Node *entry, GError **error) {
    g_autofree const char **names = g_new0(const char *, plan->tasks->len + 1);
    for (guint i = 0; i < plan->tasks->len; i++) {
        ts_task *task = plan->tasks->pdata[i];
        if (names_match(task->core.name, entry->key))
            return task;
        names[i] = task->core.name;
    }
    g_autofree char *hint = error_hint(entry->key, names);
    mark_fail(entry->key_mark, error, "the mapping has no task '%s'%s", entry->key, hint);
    return NULL;
}

// Reads one half of [cluster, pe], as an index among the `count` that start at `first`.
static bool read_index(const Node *entry, guint half, int64_t first, int64_t count, int64_t *index,
                       GError **error) {
    Parameter parameter = {half ? "PE" : "cluster", .preset = "0", .minimum = -PARAMETER_LIMIT};
    const Node *node = node_at(entry, half);
    Value value;
    if (!parameter_parse(&parameter, node, "a task's ", &value, error))
        return false;
    *index = value.integer - first;
    return (*index >= 0 && *index < count) ||
           mark_fail(node->mark, error,
                     "task %s is placed on %s %s, but there are only %" PRId64 " to %" PRId64,
                     entry->key, parameter.name, node->text, first, first + count - 1);
}

static bool place_as_told(Placer *placer, const Node *entry, GError **error) {
    const ts_plan *plan = placer->plan;
    ts_task *task = task_named(plan, entry, error);
    if (!task)
        return false;
    if (task->cluster >= 0)
        return mark_fail(entry->key_mark, error, "task %s is placed twice", entry->key);
    if (entry->kind != NODE_LIST || node_count(entry) != 2)
        return mark_fail(entry->mark, error, "the place of task %s must be [cluster, pe]",
                         entry->key);
    int64_t cluster = 0, pe = 0;
    if (!read_index(entry, 0, plan->first_cluster, placer->count / placer->per_cluster, &cluster,
                    error) ||
        !read_index(entry, 1, 0, placer->per_cluster, &pe, error))
        return false;
    int64_t number = cluster * placer->per_cluster + pe;
    const ts_task *occupant = placer->task_on[number];
    if (occupant)
        return mark_fail(entry->mark, error, "tasks %s and %s are both placed on %s",
                         occupant->core.name, entry->key, occupant->core.place);
    assign(placer, task, number);
    return true;
}

static void place_in_cluster(Placer *placer, ts_task *task) {
    int64_t first = task->def.place.x * placer->per_cluster;
    for (int64_t at = first; at < MIN(first + placer->per_cluster, placer->count); at++) {
        if (!placer->task_on[at]) {
            assign(placer, task, at);
            return;
        }
    }
}

// On a mesh with one PE a node: the free node nearest to the task's place, within `most_hops`.
static void place_near(Placer *placer, ts_task *task, int64_t most_hops) {
    const NocSpec *noc = &placer->plan->machine->noc;
    int64_t first = placer->plan->first_cluster;
    int64_t x = task->def.place.x, y = task->def.place.y + first / noc->columns;
    if (most_hops) {
        x = MIN(x, noc->columns - 1);
        y = MIN(y, (first + placer->count - 1) / noc->columns);
    }
    for (int64_t hops = 0; hops <= most_hops; hops++) {
        for (int64_t row = MAX(y - hops, 0); row <= MIN(y + hops, noc->rows - 1); row++) {
            for (int64_t side = -1; side <= 1; side += 2) {
                int64_t column = x + side * (hops - llabs(row - y));
                int64_t number = row * noc->columns + column - first;
                if (column >= 0 && column < noc->columns && number >= 0 && number < placer->count &&
                    !placer->task_on[number]) {
                    assign(placer, task, number);
                    return;
                }
            }
        }
    }
}

static bool is_unplaced(const ts_task *task, unsigned kind) {
    return task->cluster < 0 && task->def.place.kind == kind;
}

static void place_on_mesh(Placer *placer) {
    const GPtrArray *tasks = placer->plan->tasks;
    const NocSpec *noc = &placer->plan->machine->noc;
    const int64_t hop_limits[] = {0, noc->columns + noc->rows};
    for (size_t pass = 0; pass < G_N_ELEMENTS(hop_limits); pass++)
        for (guint i = 0; i < tasks->len; i++)
            if (is_unplaced(tasks->pdata[i], TS_ON_GRID))
                place_near(placer, tasks->pdata[i], hop_limits[pass]);
}

static void place_on_port(Placer *placer, ts_task *task) {
    const NocSpec *noc = &placer->plan->machine->noc;
    int64_t best = -1, shortest = INT64_MAX;
    for (int64_t number = placer->count - 1; edge_is_port(noc, number); number--) {
        EdgePort port = edge_port_at(noc, number);
        int64_t distance = llabs(port.x - task->def.place.x) + llabs(port.y - task->def.place.y);
        if (!placer->task_on[number] && distance <= shortest) {
            shortest = distance;
            best = number;
        }
    }
    if (best >= 0)
        assign(placer, task, best);
}

// With more tasks than tiles, the compute tiles move up to the corner. The roles that this leaves
// outside the grid take edge ports, and then others do, until the rest fit.
static void place_on_edge(Placer *placer) {
    const NocSpec *noc = &placer->plan->machine->noc;
    ts_task **tasks = (ts_task **)placer->plan->tasks->pdata;
    int64_t count = placer->plan->tasks->len, surplus = count - placer->plan->share.tiles;
    int64_t left = INT64_MAX, top = INT64_MAX;
    for (int64_t i = 0; i < count; i++) {
        if (tasks[i]->def.role == TS_COMPUTE && tasks[i]->def.place.kind == TS_ON_GRID) {
            left = MIN(left, tasks[i]->def.place.x);
            top = MIN(top, tasks[i]->def.place.y);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        ts_place *place = &tasks[i]->def.place;
        if (place->kind == TS_ON_GRID && left != INT64_MAX)
            *place = ts_on_grid(place->x - left, place->y - top);
        if (tasks[i]->cluster < 0 && tasks[i]->def.role != TS_COMPUTE &&
            (MIN(place->x, place->y) < 0 || place->x >= noc->columns || place->y >= noc->rows))
            place_on_port(placer, tasks[i]);
        surplus -= pe_is_on_port(tasks[i]);
    }
    for (int64_t i = 0; i < count && surplus > 0; i++) {
        if (tasks[i]->cluster < 0 && tasks[i]->def.role != TS_COMPUTE) {
            place_on_port(placer, tasks[i]);
            surplus--;
        }
    }
}

static bool expect_computing_on_tiles(const ts_plan *plan, GError **error) {
    for (guint i = 0; i < plan->tasks->len; i++) {
        const ts_task *task = plan->tasks->pdata[i];
        if (task->def.role == TS_COMPUTE && pe_is_on_port(task))
            return mark_fail(plan->mapping->mark, error,
                             "task %s computes, so it needs one of the %" PRId64 " tiles, not %s",
                             task->core.name, plan->share.tiles, task->core.place);
    }
    return true;
}

typedef struct {
    int64_t x, y, edge; // the first compute tile, and the edge of a square that fits a cluster
} Squares;

// Squares are numbered row by row, and tiles that do not compute come last.
static int64_t square_of(const Squares *squares, const ts_task *task) {
    if (task->def.role != TS_COMPUTE)
        return INT64_MAX;
    int64_t row = (task->def.place.y - squares->y) / squares->edge;
    int64_t column = (task->def.place.x - squares->x) / squares->edge;
    return row * MACHINE_MAX_TILES + column;
}

static int compare_by_square(const void *a, const void *b, void *squares) {
    int64_t first = square_of(squares, *(ts_task *const *)a);
    int64_t second = square_of(squares, *(ts_task *const *)b);
    return (first > second) - (first < second);
}

// Squares of compute tiles share a cluster, so that most of their channels stay within it. In a
// line, each tile stays with the memory tiles that the kernel made beside it.
static void place_in_squares(Placer *placer) {
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    Squares squares = {INT64_MAX, INT64_MAX, (int64_t)sqrt((double)placer->per_cluster)};
    int64_t last_x = 0, last_y = 0;
    for (guint i = 0; i < placer->plan->tasks->len; i++) {
        ts_task *task = placer->plan->tasks->pdata[i];
        if (!is_unplaced(task, TS_ON_GRID))
            continue;
        g_ptr_array_add(order, task);
        if (task->def.role == TS_COMPUTE) {
            squares.x = MIN(squares.x, task->def.place.x);
            squares.y = MIN(squares.y, task->def.place.y);
            last_x = MAX(last_x, task->def.place.x);
            last_y = MAX(last_y, task->def.place.y);
        }
    }
    if (last_x > squares.x && last_y > squares.y)
        g_ptr_array_sort_with_data(order, compare_by_square, &squares);
    for (guint i = 0; i < order->len; i++)
        place_anywhere(placer, order->pdata[i]);
}

static bool fit_machine(ts_plan *plan, GError **error) {
    int64_t columns = 0, rows = 0;
    for (guint i = 0; i < plan->tasks->len; i++) {
        const ts_place *place = &((ts_task *)plan->tasks->pdata[i])->def.place;
        if (place->kind == TS_ON_GRID) {
            columns = MAX(columns, place->x + 1);
            rows = MAX(rows, place->y + 1);
        }
    }
    return machine_fit(plan->machine, plan->tasks->len, columns, rows, error);
}

bool plan_place(ts_plan *plan, GError **error) {
    const Node *placement = settings_find(plan->mapping, "placement")->value.node;
    if (!node_expect(placement, NODE_MAP, "mapping.placement", error) || !fit_machine(plan, error))
        return false;
    int64_t clusters = plan->machine->clusters - plan->first_cluster;
    Placer placer = {.plan = plan, .per_cluster = plan->share.pes_per_cluster};
    placer.count = placer.per_cluster *
                       (plan->share.clusters ? MIN(plan->share.clusters, clusters) : clusters) +
                   plan_edge_ports(plan);
    g_autofree ts_task **task_on = g_new0(ts_task *, (size_t)placer.count);
    placer.task_on = task_on;
    for (guint i = 0; i < node_count(placement); i++)
        if (!place_as_told(&placer, node_at(placement, i), error))
            return false;
    for (guint i = 0; i < plan->tasks->len; i++)
        if (is_unplaced(plan->tasks->pdata[i], TS_IN_CLUSTER))
            place_in_cluster(&placer, plan->tasks->pdata[i]);
    if (plan->tasks->len > plan->share.tiles)
        place_on_edge(&placer);
    if (placer.per_cluster == 1)
        place_on_mesh(&placer);
    else
        place_in_squares(&placer);
    for (guint i = 0; i < plan->tasks->len; i++)
        if (((ts_task *)plan->tasks->pdata[i])->cluster < 0)
            place_anywhere(&placer, plan->tasks->pdata[i]);
    return expect_computing_on_tiles(plan, error);
}
