#include "sim/data/used_files.h"

#include <stdint.h>
#include <sys/stat.h>

static _Thread_local GHashTable *inputs;  // a set of identities
static _Thread_local GHashTable *outputs; // from an identity to the path that the user gave

void used_files_begin(void) {
    inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void used_files_end(void) {
    g_clear_pointer(&inputs, g_hash_table_unref);
    g_clear_pointer(&outputs, g_hash_table_unref);
}

static char *inode_of(const struct stat *status) {
    return g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

// The same for all of a file's names. A file that does not exist yet is known by its folder and its
// name. A device or a pipe has no identity, since writing to it replaces nothing.
static char *identity_of(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode) ? inode_of(&status) : NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    if (stat(folder, &status) != 0)
        return NULL;
    g_autofree char *inode = inode_of(&status), *name = g_path_get_basename(path);
    g_autofree char *escaped = g_strescape(name, NULL);
    return g_strconcat(inode, "/", escaped, NULL);
}

static bool refuse_replacing(const char *output, GError **error) {
    return error_set(error, STATUS_BAD_INPUT,
                     "%s: an output would replace this file, which the command reads", output);
}

static bool add_input(const char *identity, GError **error) {
    g_hash_table_add(inputs, g_strdup(identity));
    const char *output = g_hash_table_lookup(outputs, identity);
    return !output || refuse_replacing(output, error);
}

bool used_files_add_input(const char *path, GError **error) {
    g_autofree char *identity = inputs ? identity_of(path) : NULL;
    return !identity || add_input(identity, error);
}

bool used_files_expect_unread(const char *path, GError **error) {
    g_autofree char *identity = inputs ? identity_of(path) : NULL;
    return !identity || !g_hash_table_contains(inputs, identity) || refuse_replacing(path, error);
}

bool used_files_add_output(const char *path, GError **error) {
    if (!used_files_expect_unread(path, error))
        return false;
    char *identity = outputs ? identity_of(path) : NULL;
    return !identity || g_hash_table_insert(outputs, identity, g_strdup(path)) ||
           error_set(error, STATUS_BAD_INPUT, "%s: one output would replace another in this file",
                     path);
}

void used_files_forget_inputs(void) {
    if (inputs)
        g_hash_table_remove_all(inputs);
}

json_t *used_files_pack_inputs(void) {
    json_t *packed = json_array();
    g_autoptr(GList) identities = inputs ? g_hash_table_get_keys(inputs) : NULL;
    for (const GList *item = identities; item; item = item->next)
        json_array_append_new(packed, json_string(item->data));
    return packed;
}

bool used_files_add_packed_inputs(const json_t *packed, GError **error) {
    for (size_t i = 0; i < json_array_size(packed); i++)
        if (!add_input(json_string_value(json_array_get(packed, i)), error))
            return false;
    return true;
}
