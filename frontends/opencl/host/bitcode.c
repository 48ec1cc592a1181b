#include "frontends/opencl/host/bitcode.h"

#include "frontends/opencl/host/headers.h"
#include "frontends/opencl/host/limits.h"
#include "frontends/opencl/host/natives.h"

Bitcode *bitcode_new(void) {
    Bitcode bitcode = {
        .opencl = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .natives = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .relaxed = "nothing",
        .relaxed_in_c = "nothing",
    };
    return g_memdup2(&bitcode, sizeof bitcode);
}

void bitcode_free(Bitcode *bitcode) {
    g_ptr_array_unref(bitcode->opencl);
    g_ptr_array_unref(bitcode->natives);
    g_free(bitcode->warnings);
    g_free(bitcode);
}

static void add_words(GPtrArray *line, const char *const *words) {
    for (; *words; words++)
        g_ptr_array_add(line, (char *)*words);
}

static bool compile_without(DialectParts left_out, Build *build, const Sources *sources,
                            const char *const *own, bool is_opencl, GError **error) {
    g_autoptr(GPtrArray) line = g_ptr_array_new_null_terminated(0, NULL, true);
    const char *const *common = ARGUMENTS(
        "-O2", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-fno-finite-loops",
        "-fno-delete-null-pointer-checks", "-fno-discard-value-names", "-fdebug-compilation-dir=/",
        "-ferror-limit=5", "-Wno-psabi", "-fno-crash-diagnostics", "-emit-llvm", "-c");
    // Later clangs refuse what clang 14 only warns of.
    const char *const *lenient = ARGUMENTS("-Wno-error=implicit-int", "-Wno-error=int-conversion",
                                           "-Wno-error=incompatible-pointer-types",
                                           "-Wno-error=incompatible-function-pointer-types");
    bool is_strict = is_opencl && g_ptr_array_find_with_equal_func(sources->language, "-Werror",
                                                                   g_str_equal, NULL);
    add_words(line, common);
    if (!is_strict)
        add_words(line, lenient);
    headers_include(line, is_opencl, left_out);
    // The source's own folder is searched before those of the options.
    g_autofree char *folder = g_path_get_dirname(sources->path);
    g_autofree char *beside_source = g_strconcat("-I", folder, NULL);
    if (is_opencl)
        g_ptr_array_add(line, beside_source);
    g_ptr_array_extend(line, sources->macros, NULL, NULL);
    add_words(line, own);
    return build_compile(build, TOOL_CLANG, (const char *const *)line->pdata, error);
}

// A source may define names of Kalray's dialect itself, so as to run where they are missing. It
// then clashes with that part of ours, and is compiled again without it.
static bool compile(Build *build, const Sources *sources, const char *const *own, bool is_opencl,
                    GError **error) {
    DialectParts left_out = 0;
    g_autoptr(GError) first = NULL;
    for (;;) {
        g_autoptr(GError) failure = NULL;
        if (compile_without(left_out, build, sources, own, is_opencl, &failure))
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

static bool compile_opencl(Build *build, const Sources *sources, GError **error) {
    g_auto(GStrv) names =
        g_strsplit("-cl-ext=-all __cl_clang_function_pointers " COMPILER_EXTENSIONS, " ", -1);
    g_autofree char *extensions = g_strjoinv(",+", names);
    g_autoptr(GPtrArray) line = g_ptr_array_new_null_terminated(0, NULL, true);
    add_words(line, ARGUMENTS("-target", "spir64", "-cl-std=CL1.2", "-Xclang", extensions,
                              "-cl-kernel-arg-info", "-g", "-D__OPENCL_VERSION__=120"));
    g_ptr_array_extend(line, sources->language, NULL, NULL);
    add_words(line, ARGUMENTS("-x", "cl", sources->path, "-o", "opencl0.bc"));
    return compile(build, sources, (const char *const *)line->pdata, true, error);
}

static bool compile_native(Build *build, const Sources *sources, guint index, GError **error) {
    g_auto(GStrv) arguments = natives_arguments(sources, sources->natives->pdata[index]);
    g_autofree char *output = g_strdup_printf("native%u.bc", index);
    g_autoptr(GPtrArray) line = g_ptr_array_new_null_terminated(0, NULL, true);
    add_words(line, (const char *const *)arguments);
    add_words(line, ARGUMENTS("-o", output));
    return compile(build, sources, (const char *const *)line->pdata, false, error) ||
           natives_explain(error);
}

static bool compile_all(Build *build, const void *context, GError **error) {
    const Sources *sources = context;
    if (!headers_write(build, error) || !compile_opencl(build, sources, error))
        return false;
    for (guint i = 0; i < sources->natives->len; i++)
        if (!compile_native(build, sources, i, error))
            return false;
    return build_write(build, "warnings.txt", build->warnings->str, error);
}

static bool read_modules(GPtrArray *modules, const char *folder, const char *name, guint count,
                         GError **error) {
    for (guint i = 0; i < count; i++) {
        g_autofree char *file = g_strdup_printf("%s%u.bc", name, i);
        GBytes *module = build_read(folder, file, error);
        if (!module)
            return false;
        g_ptr_array_add(modules, module);
    }
    return true;
}

Bitcode *bitcode_compile(const Sources *sources, GError **error) {
    g_autoptr(GPtrArray) key = g_ptr_array_new_null_terminated(0, NULL, true);
    add_words(key, ARGUMENTS("bitcode", sources->path));
    GPtrArray *lists[] = {sources->macros, sources->language, sources->natives, sources->c_options};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_add(key, "");
        g_ptr_array_extend(key, lists[i], NULL, NULL);
    }
    g_autofree char *folder =
        build_cached((const char *const *)key->pdata, compile_all, sources, error);
    g_autoptr(Bitcode) bitcode = bitcode_new();
    bitcode->relaxed = sources->relaxed;
    bitcode->relaxed_in_c = sources->relaxed_in_c;
    if (!folder || !read_modules(bitcode->opencl, folder, "opencl", 1, error) ||
        !read_modules(bitcode->natives, folder, "native", sources->natives->len, error) ||
        !(bitcode->warnings = build_read_text(folder, "warnings.txt", error)))
        return NULL;
    return g_steal_pointer(&bitcode);
}

static void add_modules(GPtrArray *modules, const char **relaxed, const GPtrArray *more,
                        const char *relaxed_in_more) {
    if (more->len && !g_str_equal(*relaxed, relaxed_in_more))
        *relaxed = modules->len ? "nothing" : relaxed_in_more;
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(modules, g_bytes_ref(more->pdata[i]));
}

void bitcode_add(Bitcode *bitcode, const Bitcode *more) {
    add_modules(bitcode->opencl, &bitcode->relaxed, more->opencl, more->relaxed);
    add_modules(bitcode->natives, &bitcode->relaxed_in_c, more->natives, more->relaxed_in_c);
}

static bool link_opencl(Build *build, const void *modules, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "kernels", "opencl0.bc", "linked0.bc", "kernels.txt", NULL);
    if (!bitcode_write(build, modules, "opencl", builder, error))
        return false;
    g_auto(GStrv) line = g_strv_builder_end(builder);
    return build_run(build, TOOL_LLVM, (const char *const *)line, error);
}

GStrv bitcode_link(Bitcode *bitcode, GError **error) {
    g_autofree char *digest = bitcode_digest(bitcode->opencl);
    g_autofree char *folder =
        build_cached(ARGUMENTS("link", digest), link_opencl, bitcode->opencl, error);
    g_autofree char *names = folder ? build_read_text(folder, "kernels.txt", error) : NULL;
    if (!names)
        return NULL;
    g_ptr_array_set_size(bitcode->opencl, 0);
    return read_modules(bitcode->opencl, folder, "linked", 1, error) ? g_strsplit(names, "\n", -1)
                                                                     : NULL;
}

bool bitcode_write(Build *build, const GPtrArray *modules, const char *name, GStrvBuilder *files,
                   GError **error) {
    for (guint i = 0; i < modules->len; i++) {
        g_autofree char *file = g_strdup_printf("%s%u.bc", name, i);
        g_strv_builder_add(files, file);
        if (!build_write_bytes(build, file, modules->pdata[i], error))
            return false;
    }
    return true;
}

char *bitcode_digest(const GPtrArray *modules) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < modules->len; i++) {
        size_t bytes;
        const guchar *data = g_bytes_get_data(modules->pdata[i], &bytes);
        g_checksum_update(sum, data, (gssize)bytes);
    }
    return g_strdup(g_checksum_get_string(sum));
}
