#include "models/machine/lists.h"

#include <string.h>

static bool parse_routing(const char *text, Routing *routing) {
    for (int leg = 0; leg < 2; leg++) {
        text += strspn(text, " ");
        routing->ways[leg] = (*text == '+') - (*text == '-');
        text += routing->ways[leg] != 0;
        char axis = g_ascii_tolower(*text++);
        if (axis != 'x' && axis != 'y')
            return false;
        routing->dimensions[leg] = axis == 'y';
    }
    return !*text && routing->dimensions[0] != routing->dimensions[1];
}

static bool read_routing(NocSpec *noc, const Node *node, GError **error) {
    Routing *routing = &noc->routings[noc->networks++];
    if (node->kind != NODE_SCALAR || !parse_routing(node->text, routing))
        return mark_fail(node->mark, error,
                         "each order in machine.noc.routing must be xy or yx, with + or - before "
                         "an axis that goes only one way");
    return true;
}

static bool is_auto(const Node *node) {
    return !node || (node->kind == NODE_SCALAR && names_match(node->text, "auto"));
}

static bool read_routings(NocSpec *noc, GError **error) {
    const Node *list = noc->routing;
    if (is_auto(list)) {
        noc->routings[noc->networks++] = (Routing){.dimensions = {0, 1}};
        return true;
    }
    if (noc->switching != SWITCHING_PACKET)
        return mark_fail(list->mark, error, "machine.noc.routing needs a packet network");
    if (list->kind != NODE_LIST)
        return read_routing(noc, list, error);
    if (node_count(list) < 1 || node_count(list) > MACHINE_MAX_NETWORKS)
        return mark_fail(list->mark, error, "machine.noc.routing must list 1 to %d networks",
                         MACHINE_MAX_NETWORKS);
    for (guint i = 0; i < node_count(list); i++)
        if (!read_routing(noc, node_at(list, i), error))
            return false;
    return true;
}

static bool read_coordinate(const Node *node, const char *axis, int64_t size, int64_t *coordinate,
                            GError **error) {
    Parameter parameter = {axis, PARAMETER_INTEGER, .preset = "0"};
    Value value;
    if (!parameter_parse(&parameter, node, "in machine.ddr.nodes, ", &value, error))
        return false;
    *coordinate = value.integer;
    return *coordinate < size ||
           mark_fail(node->mark, error,
                     "in machine.ddr.nodes, %s is %s, but the grid has only 0 to %d (list other "
                     "nodes, or set machine.ddr.nodes to auto)",
                     axis, node->text, (int)size - 1);
}

static bool read_ddr_nodes(DdrSpec *ddr, const NocSpec *noc, GError **error) {
    static const char form[] = "machine.ddr.nodes must be a list of [x, y], such as [[0, 1]]";
    if (is_auto(ddr->nodes))
        return true;
    if (ddr->nodes->kind != NODE_LIST || !node_count(ddr->nodes))
        return mark_fail(ddr->nodes->mark, error, form);
    ddr->node_numbers = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < node_count(ddr->nodes); i++) {
        const Node *pair = node_at(ddr->nodes, i);
        int64_t x = 0, y = 0;
        if (pair->kind != NODE_LIST || node_count(pair) != 2)
            return mark_fail(pair->mark, error, form);
        if (!noc->columns || !noc->rows)
            return mark_fail(pair->mark, error, "machine.ddr.nodes needs a grid of a fixed size");
        if (!read_coordinate(node_at(pair, 0), "x", noc->columns, &x, error) ||
            !read_coordinate(node_at(pair, 1), "y", noc->rows, &y, error))
            return false;
        int number = (int)(y * noc->columns + x);
        g_array_append_val(ddr->node_numbers, number);
    }
    return true;
}

bool machine_lists_read(Machine *machine, GError **error) {
    return read_routings(&machine->noc, error) &&
           read_ddr_nodes(&machine->ddr, &machine->noc, error);
}
