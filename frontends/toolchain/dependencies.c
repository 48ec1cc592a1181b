// A compiler says which files it read, but not where it looked in vain. Those places are worked out
// here, generously: each name of a header, in each folder that any search may have passed through.
#include "frontends/toolchain/dependencies.h"

#include "sim/data/file.h"

#include <stdlib.h>
#include <string.h>

static GHashTable *set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Dependencies *dependencies_new(void) {
    Dependencies *dependencies = g_new(Dependencies, 1);
    *dependencies = (Dependencies){set_new(), set_new()};
    return dependencies;
}

void dependencies_free(Dependencies *dependencies) {
    g_hash_table_unref(dependencies->files);
    g_hash_table_unref(dependencies->places);
    g_free(dependencies);
}

// In a make rule a backslash guards a space, a '#' or a line's end, and '$' is doubled.
static GPtrArray *files_of_rule(const char *rule, const char *own_folder) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) path = g_string_new(NULL);
    for (const char *at = rule; *at; at++) {
        if (!strchr(" \n", *at)) {
            at += (*at == '\\' && at[1] && strchr(" #", at[1])) || (*at == '$' && at[1] == '$');
            g_string_append_c(path, *at);
            continue;
        }
        if (g_path_is_absolute(path->str) && !g_str_has_prefix(path->str, own_folder))
            g_ptr_array_add(files, g_strdup(path->str));
        g_string_truncate(path, 0);
    }
    return files;
}

char *dependencies_path_from_environment(void) {
    const char *user = g_getenv("CPATH"), *system = g_getenv("C_INCLUDE_PATH");
    return g_strconcat(user ? user : "", ":", system ? system : "", NULL);
}

static GHashTable *include_path(const char *const *arguments) {
    GHashTable *folders = set_new();
    for (; *arguments; arguments++)
        if (g_str_has_prefix(*arguments, "-I/"))
            g_hash_table_add(folders, g_strdup(*arguments + strlen("-I")));
    g_autofree char *path = dependencies_path_from_environment();
    g_auto(GStrv) parts = g_strsplit(path, ":", 0);
    for (char **part = parts; *part; part++)
        if (g_path_is_absolute(*part))
            g_hash_table_add(folders, g_strdup(*part));
    return folders;
}

// Adds the names that a file asks for, whether or not they were found. Its own folder is searched
// too, unless they are all in angle brackets.
static void add_requests(const char *file, const GRegex *request, GHashTable *names,
                         GHashTable *folders) {
    g_autofree char *text = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    size_t length;
    if (!g_file_get_contents(file, &text, &length, NULL))
        return;
    for (g_regex_match_full(request, text, (gssize)length, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *opening = g_match_info_fetch(match, 1);
        if (*opening != '<')
            g_hash_table_add(folders, g_path_get_dirname(file));
        g_autofree char *name = g_match_info_fetch(match, 2);
        if (name && *name)
            g_hash_table_add(names, g_steal_pointer(&name));
    }
}

// A name that a macro gave is in no #include, but the path of the file that was found ends in it.
static void add_names_of_found(const char *file, const char *const *folders, GHashTable *names) {
    g_hash_table_add(names, g_path_get_basename(file));
    for (; *folders; folders++) {
        const char *rest = g_str_has_prefix(file, *folders) ? file + strlen(*folders) : NULL;
        if (rest)
            g_hash_table_add(names, g_strdup(rest + strspn(rest, "/")));
    }
}

void dependencies_add(Dependencies *dependencies, const char *const *arguments, const char *rule,
                      const char *own_folder) {
    g_autoptr(GRegex) request =
        g_regex_new("(?:#[ \\t]*|__has_)(?:include|include_next|embed)\\b[ \\t(]*"
                    "([<\"]|)([^>\"\\n]*(?=[>\"]))?",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) files = files_of_rule(rule, own_folder);
    g_autoptr(GHashTable) folder_set = include_path(arguments);
    g_autoptr(GHashTable) name_set = set_new();
    for (guint i = 0; i < files->len; i++) {
        g_hash_table_add(dependencies->files, g_strdup(files->pdata[i]));
        add_requests(files->pdata[i], request, name_set, folder_set);
    }
    g_autofree const char **folders = dependencies_sorted(folder_set);
    for (guint i = 0; i < files->len; i++)
        add_names_of_found(files->pdata[i], folders, name_set);
    g_autofree const char **names = dependencies_sorted(name_set);
    for (const char **name = names; *name; name++) {
        if (g_path_is_absolute(*name))
            g_hash_table_add(dependencies->places, g_strdup(*name));
        for (const char **folder = folders; *folder; folder++)
            g_hash_table_add(dependencies->places, g_build_filename(*folder, *name, NULL));
    }
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char **dependencies_sorted(GHashTable *set) {
    guint count;
    const char **paths = (const char **)g_hash_table_get_keys_as_array(set, &count);
    qsort(paths, count, sizeof *paths, compare_paths);
    return paths;
}

// A line for each path, after a letter that says which set it is in.
enum { FILE_LETTER = 'F', PLACE_LETTER = 'P' };

static void append_set(GString *text, char letter, GHashTable *set) {
    g_autofree const char **paths = dependencies_sorted(set);
    for (const char **path = paths; *path; path++)
        g_string_append_printf(text, "%c%s\n", letter, *path);
}

bool dependencies_write(const Dependencies *dependencies, const char *path, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_set(text, FILE_LETTER, dependencies->files);
    append_set(text, PLACE_LETTER, dependencies->places);
    return file_write(path, text->str, text->len, error);
}

Dependencies *dependencies_read(const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    Dependencies *dependencies = dependencies_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line && **line; line++)
        g_hash_table_add(**line == FILE_LETTER ? dependencies->files : dependencies->places,
                         g_strdup(*line + 1));
    return dependencies;
}
