#include "frontends/opencl/host/sources.h"

#include "frontends/toolchain/source.h"

#include <string.h>

// Options that would let the host's compiler change results or counts are accepted, and not passed
// on.
static bool read_options(Sources *sources, Setting *setting, GError **error) {
    const Node *node = setting->value.node;
    g_auto(GStrv) words = NULL;
    if (!node || !node->text[strspn(node->text, " \n")])
        return true;
    if (!g_shell_parse_argv(node->text, NULL, &words, NULL))
        return mark_fail(node->mark, error, "problem.options has a quote that is not closed");
    g_autoptr(GString) shown = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool is_split = g_regex_match_simple("^-[DUI]$", *word, 0, 0) && word[1];
        g_autofree char *option = g_strconcat(*word, is_split ? word[1] : "", NULL);
        word += is_split;
        if (g_str_has_prefix(option, "-I")) {
            g_autofree char *folder = g_canonicalize_filename(option + 2, node->mark.directory);
            g_free(option);
            option = g_strconcat("-I", folder, NULL);
        }
        if (g_regex_match_simple("^-[DUI].", option, 0, 0))
            g_ptr_array_add(sources->macros, g_strdup(option));
        else if (g_regex_match_simple(
                     "^-(w|Werror|cl-single-precision-constant|cl-std=CL1\\.[012])$", option, 0, 0))
            g_ptr_array_add(sources->language, g_strdup(option));
        else if (g_str_equal(option, "-cl-fast-relaxed-math"))
            g_ptr_array_add(sources->language, g_strdup("-D__FAST_RELAXED_MATH__"));
        else if (!g_regex_match_simple("^-(cl-(?!std)[a-z0-9-]+|O[0-3]|g)$", option, 0, 0))
            return mark_fail(node->mark, error, "'%s' is not a build option of OpenCL 1.2", option);
        g_autofree char *quoted =
            strpbrk(option, " \t\n'\"\\#") ? g_shell_quote(option) : g_strdup(option);
        g_string_append_printf(shown, "%s%s", shown->len ? " " : "", quoted);
    }
    setting->value.text = g_intern_string(shown->str);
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
        char *path = node_path(name);
        g_ptr_array_add(sources->natives, path);

        if (!source_expect_supported(path, error))
            return mark_prefix(name->mark, error);
    }
    if (sources->natives->len)
        settings_choose_list(problem, "link", (const char *const *)sources->natives->pdata);
    return true;
}

bool sources_read(Sources *sources, ts_plan *plan, GError **error) {
    const Value *entry = &settings_find(plan->problem, "entry")->value;
    *sources = (Sources){
        .path = plan->kernel->name,
        .entry = entry->known ? entry->text : "",
        .fusion = plan->machine->pe.fma ? "fused" : "unfused",
        .entry_mark = entry->node ? entry->node->mark : plan->mark,
        .macros = g_ptr_array_new_with_free_func(g_free),
        .language = g_ptr_array_new_with_free_func(g_free),
        .natives = g_ptr_array_new_null_terminated(0, g_free, true),
    };
    return read_options(sources, settings_find(plan->problem, "options"), error) &&
           read_defines(sources, settings_find(plan->problem, "defines")->value.node, error) &&
           read_natives(sources, plan->problem, error);
}

void sources_clear(Sources *sources) {
    g_ptr_array_unref(sources->macros);
    g_ptr_array_unref(sources->language);
    g_ptr_array_unref(sources->natives);
}
