#include "study/experiment/relative_paths.h"

#include "frontends/opencl/host/sources.h"
#include "sim/config/embedded.h"
#include "sim/data/file.h"
#include "study/experiment/figures_json.h"

// Any other value, and a built-in kernel's name, stays as it is.
static void move_path(json_t *value, const char *destination) {
    const char *path = json_string_value(value);
    g_autofree char *relative =
        path && g_path_is_absolute(path) ? file_path_from(path, destination) : NULL;
    if (relative)
        json_string_set(value, relative);
}

// An entry is a path, or has one under `file`; and so is its `expect`.
static void move_entry(json_t *entry, const char *destination) {
    if (!entry)
        return;
    move_path(json_is_object(entry) ? json_object_get(entry, "file") : entry, destination);
    move_entry(json_object_get(entry, "expect"), destination);
}

static void move_entries(json_t *entries, const char *destination) {
    const char *name;
    json_t *entry;
    json_object_foreach(entries, name, entry)
        move_entry(entry, destination);
}

static char *folder_path_from(const char *folder, const char *destination) {
    g_autofree char *inside = g_build_filename(folder, "file", NULL);
    g_autofree char *relative = file_path_from(inside, destination);
    return g_path_get_dirname(relative);
}

// A resolved -I has its folder in the same word.
static void move_include_folders(json_t *options, const char *destination) {
    g_auto(GStrv) words = NULL;
    const char *text = json_string_value(options);
    if (!text || !strstr(text, "-I/") || !g_shell_parse_argv(text, NULL, &words, NULL))
        return;
    g_autoptr(GString) moved = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *folder =
            g_str_has_prefix(*word, "-I/") ? folder_path_from(*word + 2, destination) : NULL;
        g_autofree char *option = folder ? g_strconcat("-I", folder, NULL) : g_strdup(*word);
        option_append(moved, option);
    }
    json_string_set(options, moved->str);
}

static void move_stage(json_t *stage, const char *destination) {
    json_t *problem = json_object_get(stage, "problem");
    json_t *linked = json_object_get(problem, "link");
    move_path(json_object_get(stage, "kernel"), destination);
    move_entries(json_object_get(stage, "inputs"), destination);
    move_entries(json_object_get(stage, "outputs"), destination);
    for (size_t i = 0; i < json_array_size(linked); i++)
        move_path(json_array_get(linked, i), destination);
    move_include_folders(json_object_get(problem, "options"), destination);
    move_include_folders(json_object_get(problem, "link_options"), destination);
}

json_t *experiment_with_relative_paths(const json_t *resolved, const char *destination) {
    json_t *experiment = json_deep_copy(resolved);
    json_t *stages = json_object_get(experiment, "stages");
    if (!stages)
        move_stage(experiment, destination);
    for (size_t i = 0; i < json_array_size(stages); i++)
        move_stage(json_array_get(stages, i), destination);
    return experiment;
}

json_t *machine_with_relative_path(const Node *machine, const char *destination) {
    if (machine->kind == NODE_MAP) {
        json_t *map = node_to_json(machine);
        const Node *base = node_get(machine, "base");
        if (base)
            json_object_set_new(map, base->key, machine_with_relative_path(base, destination));
        return map;
    }
    g_autoptr(Node) preset = embedded_read("machines", machine->text);
    g_autofree char *file = node_path(machine);
    g_autofree char *relative = preset ? NULL : file_path_from(file, destination);
    return text_to_json(preset ? machine->text : relative);
}
