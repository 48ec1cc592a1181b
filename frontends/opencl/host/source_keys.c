#include "frontends/opencl/host/source_keys.h"

#include "frontends/opencl/host/natives.h"

static bool read_options(Sources *sources, Settings *problem, const char *key,
                         OptionReader *read_option, GError **error) {
    Value *value = &settings_find(problem, key)->value;
    const Node *node = value->node;
    if (!node)
        return true;
    g_autoptr(GString) shown = g_string_new(NULL);
    if (!sources_read_options(sources, node->text, node->mark.directory, read_option, shown, error))
        return mark_prefix(node->mark, error);
    value->text = g_intern_string(shown->str);
    return true;
}

static bool read_defines(Sources *sources, const Node *map, GError **error) {
    if (!node_expect(map, NODE_MAP, "problem.defines", error))
        return false;
    for (guint i = 0; i < node_count(map); i++) {
        const Node *macro = node_at(map, i);
        if (macro->kind != NODE_NULL && !node_expect(macro, NODE_SCALAR, macro->key, error))
            return false;
        g_ptr_array_add(sources->macros,
                        g_strdup_printf("-D%s=%s", macro->key, macro->text ? macro->text : "1"));
    }
    return true;
}

static bool read_natives(Sources *sources, Settings *problem, GError **error) {
    const Node *list = settings_find(problem, "link")->value.node;
    for (guint i = 0; list && i < (list->kind == NODE_LIST ? node_count(list) : 1); i++) {
        const Node *name = list->kind == NODE_LIST ? node_at(list, i) : list;
        if (!node_expect(name, NODE_SCALAR, "a file of problem.link", error))
            return false;
        g_autofree char *path = node_path(name);
        if (!natives_add(sources, path, error))
            return mark_prefix(name->mark, error);
    }
    if (sources->natives->len)
        settings_choose_list(problem, "link", (const char *const *)sources->natives->pdata);
    return true;
}

bool source_keys_read(Sources *sources, Settings *problem, GError **error) {
    return read_options(sources, problem, "options", sources_read_build_option, error) &&
           read_options(sources, problem, "link_options", natives_read_option, error) &&
           read_defines(sources, settings_find(problem, "defines")->value.node, error) &&
           read_natives(sources, problem, error);
}
