#include "sim/config/format.h"

#include "sim/config/parameter.h"

#include <inttypes.h>

bool format_expect(const Node *document, GError **error) {
    static const Parameter format = {.name = "format", .preset = "1", .minimum = 1};
    const Node *node = node_get(document, "format");
    Value value = {0};
    if (node && !parameter_parse(&format, node, "", &value, error))
        return false;
    if (node && value.integer > FORMAT_VERSION)
        return mark_fail(node->mark, error,
                         "format %" PRId64 " needs a newer tilesim; this one reads format %d",
                         value.integer, FORMAT_VERSION);
    return true;
}
