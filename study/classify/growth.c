#include "study/classify/growth.h"

#include "study/experiment/file.h"

#include <string.h>

static int64_t axis_size(const Points *points, const PointColumn *column) {
    while (column->series.leader) {
        int leader = points_find(points, column->series.leader->text);
        if (leader < 0)
            return 1;
        column = points_column(points, (guint)leader);
    }
    return g_array_index(points->axis_sizes, int64_t, column->axis);
}

// The first column that varies and whose name starts so, or NULL.
static const PointColumn *find_varying(const Points *points, const char *prefix) {
    for (guint i = 0; points && i < points->columns->len; i++) {
        const PointColumn *column = points_column(points, i);
        if (g_str_has_prefix(column->name, prefix) && axis_size(points, column) > 1)
            return column;
    }
    return NULL;
}

static const PointColumn *find_size(const Points *points) {
    int n = points ? points_find(points, "problem.n") : -1;
    if (n >= 0 && axis_size(points, points_column(points, (guint)n)) > 1)
        return points_column(points, (guint)n);
    const PointColumn *key = find_varying(points, "problem.");
    return key ? key : find_varying(points, "inputs.");
}

// Steps of 4 even out work that comes in stairs, such as that of a radix-4 FFT.
static bool grow_n(Growth *growth, const Node *experiment, GError **error) {
    enum { LARGEST = 4096 };
    g_autoptr(Node) grown = node_copy(experiment);
    Node *sizes = node_new(NODE_LIST, experiment->mark);
    for (int n = 4; n <= LARGEST; n *= 4) {
        g_autofree char *text = g_strdup_printf("%d", n);
        g_ptr_array_add(sizes->children, node_new_scalar(text, experiment->mark));
    }
    g_clear_pointer(&growth->points, points_free);
    growth->is_open = true;
    return experiment_put(grown, "sweep.problem.n", sizes, error) &&
           (growth->points = points_new(grown, error));
}

bool growth_init(Growth *growth, const Node *experiment, GPtrArray *notes, GError **error) {
    *growth = (Growth){0};
    if ((node_get(experiment, "sweep") && !(growth->points = points_new(experiment, error))) ||
        (!find_size(growth->points) && !grow_n(growth, experiment, error)))
        return false;
    Points *points = growth->points;
    const PointColumn *size = find_size(points);
    bool grows_files = g_str_has_prefix(size->name, "inputs.");
    growth->size_key = grows_files ? "n" : strchr(size->name, '.') + 1;
    while (size->series.leader)
        size = points_column(points, (guint)points_find(points, size->series.leader->text));
    growth->count = axis_size(points, size);
    growth->stride = points_stride(points, size->axis);
    if (growth->count < points->count)
        g_ptr_array_add(notes, g_strdup_printf("only %s grows: the sweep's other keys keep "
                                               "their first values",
                                               size->name));
    if (!grows_files && node_count(node_get(points->base, "inputs"))) {
        g_ptr_array_add(notes, g_strdup("input files cannot grow, so random data is used"));
        node_remove(points->base, "inputs");
    }
    node_remove(points->base, "outputs");
    node_remove(points->base, "frames");
    node_remove(points->base, "period");
    return true;
}

void growth_clear(Growth *growth) {
    points_free(growth->points);
}
