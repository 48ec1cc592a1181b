#include "study/opencl/program.h"

#include "sim/config/yaml.h"
#include "study/compiler/build.h"
#include "study/compiler/embed.h"
#include "study/compiler/source.h"
#include "study/opencl/limits.h"

#include <dlfcn.h>
#include <string.h>

EMBED(opencl_prelude, "kernels/opencl/library/prelude.clh");
EMBED(opencl_native, "kernels/opencl/library/native.h");

typedef struct {
    const char *path, *entry, *fusion;
    Mark entry_mark;
    GPtrArray *macros;   // -D, -U and -I, which C files get too
    GPtrArray *language; // other options
    GPtrArray *natives;
} Sources;

int64_t summary_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

const char *summary_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

int64_t summary_item(const json_t *row, size_t index) {
    return json_integer_value(json_array_get(row, index));
}

void setting_choose_list(Setting *setting, json_t *list) {
    static GHashTable *nodes; // interned, as texts are
    g_autofree char *text = json_dumps(list, 0);
    json_decref(list);
    if (!nodes)
        nodes = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(nodes, text))
        g_hash_table_insert(
            nodes, g_strdup(text),
            yaml_read_text(text, strlen(text), (Mark){.source = "the mapping"}, NULL));
    setting->value = (Value){.known = true, .node = g_hash_table_lookup(nodes, text)};
}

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

static bool read_natives(Sources *sources, Setting *setting, GError **error) {
    const Node *list = setting->value.node;
    g_autoptr(json_t) paths = json_array();
    for (guint i = 0; list && i < (list->kind == NODE_LIST ? node_count(list) : 1); i++) {
        const Node *name = list->kind == NODE_LIST ? node_at(list, i) : list;
        if (!node_expect(name, NODE_SCALAR, "a file of problem.link", error))
            return false;
        char *path = node_path(name);
        g_ptr_array_add(sources->natives, path);
        json_array_append_new(paths, json_string(path));
        if (!source_expect_supported(path, error))
            return mark_prefix(name->mark, error);
    }
    if (list)
        setting_choose_list(setting, json_incref(paths));
    return true;
}

static bool compile(Build *build, const Sources *sources, const char *const *fixed, bool is_opencl,
                    GError **error) {
    g_autoptr(GPtrArray) line = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *const *common = ARGUMENTS(
        "-O2", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-fno-finite-loops",
        "-fno-delete-null-pointer-checks", "-fno-discard-value-names", "-fdebug-compilation-dir=/",
        "-ferror-limit=5", "-fno-crash-diagnostics", "-emit-llvm", "-c");
    for (; *common; common++)
        g_ptr_array_add(line, (char *)*common);
    for (; *fixed; fixed++)
        g_ptr_array_add(line, (char *)*fixed);
    g_ptr_array_extend(line, sources->macros, NULL, NULL);
    if (is_opencl)
        g_ptr_array_extend(line, sources->language, NULL, NULL);
    return build_compile(build, TOOL_CLANG, (const char *const *)line->pdata, error);
}

// The values are the same with and without these, which only make the host faster.
static const char *host_features(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return "-march=x86-64-v3";
#endif
    return "-O2";
}

static bool make(Build *build, const void *context, GError **error) {
    g_auto(GStrv) names =
        g_strsplit("-cl-ext=-all __cl_clang_function_pointers " COMPILER_EXTENSIONS, " ", -1);
    g_autofree char *extensions = g_strjoinv(",+", names);
    const Sources *sources = context;
    g_autofree char *folder = g_path_get_dirname(sources->path);
    g_autoptr(GStrvBuilder) pass = g_strv_builder_new();
    g_strv_builder_add_many(pass, "opencl", "source.bc", "kernel.bc", "summary.json",
                            sources->entry, sources->fusion, NULL);
    if (!build_write(build, "tilesim_prelude.h", opencl_prelude, error) ||
        !build_write(build, "tilesim_native.h", opencl_native, error) ||
        !compile(build, sources,
                 ARGUMENTS("-target", "spir64", "-cl-std=CL1.2", "-Xclang", extensions,
                           "-cl-kernel-arg-info", "-g", "-D__OPENCL_VERSION__=120", "-include",
                           "tilesim_prelude.h", "-I", folder, "-x", "cl", sources->path, "-o",
                           "source.bc"),
                 true, error))
        return false;
    for (guint i = 0; i < sources->natives->len; i++) {
        g_autofree char *output = g_strdup_printf("native%u.bc", i);
        g_strv_builder_add(pass, output);
        if (!compile(build, sources,
                     ARGUMENTS("-gline-tables-only", "-ffp-contract=on", "-fno-math-errno",
                               "-fno-stack-protector", "-fPIC",
                               "-Werror=implicit-function-declaration",
                               "-Werror=source-uses-openmp", "-include", "tilesim_native.h", "-x",
                               "c", sources->natives->pdata[i], "-o", output),
                     false, error))
            return false;
    }
    g_auto(GStrv) line = g_strv_builder_end(pass);
    if (!build_run(build, TOOL_LLVM, (const char *const *)line, error))
        return g_path_is_absolute((*error)->message) ? false
                                                     : mark_prefix(sources->entry_mark, error);
    return build_run(build, TOOL_CLANG,
                     ARGUMENTS("-O2", host_features(), "-ffp-contract=off", "-fno-vectorize",
                               "-fno-slp-vectorize", "-fno-unroll-loops", "-fPIC", "-shared",
                               "-nostartfiles", "kernel.bc", "-o", "kernel.so", "-lm"),
                     error);
}

static Program *open_program(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    Program program = {json_load_file(path, 0, NULL), .library = source_open(folder, error)};
    if (!program.library || !program.summary) {
        json_decref(program.summary);
        if (program.library)
            error_set(error, STATUS_HOST_FAULT, "%s is damaged: remove its folder", path);
        return NULL;
    }
    program.steps = g_new(Step *, (size_t)summary_integer(program.summary, "steps"));
    for (int i = 0; i < summary_integer(program.summary, "steps"); i++) {
        g_autofree char *symbol = g_strdup_printf("tilesim_step_%d", i);
        program.steps[i] = (Step *)dlsym(program.library, symbol);
    }
    return g_memdup2(&program, sizeof program);
}

static const Program *load(ts_plan *plan, GError **error) {
    static GHashTable *programs; // by folder
    g_autoptr(GPtrArray) macros = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) language = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) natives = g_ptr_array_new_with_free_func(g_free);
    const Value *entry = &settings_find(plan->problem, "entry")->value;
    Sources sources = {plan->kernel->name,
                       entry->known ? entry->text : "",
                       plan->machine->pe.fma ? "fused" : "unfused",
                       entry->node ? entry->node->mark : plan->mark,
                       macros,
                       language,
                       natives};
    if (!read_options(&sources, settings_find(plan->problem, "options"), error) ||
        !read_defines(&sources, settings_find(plan->problem, "defines")->value.node, error) ||
        !read_natives(&sources, settings_find(plan->problem, "link"), error))
        return NULL;
    g_autoptr(GPtrArray) key = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *parts[] = {"opencl", sources.path, sources.entry, sources.fusion, host_features()};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_ptr_array_add(key, (char *)parts[i]);
    g_ptr_array_extend(key, macros, NULL, NULL);
    g_ptr_array_extend(key, language, NULL, NULL);
    g_ptr_array_extend(key, natives, NULL, NULL);
    g_autofree char *folder = build_cached((const char *const *)key->pdata, make, &sources, error);
    if (!programs)
        programs = g_hash_table_new(g_str_hash, g_str_equal);
    Program *program = folder ? g_hash_table_lookup(programs, folder) : NULL;
    if (folder && !program && (program = open_program(folder, error)))
        g_hash_table_insert(programs, g_steal_pointer(&folder), program);
    return program;
}

const Program *program_load(ts_plan *plan) {
    const Program *program = load(plan, &plan->refusal);
    if (!program)
        plan_escape(plan);
    Value *entry = &settings_find(plan->problem, "entry")->value;
    entry->known = true;
    entry->text = g_intern_string(summary_text(program->summary, "entry"));
    return program;
}

const void *program_data(const Program *program, size_t object) {
    g_autofree char *symbol = g_strdup_printf("tilesim_data_%zu", object);
    return dlsym(program->library, symbol);
}
