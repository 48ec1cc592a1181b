#include "frontends/opencl/host/sources.h"

#include "frontends/toolchain/source.h"

#include <string.h>

// Returns whether it knows the option. One that would let the host's compiler change results or
// counts is never passed on.
typedef bool OptionReader(Sources *sources, const char *option);

static bool matches(const char *option, const char *pattern) {
    g_autofree char *whole = g_strdup_printf("^(%s)$", pattern);
    return g_regex_match_simple(whole, option, G_REGEX_DOTALL, 0);
}

static bool read_build_option(Sources *sources, const char *option) {
    if (matches(option, "-[DUI].+"))
        g_ptr_array_add(sources->macros, g_strdup(option));
    else if (matches(option, "-w|-Werror|-cl-single-precision-constant|-cl-std=CL1\\.[012]"))
        g_ptr_array_add(sources->language, g_strdup(option));
    else if (!matches(option, "-cl-(?!std)[a-z0-9-]+|-O[0-3]|-g"))
        return false;
    if (g_str_equal(option, "-cl-fast-relaxed-math"))
        g_ptr_array_add(sources->language, g_strdup("-D__FAST_RELAXED_MATH__"));
    if (matches(option, "-cl-fast-relaxed-math|-cl-unsafe-math-optimizations"))
        sources->relaxed = "all";
    return true;
}

// As in a C compiler, a later option overrides an earlier one.
static bool read_link_option(Sources *sources, const char *option) {
    if (matches(option, "-[DUI].+|-w|-std=(c|gnu)(89|90|99|11|17|18|2x)"))
        g_ptr_array_add(sources->c_options, g_strdup(option));
    else if (matches(option, "-ffast-math|-Ofast|-funsafe-math-optimizations"))
        sources->relaxed_in_c = "all";
    else if (matches(option, "-fno-(fast-math|unsafe-math-optimizations|reciprocal-math)"))
        sources->relaxed_in_c = "nothing";
    else if (g_str_equal(option, "-freciprocal-math"))
        sources->relaxed_in_c = g_str_equal(sources->relaxed_in_c, "all") ? "all" : "divides";
    else if (!matches(option, "-O[0-3sgz]?|-g[0-3]?|-W[a-z0-9=-]+|-lm|-fPIC|-fpic|"
                              "-f(no-)?(math-errno|finite-math-only|signed-zeros|trapping-math|"
                              "associative-math|strict-aliasing|unroll-loops|exceptions)"))
        return false;
    if (matches(option, "-ffast-math|-Ofast"))
        g_ptr_array_add(sources->c_options, g_strdup("-D__FAST_MATH__"));
    else if (g_str_equal(option, "-fno-fast-math"))
        g_ptr_array_add(sources->c_options, g_strdup("-U__FAST_MATH__"));
    return true;
}

// `known` ends the sentence that refuses an option.
static bool read_options(Sources *sources, Settings *problem, const char *key,
                         OptionReader *read_option, const char *known, GError **error) {
    Setting *setting = settings_find(problem, key);
    const Node *node = setting->value.node;
    g_auto(GStrv) words = NULL;
    if (!node || !node->text[strspn(node->text, " \n")])
        return true;
    if (!g_shell_parse_argv(node->text, NULL, &words, NULL))
        return mark_fail(node->mark, error, "problem.%s has a quote that is not closed", key);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool is_split = matches(*word, "-[DUI]") && word[1];
        g_autofree char *option = g_strconcat(*word, is_split ? word[1] : "", NULL);
        word += is_split;
        if (g_str_has_prefix(option, "-I")) {
            g_autofree char *folder = g_canonicalize_filename(option + 2, node->mark.directory);
            g_free(option);
            option = g_strconcat("-I", folder, NULL);
        }
        if (g_str_has_prefix(option, "-fopenmp"))
            return mark_fail(node->mark, error, "OpenMP is not supported ('%s'): use parallel_for",
                             option);
        if (!read_option(sources, option))
            return mark_fail(node->mark, error, "'%s' is not %s", option, known);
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
        .c_options = g_ptr_array_new_with_free_func(g_free),
        .relaxed = "nothing",
        .relaxed_in_c = "nothing",
        .natives = g_ptr_array_new_null_terminated(0, g_free, true),
    };
    return read_options(sources, plan->problem, "options", read_build_option,
                        "a build option of OpenCL 1.2", error) &&
           read_options(
               sources, plan->problem, "link_options", read_link_option,
               "an option of problem.link_options, which takes -ffast-math, -O, -D, -U and -I",
               error) &&
           read_defines(sources, settings_find(plan->problem, "defines")->value.node, error) &&
           read_natives(sources, plan->problem, error);
}

void sources_clear(Sources *sources) {
    g_ptr_array_unref(sources->macros);
    g_ptr_array_unref(sources->language);
    g_ptr_array_unref(sources->c_options);
    g_ptr_array_unref(sources->natives);
}
