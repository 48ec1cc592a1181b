#include "study/sweep/series.h"

#include "study/experiment/stage/grammar.h"

#include <float.h>
#include <math.h>

bool quantity_parse(const char *text, double *number, bool *is_time) {
    const char *unit = number_parse(text, number);
    *is_time = false;
    if (!unit || !*unit)
        return unit != NULL;
    Node node = {.kind = NODE_SCALAR, .text = (char *)text, .mark = {.source = ""}};
    Parameter parameter = {"", PARAMETER_SECONDS, .preset = "", .maximum = DBL_MAX};
    Value value;
    *is_time = parameter_parse(&parameter, &node, "", &value, NULL);
    parameter.type = PARAMETER_BYTES;
    bool is_read = *is_time || parameter_parse(&parameter, &node, "", &value, NULL);
    *number = value.real;
    return is_read;
}

bool series_is_written_by(const Node *node) {
    bool has_rule = node_get(node, "follow") != NULL;
    for (const Parameter *key = range_keys; key->name; key++)
        has_rule |= node_get(node, key->name) != NULL;
    return node->kind != NODE_MAP || !node_count(node) || has_rule;
}

// Leaves *number as it is if the key is absent.
static bool read_number(Series *series, const char *key, double *number, GError **error) {
    const Node *node = node_get(series->node, key);
    bool is_time = false;
    if (!node_expect(node, NODE_SCALAR, key, error))
        return false;
    if (node && !quantity_parse(node->text, number, &is_time))
        return mark_fail(node->mark, error, "%s must be a number, not '%s'", key, node->text);
    series->is_time |= is_time;
    return true;
}

static bool read_rule(Series *series, const Parameter *keys, const char *what, GError **error) {
    Value value;
    if (!parameters_expect(keys, NULL, series->node, what, error) ||
        !parameters_read(keys, "round", series->node, &value, error))
        return false;
    series->rounds = value.integer;
    return read_number(series, "times", &series->times, error);
}

static bool read_range(Series *series, const char *key, GError **error) {
    const Node *node = series->node;
    bool is_geometric = node_get(node, "times") != NULL;
    double to = 0;
    series->plus = is_geometric ? 0 : 1;
    if (!read_rule(series, range_keys, "a range", error) ||
        !read_number(series, "from", &series->from, error) ||
        !read_number(series, "to", &to, error) ||
        !read_number(series, "step", &series->plus, error))
        return false;
    if (!node_get(node, "from") || !node_get(node, "to") ||
        (is_geometric && node_get(node, "step")))
        return mark_fail(node->mark, error,
                         "the range of %s takes `from`, `to`, and either `step` or `times`", key);
    double steps = is_geometric ? log(to / series->from) / log(series->times)
                                : (to - series->from) / series->plus;
    if (!isfinite(steps) || steps < 0 || series->times <= 0)
        return mark_fail(node->mark, error, "the range of %s never gets from %.15g to %.15g", key,
                         series->from, to);
    // Rounding must not lose the last value.
    series->count = (int64_t)fmin(floor(steps * (1 + 1e-12) + 1e-9), 0x1p62) + 1;
    return true;
}

bool series_read(Series *series, const Node *node, const char *key, GError **error) {
    *series = (Series){node, node_get(node, "follow"), .count = 1, .times = 1};
    if (node->kind == NODE_SCALAR)
        return true;
    if (!node_count(node))
        return mark_fail(node->mark, error, "the sweep of %s is empty (give a list or a range)",
                         key);
    if (node->kind == NODE_LIST) {
        series->count = node_count(node);
        return true;
    }
    if (!series->leader)
        return read_range(series, key, error);
    return read_rule(series, follower_keys, "a key that follows another", error) &&
           node_expect(series->leader, NODE_SCALAR, "follow", error) &&
           read_number(series, "plus", &series->plus, error);
}

// Fourteen digits hold every whole number that a key takes, and hide the host's rounding.
static Node *number_node(const Series *series, double number, bool is_time) {
    g_autofree char *text =
        g_strdup_printf("%.14g%s", series->rounds ? round(number) : number, is_time ? " s" : "");
    return node_new_scalar(text, series->node->mark);
}

Node *series_at(const Series *series, int64_t index) {
    const Node *node = series->node;
    if (node->kind != NODE_MAP)
        return node_copy(node->kind == NODE_LIST ? node_at(node, (guint)index) : node);
    double steps = (double)index;
    return number_node(series, series->from * pow(series->times, steps) + series->plus * steps,
                       series->is_time);
}

Node *series_follow(const Series *series, const Node *leading, GError **error) {
    double number;
    bool is_time;
    if (series->times == 1 && series->plus == 0 && !series->rounds)
        return node_copy(leading);
    if (leading->text && quantity_parse(leading->text, &number, &is_time))
        return number_node(series, number * series->times + series->plus,
                           is_time || series->is_time);
    mark_fail(series->leader->mark, error, "%s is followed, so it must be a number",
              series->leader->text);
    return NULL;
}
