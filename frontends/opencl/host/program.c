#include "frontends/opencl/host/program.h"

#include "frontends/toolchain/source.h"
#include "sim/helper.h"

#include <dlfcn.h>

typedef struct {
    const Bitcode *bitcode;
    const char *entry, *fusion;
} Wanted;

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
    const Wanted *wanted = context;
    const Bitcode *bitcode = wanted->bitcode;
    g_autoptr(GStrvBuilder) pass = g_strv_builder_new();
    g_strv_builder_add(pass, "opencl");
    if (!bitcode_write(build, bitcode->opencl, "opencl", pass, error))
        return false;
    g_strv_builder_add_many(pass, "kernel.bc", "summary.json", wanted->entry, wanted->fusion,
                            bitcode->relaxed, bitcode->relaxed_in_c, NULL);
    if (!bitcode_write(build, bitcode->natives, "native", pass, error))
        return false;
    g_auto(GStrv) line = g_strv_builder_end(pass);
    // The kernel calls back into this code. If that is in a library, the kernel must name it.
    return build_run(build, TOOL_LLVM, (const char *const *)line, error) &&
           build_run(build, TOOL_CLANG,
                     ARGUMENTS("-O2", host_features(), "-ffp-contract=off", "-fno-vectorize",
                               "-fno-slp-vectorize", "-fno-unroll-loops", "-fPIC", "-shared",
                               "-nostartfiles", "kernel.bc", "-o", "kernel.so", "-lm",
                               helper_own_library()),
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

OpenclProgram *opencl_program_load(const Bitcode *bitcode, const char *entry, bool is_fused,
                                   GError **error) {
    Wanted wanted = {bitcode, entry, is_fused ? "fused" : "unfused"};
    g_autofree char *opencl = bitcode_digest(bitcode->opencl);
    g_autofree char *natives = bitcode_digest(bitcode->natives);
    g_autofree char *folder =
        build_cached(ARGUMENTS("opencl", opencl, natives, entry, wanted.fusion, bitcode->relaxed,
                               bitcode->relaxed_in_c, host_features(), helper_own_library()),
                     make, &wanted, error);
    return folder ? open_program(folder, error) : NULL;
}

typedef struct {
    const Bitcode *bitcode;
    const char *entry;
    bool is_fused;
    GThread *thread;
    OpenclProgram *program;
    GError *error;
} Loading;

static void *load(void *item) {
    Loading *loading = item;
    loading->program =
        opencl_program_load(loading->bitcode, loading->entry, loading->is_fused, &loading->error);
    return NULL;
}

// Nearly all the time goes to other processes, so each kernel has a thread to wait for them. A
// GThreadPool would hang in a child of fork.
static void load_all(Loading *loadings, guint count) {
    guint at_once = g_get_num_processors();
    for (guint i = 0; i < count + at_once; i++) {
        if (i >= at_once)
            g_thread_join(loadings[i - at_once].thread);
        if (i < count)
            loadings[i].thread = g_thread_new("tilesim", load, &loadings[i]);
    }
}

GPtrArray *opencl_programs_load(Bitcode *bitcode, bool is_fused, GError **error) {
    g_auto(GStrv) entries = bitcode_link(bitcode, error);
    if (!entries)
        return NULL;
    guint count = g_strv_length(entries);
    g_autofree Loading *loadings = g_new(Loading, count);
    for (guint i = 0; i < count; i++)
        loadings[i] = (Loading){bitcode, entries[i], .is_fused = is_fused};
    load_all(loadings, count);

    g_autoptr(GPtrArray) programs =
        g_ptr_array_new_with_free_func((GDestroyNotify)opencl_program_free);
    GError *first = NULL;
    for (guint i = 0; i < count; i++) {
        if (loadings[i].program)
            g_ptr_array_add(programs, loadings[i].program);
        else if (first)
            g_error_free(loadings[i].error);
        else
            first = loadings[i].error;
    }
    if (first)
        g_propagate_error(error, first);
    return first ? NULL : g_steal_pointer(&programs);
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
