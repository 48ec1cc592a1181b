#include "sim/data/formats/memory_files.h"

#include "sim/data/file.h"
#include "sim/data/formats/tensor_file.h"

static _Thread_local GHashTable *files; // from a name to its GBytes

bool memory_files_add(const char *name, GBytes *npy, GError **error) {
    if (!files)
        files =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return g_hash_table_insert(files, g_strdup(name), g_bytes_ref(npy)) ||
           error_set(error, STATUS_BAD_INPUT, "two arrays are named '%s'", name);
}

void memory_files_clear(void) {
    g_clear_pointer(&files, g_hash_table_unref);
}

static GBytes *find(const char *name, GError **error) {
    GBytes *npy = files ? g_hash_table_lookup(files, name) : NULL;
    if (npy)
        return npy;
    g_autofree gpointer *names = files ? g_hash_table_get_keys_as_array(files, NULL) : NULL;
    g_autofree char *hint = names ? error_hint(name, (const char *const *)names) : NULL;
    error_set(error, STATUS_BAD_INPUT, "no array named '%s' was given%s", name,
              hint ? hint
                   : " (Python and C give arrays: for a command, save it as a .npy file, and put "
                     "`file` in place of `array`)");
    return NULL;
}

Tensor *memory_file_read(const ReadOptions *options, Origin *origin, GPtrArray *notes,
                         GError **error) {
    GBytes *npy = find(options->array, error);
    if (!npy)
        return NULL;
    g_autofree char *label = g_strdup_printf("array '%s'", options->array);
    if (options->format) {
        error_set(error, STATUS_BAD_INPUT, "%s: `format` is for files", label);
        return NULL;
    }
    ReadOptions as_npy = *options;
    as_npy.format = "npy";
    g_autoptr(FILE) stream =
        fmemopen((void *)g_bytes_get_data(npy, NULL), g_bytes_get_size(npy), "r");
    return tensor_stream_read(stream, label, &as_npy, origin, notes, error);
}
