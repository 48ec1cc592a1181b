#include "frontends/opencl/host/source_text.h"

static const char FILE_NAME[] = "program.cl";

// Of two headers with one name, the first counts.
static bool write_files(Build *build, const void *context, GError **error) {
    const GPtrArray *files = context;
    for (guint i = files->len; i > 0; i -= 2) {
        const char *name = files->pdata[i - 2];
        if (g_regex_match_simple("^/|(^|/)\\.\\.(/|$)|(^|/)\\.?$", name, G_REGEX_RAW, 0))
            return error_set(error, STATUS_BAD_INPUT,
                             "the header's name '%s' is no file within the source's folder", name);
        if (!build_write(build, name, files->pdata[i - 1], error))
            return false;
    }
    return true;
}

Bitcode *source_text_compile(const char *text, const GPtrArray *headers, Sources *sources,
                             GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(0, NULL, true);
    g_ptr_array_add(files, (char *)FILE_NAME);
    g_ptr_array_add(files, (char *)text);
    if (headers)
        g_ptr_array_extend(files, (GPtrArray *)headers, NULL, NULL);
    g_autofree char *folder =
        build_cached((const char *const *)files->pdata, write_files, files, error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    g_autofree char *directory = g_get_current_dir();
    g_ptr_array_add(sources->macros, g_strconcat("-I", directory, NULL));
    sources->path = path;
    Bitcode *bitcode = bitcode_compile(sources, error);
    sources->path = NULL;
    return bitcode;
}
