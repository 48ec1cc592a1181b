#include "frontends/toolchain/build.h"

#include "sim/data/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { KEPT_SECONDS = 30 * 24 * 3600, MOST_SOURCE_BYTES = 64 << 20 };

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

// Where the results are of a build that read these files, as they are now.
static char *folder_for(const char *root, const GChecksum *key, char *const *inputs) {
    g_autoptr(GChecksum) sum = g_checksum_copy(key);
    for (; *inputs; inputs++) {
        g_autoptr(GBytes) bytes = file_read(*inputs, MOST_SOURCE_BYTES, NULL);
        g_autofree char *digest =
            bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes) : NULL;
        add_text(sum, *inputs);
        add_text(sum, digest ? digest : "");
    }
    return g_build_filename(root, g_checksum_get_string(sum), NULL);
}

// A file, or a folder of files.
static void remove_entry(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_remove(path);
}

static void remove_old_entries(const char *root) {
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(root, name, NULL);
        GStatBuf entry;
        if (g_lstat(path, &entry) == 0 && !S_ISLNK(entry.st_mode) &&
            entry.st_mtime < time(NULL) - KEPT_SECONDS)
            remove_entry(path);
    }
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *keep(Build *build, const char *root, const GChecksum *key, const char *list_path,
                  GError **error) {
    guint count;
    g_autofree char **inputs = (char **)g_hash_table_get_keys_as_array(build->inputs, &count);
    qsort(inputs, count, sizeof *inputs, compare_paths);
    g_autofree char *folder = folder_for(root, key, inputs), *list = g_strjoinv("\n", inputs);
    // If another process got there first, its results are as good.
    g_rename(build->folder, folder);
    return file_write(list_path, list, strlen(list), error) ? g_steal_pointer(&folder) : NULL;
}

char *build_cached(const char *const *key, Recipe recipe, const void *context, GError **error) {
    g_autofree char *root = g_build_filename(g_get_user_cache_dir(), "tilesim", NULL);
    g_autofree char *identity = tools_identity(), *list = NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, identity);
    for (; *key; key++)
        add_text(sum, *key);
    g_autofree char *stem = folder_for(root, sum, (char *[]){NULL});
    g_autofree char *list_path = g_strconcat(stem, ".inputs", NULL);
    if (g_file_get_contents(list_path, &list, NULL, NULL)) {
        g_auto(GStrv) inputs = g_strsplit(list, "\n", 0);
        g_autofree char *folder = folder_for(root, sum, inputs);
        if (g_file_test(folder, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&folder);
    }
    remove_old_entries(root);
    g_autofree char *scratch = g_build_filename(root, "new-XXXXXX", NULL);
    if (g_mkdir_with_parents(root, 0700) != 0 || !g_mkdtemp(scratch)) {
        error_set(error, STATUS_HOST_FAULT,
                  "cannot keep compiled code in %s: %s (XDG_CACHE_HOME chooses another place)",
                  root, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Build build = {scratch, inputs};
    char *folder =
        recipe(&build, context, error) ? keep(&build, root, sum, list_path, error) : NULL;
    remove_entry(scratch);
    return folder;
}

// A make rule, in which a backslash guards a space, a '#' or a line's end, and '$' is doubled.
static void note_inputs(Build *build, const char *rule) {
    g_autoptr(GString) path = g_string_new(NULL);
    for (const char *at = rule; *at; at++) {
        if (!strchr(" \n", *at)) {
            at += (*at == '\\' && at[1] && strchr(" #", at[1])) || (*at == '$' && at[1] == '$');
            g_string_append_c(path, *at);
            continue;
        }
        if (g_path_is_absolute(path->str) && !g_str_has_prefix(path->str, build->folder))
            g_hash_table_add(build->inputs, g_strdup(path->str));
        g_string_truncate(path, 0);
    }
}

bool build_compile(Build *build, Tool compiler, const char *const *arguments, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-MMD", "-MF", "inputs.d", "-MT", "inputs", NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) line = g_strv_builder_end(builder);
    if (!build_run(build, compiler, (const char *const *)line, error))
        return false;
    g_autofree char *path = g_build_filename(build->folder, "inputs.d", NULL), *rule = NULL;
    if (!g_file_get_contents(path, &rule, NULL, NULL))
        return error_set(error, STATUS_HOST_FAULT, "the compiler did not say which files it read");
    note_inputs(build, rule);
    return true;
}

bool build_run(Build *build, Tool tool, const char *const *arguments, GError **error) {
    return tool_run(tool, build->folder, arguments, error);
}

bool build_write(Build *build, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(build->folder, name, NULL);
    return file_write(path, text, strlen(text), error);
}
