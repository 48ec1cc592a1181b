#include "frontends/opencl/host/program.h"

#include "frontends/opencl/host/headers.h"
#include "frontends/opencl/host/limits.h"
#include "frontends/toolchain/build.h"
#include "frontends/toolchain/source.h"

#include <dlfcn.h>

static void add_words(GPtrArray *line, const char *const *words) {
    for (; *words; words++)
        g_ptr_array_add(line, (char *)*words);
}

static bool compile_without(DialectParts left_out, Build *build, const Sources *sources,
                            const char *const *fixed, bool is_opencl, GError **error) {
    g_autoptr(GPtrArray) line = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *const *common = ARGUMENTS(
        "-O2", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-fno-finite-loops",
        "-fno-delete-null-pointer-checks", "-fno-discard-value-names", "-fdebug-compilation-dir=/",
        "-ferror-limit=5", "-fno-crash-diagnostics", "-emit-llvm", "-c");
    // Later clangs refuse what clang 14 only warns of.
    const char *const *lenient = ARGUMENTS("-Wno-error=implicit-int", "-Wno-error=int-conversion",
                                           "-Wno-error=incompatible-pointer-types",
                                           "-Wno-error=incompatible-function-pointer-types");
    bool is_strict = is_opencl && g_ptr_array_find_with_equal_func(sources->language, "-Werror",
                                                                   g_str_equal, NULL);
    add_words(line, common);
    if (!is_strict)
        add_words(line, lenient);
    add_words(line, fixed);
    headers_include(line, is_opencl, left_out);
    g_ptr_array_extend(line, sources->macros, NULL, NULL);
    g_ptr_array_extend(line, is_opencl ? sources->language : sources->c_options, NULL, NULL);
    return build_compile(build, TOOL_CLANG, (const char *const *)line->pdata, error);
}

// A source may define names of Kalray's dialect itself, so as to run where they are missing. It
// then clashes with that part of ours, and is compiled again without it.
static bool compile(Build *build, const Sources *sources, const char *const *fixed, bool is_opencl,
                    GError **error) {
    DialectParts left_out = 0;
    g_autoptr(GError) first = NULL;
    for (;;) {
        g_autoptr(GError) failure = NULL;
        if (compile_without(left_out, build, sources, fixed, is_opencl, &failure))
            return true;
        DialectParts clashing = headers_named_in(failure->message) & ~left_out;
        if (!first)
            first = g_steal_pointer(&failure);
        if (!clashing)
            break;
        left_out |= clashing & -clashing;
    }
    g_propagate_error(error, g_steal_pointer(&first));
    return false;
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
    g_autofree char *beside_source = g_strconcat("-I", folder, NULL);
    g_autoptr(GStrvBuilder) pass = g_strv_builder_new();
    g_strv_builder_add_many(pass, "opencl", "source.bc", "kernel.bc", "summary.json",
                            sources->entry, sources->fusion, sources->relaxed,
                            sources->relaxed_in_c, NULL);
    if (!headers_write(build, error) ||
        !compile(build, sources,
                 ARGUMENTS("-target", "spir64", "-cl-std=CL1.2", "-Xclang", extensions,
                           "-cl-kernel-arg-info", "-g", "-D__OPENCL_VERSION__=120", beside_source,
                           "-x", "cl", sources->path, "-o", "source.bc"),
                 true, error))
        return false;
    for (guint i = 0; i < sources->natives->len; i++) {
        g_autofree char *output = g_strdup_printf("native%u.bc", i);
        g_strv_builder_add(pass, output);
        if (!compile(build, sources,
                     ARGUMENTS("-gline-tables-only", "-ffp-contract=on", "-fno-math-errno",
                               "-fno-stack-protector", "-fPIC",
                               "-Werror=implicit-function-declaration",
                               "-Werror=source-uses-openmp", "-x", "c", sources->natives->pdata[i],
                               "-o", output),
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

static OpenclProgram *open_program(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    OpenclProgram program = {.library = source_open(folder, error)};
    if (!program.library || !summary_read(&program.summary, path, error))
        return NULL;
    program.steps = g_new(Step *, (size_t)program.summary.step_count);
    for (int i = 0; i < program.summary.step_count; i++) {
        g_autofree char *symbol = g_strdup_printf("tilesim_step_%d", i);
        program.steps[i] = (Step *)dlsym(program.library, symbol);
    }
    return g_memdup2(&program, sizeof program);
}

OpenclProgram *opencl_program_load(const Sources *sources, GError **error) {
    g_autoptr(GPtrArray) key = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *parts[] = {"opencl",         sources->path,         sources->entry, sources->fusion,
                           sources->relaxed, sources->relaxed_in_c, host_features()};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_ptr_array_add(key, (char *)parts[i]);
    g_ptr_array_extend(key, sources->macros, NULL, NULL);
    g_ptr_array_extend(key, sources->language, NULL, NULL);
    g_ptr_array_extend(key, sources->natives, NULL, NULL);
    g_ptr_array_extend(key, sources->c_options, NULL, NULL);
    g_autofree char *folder = build_cached((const char *const *)key->pdata, make, sources, error);
    return folder ? open_program(folder, error) : NULL;
}

void opencl_program_free(OpenclProgram *program) {
    summary_clear(&program->summary);
    dlclose(program->library);
    g_free(program->steps);
    g_free(program);
}

const void *opencl_program_data(const OpenclProgram *program, size_t object) {
    g_autofree char *symbol = g_strdup_printf("tilesim_data_%zu", object);
    return dlsym(program->library, symbol);
}
