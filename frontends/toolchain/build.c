#include "frontends/toolchain/build.h"

#include "sim/data/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <time.h>
#include <utime.h>

enum { KEPT_SECONDS = 30 * 24 * 3600, MOST_SOURCE_BYTES = 64 << 20 };

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

// Every source and header of a build passes through here, whether or not the cache has it.
static void add_files(GChecksum *sum, GHashTable *files) {
    g_autofree const char **paths = dependencies_sorted(files);
    for (const char **path = paths; *path; path++) {
        g_autoptr(GBytes) bytes = file_read(*path, MOST_SOURCE_BYTES, NULL);
        g_autofree char *digest =
            bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes) : NULL;
        add_text(sum, *path);
        add_text(sum, digest ? digest : "");
    }
}

static void add_places(GChecksum *sum, GHashTable *places) {
    g_autofree const char **paths = dependencies_sorted(places);
    for (const char **path = paths; *path; path++)
        if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            add_text(sum, *path);
}

// Where the results are of a build with these dependencies, as they are now.
static char *folder_for(const char *root, const GChecksum *key, const Dependencies *dependencies) {
    g_autoptr(GChecksum) sum = g_checksum_copy(key);
    add_files(sum, dependencies->files);
    add_places(sum, dependencies->places);
    return g_build_filename(root, g_checksum_get_string(sum), NULL);
}

// Where the dependencies are listed of the last build with this key.
static char *list_for(const char *root, const GChecksum *key) {
    g_autoptr(GChecksum) sum = g_checksum_copy(key);
    return g_strdup_printf("%s/%s.inputs", root, g_checksum_get_string(sum));
}

static void remove_old_entries(const char *root) {
    g_autoptr(GDir) folder = g_dir_open(root, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(root, name, NULL);
        GStatBuf entry;
        if (g_lstat(path, &entry) == 0 && !S_ISLNK(entry.st_mode) &&
            entry.st_mtime < time(NULL) - KEPT_SECONDS)
            file_remove_all(path);
    }
}

static char *keep(Build *build, const char *root, const GChecksum *key, const char *list,
                  GError **error) {
    g_autofree char *folder = folder_for(root, key, build->dependencies);
    // If another process got there first, its results are as good.
    g_rename(build->folder, folder);
    return dependencies_write(build->dependencies, list, error) ? g_steal_pointer(&folder) : NULL;
}

char *build_cached(const char *const *key, Recipe recipe, const void *context, GError **error) {
    g_autofree char *caches = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    g_autofree char *root = g_build_filename(caches, "tilesim", NULL);
    g_autofree char *identity = tools_identity();
    g_autofree char *include_path = dependencies_path_from_environment();
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, identity);
    add_text(sum, include_path);
    for (; *key; key++)
        add_text(sum, *key);
    g_autofree char *list = list_for(root, sum);
    g_autoptr(Dependencies) last = dependencies_read(list);
    g_autofree char *kept = last ? folder_for(root, sum, last) : NULL;
    if (kept && g_file_test(kept, G_FILE_TEST_IS_DIR)) {
        // What is in use is not old, and the next build must not remove it.
        g_utime(kept, NULL);
        g_utime(list, NULL);
        return g_steal_pointer(&kept);
    }
    remove_old_entries(root);
    g_autofree char *scratch = g_build_filename(root, "new-XXXXXX", NULL);
    if (g_mkdir_with_parents(root, 0700) != 0 || !g_mkdtemp(scratch)) {
        error_set(error, STATUS_HOST_FAULT,
                  "cannot keep compiled code in %s: %s (XDG_CACHE_HOME chooses another place)",
                  root, g_strerror(errno));
        return NULL;
    }
    g_autoptr(Dependencies) dependencies = dependencies_new();
    g_autoptr(GString) warnings = g_string_new(NULL);
    Build build = {scratch, dependencies, warnings};
    char *folder = recipe(&build, context, error) ? keep(&build, root, sum, list, error) : NULL;
    file_remove_all(scratch);
    return folder;
}

bool build_compile(Build *build, Tool compiler, const char *const *arguments, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-MD", "-MF", "inputs.d", "-MT", "inputs", NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) line = g_strv_builder_end(builder);
    if (!build_run(build, compiler, (const char *const *)line, error))
        return false;
    g_autofree char *path = g_build_filename(build->folder, "inputs.d", NULL), *rule = NULL;
    if (!g_file_get_contents(path, &rule, NULL, NULL))
        return error_set(error, STATUS_HOST_FAULT, "the compiler did not say which files it read");
    dependencies_add(build->dependencies, arguments, rule, build->folder);
    return true;
}

bool build_run(Build *build, Tool tool, const char *const *arguments, GError **error) {
    return tool_run(tool, build->folder, arguments, build->warnings, error);
}

bool build_write(Build *build, const char *name, const char *text, GError **error) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return build_write_bytes(build, name, bytes, error);
}

bool build_write_bytes(Build *build, const char *name, GBytes *bytes, GError **error) {
    g_autofree char *path = g_build_filename(build->folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static char *read_result(const char *folder, const char *name, size_t *bytes, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *data = NULL;
    if (!g_file_get_contents(path, &data, bytes, NULL))
        error_set(error, STATUS_HOST_FAULT, "%s is damaged: remove its folder", path);
    return data;
}

GBytes *build_read(const char *folder, const char *name, GError **error) {
    size_t bytes;
    char *data = read_result(folder, name, &bytes, error);
    return data ? g_bytes_new_take(data, bytes) : NULL;
}

char *build_read_text(const char *folder, const char *name, GError **error) {
    return read_result(folder, name, NULL, error);
}
