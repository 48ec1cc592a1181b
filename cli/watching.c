#include "cli/watching.h"

#include "cli/command.h"
#include "sim/data/file.h"

#include <string.h>

bool watching_read_cycle(const char *flag, const char *text, Cycle *cycle, GError **error) {
    if (!text)
        return true;
    g_autoptr(GString) digits = g_string_new(text);
    if (g_regex_match_simple("^[0-9]{1,3}(,[0-9]{3})+$", text, G_REGEX_RAW, 0))
        g_string_replace(digits, ",", "", 0);
    Parameter parameter = {flag, PARAMETER_INTEGER, .preset = "0", .maximum = (double)CYCLE_LIMIT};
    Value value = {0};
    if (!command_read_flag(&parameter, digits->str, &value, error))
        return false;
    *cycle = value.integer;
    return true;
}

static bool names_file(const Node *node, const char *absolute) {
    if (node->kind == NODE_SCALAR) {
        g_autofree char *path = node_path(node);
        return strcmp(path, absolute) == 0 || file_is_same(path, absolute);
    }
    for (guint i = 0; i < node_count(node); i++)
        if (names_file(node_at(node, i), absolute))
            return true;
    return false;
}

bool watching_expect_unused(const Run *run, const char *experiment, const char *path,
                            GError **error) {
    g_autofree char *absolute = path ? g_canonicalize_filename(path, NULL) : NULL;
    if (path && (file_is_same(experiment, path) || names_file(run->experiment, absolute)))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: the experiment uses this file, so it may not be replaced", path);
    return true;
}
