#include "study/experiment/arrays.h"

#include "sim/data/formats/memory_files.h"
#include "study/experiment/file.h"
#include "study/experiment/pipeline/order.h"
#include "study/experiment/stage/signals/signal.h"

#include <string.h>

// A sweep names arrays in a list, under a dotted key.
static bool is_mentioned(const Node *node, const char *name, bool is_under_array) {
    if (node->key) {
        const char *dot = strrchr(node->key, '.');
        is_under_array = names_match(dot ? dot + 1 : node->key, "array");
    }
    for (guint i = 0; i < node_count(node); i++)
        if (is_mentioned(node_at(node, i), name, is_under_array))
            return true;
    return is_under_array && g_strcmp0(node->text, name) == 0;
}

static Mark mark_of_array(const char *name) {
    g_autofree char *source = g_strdup_printf("array '%s'", name);
    return (Mark){.source = g_intern_string(source)};
}

// The dotted key of a tensor's entry. An array with no stage is that of the stage at one end.
static char *key_of(const Node *experiment, const char *name, bool is_output) {
    const char *section = is_output ? "outputs" : "inputs";
    const Node *stages = node_get(experiment, "stages");
    const char *dot = strchr(name, '.');
    if (!node_count(stages))
        return g_strjoin(".", section, name, NULL);
    if (dot)
        return g_strdup_printf("stages.%.*s.%s%s", (int)(dot - name), name, section, dot);
    const char *end = order_name_of(node_at(stages, is_output ? node_count(stages) - 1 : 0));
    return g_strjoin(".", "stages", end ? end : "", section, name, NULL);
}

// Keys that told how to read a file or another array, or to make a signal, go with it. Those that
// say where the values arrive, and how fast, stay.
static Node *entry_for_array(const Node *before, const char *name, Mark mark) {
    bool is_map = before && before->kind == NODE_MAP;
    bool had_values = is_map && (node_get(before, "file") || node_get(before, "array") ||
                                 node_get(before, "from") || signal_is_described(before));
    Node *entry = node_new(NODE_MAP, mark);
    for (guint i = 0; is_map && i < node_count(before); i++) {
        const char *key = node_at(before, i)->key;
        if (!had_values || names_match(key, "memory") || names_match(key, "rate"))
            node_put(entry, key, node_copy(node_at(before, i)));
    }
    node_put(entry, "array", node_new_scalar(name, mark));
    return entry;
}

static bool put_array(Node *experiment, const char *key, const char *name, GError **error) {
    Node *entry = entry_for_array(experiment_get(experiment, key), name, mark_of_array(name));
    return experiment_put(experiment, key, entry, error);
}

bool arrays_give_input(Node *experiment, const char *name, GBytes *npy, GError **error) {
    if (!memory_files_add(name, npy, error))
        return false;
    g_autofree char *key = key_of(experiment, name, false);
    return is_mentioned(experiment, name, false) || put_array(experiment, key, name, error);
}

bool arrays_give_expected(Node *experiment, const char *name, GBytes *npy, GError **error) {
    // An OpenCL kernel's input and output may have one name.
    g_autofree char *own_name = g_strconcat("expected ", name, NULL);
    g_autofree char *output = key_of(experiment, name, true);
    g_autofree char *key = g_strconcat(output, ".expect", NULL);
    return memory_files_add(own_name, npy, error) && put_array(experiment, key, own_name, error);
}
