#include "study/catalogue.h"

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

const ts_kernel *catalogue_read(const Node *stage, GError **error) {
    const Node *name = node_get(stage, "kernel");
    if (!node_expect(name, NODE_SCALAR, "kernel", error))
        return NULL;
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
