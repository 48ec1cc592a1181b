#include "study/experiment/stage/catalogue.h"

#include "frontends/c/kernel.h"
#include "frontends/opencl/host/kernel.h"
#include "frontends/toolchain/source.h"

#define KERNEL(name) extern const ts_kernel name##_kernel;
#include "generated/kernels.h"
#undef KERNEL

const ts_kernel *const catalogue_kernels[] = {
#define KERNEL(name) &name##_kernel,
#include "generated/kernels.h"
#undef KERNEL
    NULL,
};

const ts_kernel *catalogue_find(const char *name) {
    const ts_kernel *const *kernel = catalogue_kernels;
    while (*kernel && !names_match((*kernel)->name, name))
        kernel++;
    return *kernel;
}

bool catalogue_is_file(const char *name) {
    return g_regex_match_simple(C_FILE "|" OPENCL_FILE, name, G_REGEX_RAW, 0) ||
           source_is_cplusplus(name);
}

static const ts_kernel *read_file(const Node *stage, const Node *name, GError **error) {
    g_autofree char *path = node_path(name);
    if (!source_expect_supported(path, error)) {
        mark_prefix(name->mark, error);
        return NULL;
    }
    return g_regex_match_simple(OPENCL_FILE, path, G_REGEX_RAW, 0) ? opencl_kernel_new(path, stage)
                                                                   : c_kernel_load(path, error);
}

const ts_kernel *catalogue_read(const Node *stage, GError **error) {
    const Node *name = node_get(stage, "kernel");
    if (!node_expect(name, NODE_SCALAR, "kernel", error))
        return NULL;
    if (catalogue_is_file(name->text))
        return read_file(stage, name, error);
    const ts_kernel *kernel = catalogue_find(name->text);
    if (kernel)
        return kernel;
    const char *names[G_N_ELEMENTS(catalogue_kernels)] = {0};
    for (size_t i = 0; catalogue_kernels[i]; i++)
        names[i] = catalogue_kernels[i]->name;
    g_autofree char *hint = error_hint(name->text, names);
    mark_fail(name->mark, error, "unknown kernel '%s'%s", name->text, hint);
    return NULL;
}

void catalogue_release(const ts_kernel *kernel) {
    if (kernel->driver)
        opencl_kernel_free(kernel);
    else if (catalogue_is_file(kernel->name))
        c_kernel_free(kernel);
}

bool catalogue_may_keep_state(const ts_kernel *kernel) {
    return g_regex_match_simple(C_FILE, kernel->name, G_REGEX_RAW, 0) && !kernel->keeps_no_state;
}
