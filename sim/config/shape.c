#include "sim/config/shape.h"

#include "sim/config/parameter.h"

bool shape_read_sizes(const Node *node, const char *name, int least, Shape *shape, GError **error) {
    const Parameter size = {name, PARAMETER_INTEGER, .preset = "1", .minimum = least};
    bool is_list = node && node->kind == NODE_LIST;
    *shape =
        (Shape){.rank = is_list ? (int)MIN(node_count(node), SHAPE_MAX_RANK + 1) : node != NULL};
    if (is_list && (!shape->rank || shape->rank > SHAPE_MAX_RANK))
        return mark_fail(node->mark, error, "%s has %s sizes", name,
                         shape->rank ? "too many" : "no");
    for (int axis = 0; axis < shape->rank; axis++) {
        Value value;
        if (!parameter_parse(&size, is_list ? node_at(node, (guint)axis) : node, "", &value, error))
            return false;
        shape->sizes[axis] = value.integer;
    }
    return true;
}

bool shape_read(const Node *entry, Shape *shape, GError **error) {
    static const Parameter complex = {"complex", PARAMETER_BOOLEAN, .preset = "false"};
    const Node *flag = node_get(entry, "complex");
    Value value = {0};
    if (!shape_read_sizes(node_get(entry, "shape"), "shape", 1, shape, error) ||
        (flag && !parameter_parse(&complex, flag, "", &value, error)))
        return false;
    shape->is_complex = value.integer;
    return !flag || shape->rank || mark_fail(flag->mark, error, "'complex' goes with a 'shape'");
}

json_t *shape_sizes_to_json(const Shape *shape) {
    json_t *sizes = json_array();
    for (int axis = 0; axis < shape->rank; axis++)
        json_array_append_new(sizes, json_integer(shape->sizes[axis]));
    return sizes;
}

json_t *shape_add_to(json_t *entry, const Shape *shape) {
    if (shape->rank)
        json_object_set_new(entry, "shape", shape_sizes_to_json(shape));
    if (shape->is_complex)
        json_object_set_new(entry, "complex", json_true());
    return entry;
}
