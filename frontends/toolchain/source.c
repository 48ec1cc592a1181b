#include "frontends/toolchain/source.h"

#include "sim/data/file.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

enum { MOST_SOURCE_BYTES = 16 << 20 };

#define LIBRARY_NAME "/kernel.so"

bool source_is_cplusplus(const char *path) {
    return g_regex_match_simple("\\.(cc|cpp|cxx|c\\+\\+|clcpp)$", path,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

char *source_read(const char *path, GError **error) {
    static const char *const refused[][2] = {
        {"OpenMP", "^[ \t]*#[ \t]*(pragma[ \t]+omp\\b|include[ \t]*[<\"]omp\\.h)"},
        {"Pthreads", "^[ \t]*#[ \t]*include[ \t]*[<\"](pthread|threads)\\.h"},
    };
    if (source_is_cplusplus(path)) {
        error_set(
            error, STATUS_BAD_INPUT,
            "%s: C++ is not supported as a kernel: link it to one in OpenCL C, with problem.link",
            path);
        return NULL;
    }
    g_autoptr(GBytes) bytes = file_read(path, MOST_SOURCE_BYTES, error);
    if (!bytes)
        return NULL;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_utf8_make_valid(size ? data : "", (gssize)size);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GRegex) regex = g_regex_new(refused[i][1], G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0, line = 1;
        if (!g_regex_match(regex, text, 0, &match))
            continue;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        while (start--)
            line += text[start] == '\n';
        error_set(error, STATUS_BAD_INPUT,
                  "%s:%d: %s is not supported in a kernel's own file: use tasks in a C kernel, or "
                  "link the file to a kernel in OpenCL C, with problem.link",
                  path, line, refused[i][0]);
        return NULL;
    }
    return g_steal_pointer(&text);
}

bool source_expect_supported(const char *path, GError **error) {
    g_autofree char *text = source_read(path, error);
    return text != NULL;
}

bool source_expect_readable(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, MOST_SOURCE_BYTES, error);
    return bytes != NULL;
}

void *source_open(const char *folder, GError **error) {
    // On the stack, because a constructor that crashes does not return here.
    char path[PATH_MAX];
    g_snprintf(path, sizeof path, "%s" LIBRARY_NAME, folder);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *cause = library ? NULL : dlerror(),
               *symbol = cause ? strstr(cause, "undefined symbol") : NULL;
    if (!library)
        error_set(error, symbol ? STATUS_BAD_INPUT : STATUS_HOST_FAULT,
                  "cannot load the kernel: %s", symbol ? symbol : cause);
    return library;
}

static int add_statics(struct dl_phdr_info *library, size_t size, void *snapshot) {
    (void)size;
    for (int i = 0; g_str_has_suffix(library->dlpi_name, LIBRARY_NAME) && i < library->dlpi_phnum;
         i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            snapshot_add_bytes(snapshot, (void *)start, segment->p_memsz); // NOLINT(*-int-to-ptr)
    }
    return 0;
}

void source_snapshot_statics(Snapshot *snapshot) {
    dl_iterate_phdr(add_statics, snapshot);
}
