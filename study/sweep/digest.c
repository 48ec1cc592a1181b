#include "study/sweep/digest.h"

#include "sim/config/yaml.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    GChecksum *sum;
    GHashTable *files;
} Walk;

static Digest finish(GChecksum *sum) {
    Digest digest;
    g_strlcpy(digest.hex, g_checksum_get_string(sum), sizeof digest.hex);
    g_checksum_free(sum);
    return digest;
}

Digest digest_of_file(const char *path) {
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    FILE *file = fopen(path, "re");
    guchar block[65536];
    while (file && !feof(file) && !ferror(file))
        g_checksum_update(sum, block, (gssize)fread(block, 1, sizeof block, file));
    if (file)
        fclose(file);
    return finish(sum);
}

static void add_text(Walk *walk, const char *text) {
    g_checksum_update(walk->sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_file(Walk *walk, const char *path, bool is_machine);

static void add_includes(Walk *walk, const char *path) {
    g_autofree char *text = NULL, *directory = g_path_get_dirname(path);
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autoptr(GRegex) include =
        g_regex_new("#\\s*include\\s*\"([^\"\\n]+)\"", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *header = g_canonicalize_filename(name, directory);
        add_file(walk, header, false);
    }
}

// `key` is the dotted key that the node is the value of.
static void add_node(Walk *walk, const Node *node, const char *key) {
    add_text(walk, key);
    add_text(walk, node->text ? node->text : "");
    for (guint i = 0; i < node_count(node); i++) {
        const Node *child = node_at(node, i);
        g_autofree char *name = g_ascii_strdown(child->key ? child->key : "", -1);
        g_autofree char *inner = g_strconcat(key, child->key && *key ? "." : "", name, NULL);
        add_node(walk, child, inner);
    }
    double number;
    bool is_written = strstr(key, "outputs.") && !g_str_has_suffix(key, ".expect");
    bool is_machine = g_str_has_suffix(key, "machine") || g_str_has_suffix(key, "base");
    const char *rest = node->text ? number_parse(node->text, &number) : NULL;
    if (!node->text || is_written || (rest && !*rest) || !(is_machine || strchr(node->text, '.')))
        return;
    g_autofree char *path = node_path(node);
    add_file(walk, path, is_machine);
}

static void add_file(Walk *walk, const char *path, bool is_machine) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_hash_table_add(walk->files, g_strdup(path)))
        return;
    add_text(walk, digest_of_file(path).hex);
    if (is_machine) {
        g_autoptr(Node) machine = yaml_read_file(path, NULL);
        if (machine)
            add_node(walk, machine, "machine");
    } else if (g_regex_match_simple("\\.(c|cl|h|inc)$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        add_includes(walk, path);
    }
}

// A table's own bytes are covered with `sweep`, but its cells may name more files.
static void add_table_column(Walk *walk, const Points *points, guint index) {
    const PointColumn *column = points_column(points, index);
    int64_t rows = g_array_index(points->axis_sizes, int64_t, column->axis);
    for (int64_t row = 0; row < rows; row++) {
        g_autoptr(Node) value =
            points_value(points, row * points_stride(points, column->axis), index, NULL);
        add_node(walk, value, column->name);
    }
}

Digest digest_of_sweep(const Points *points, GHashTable *files) {
    Walk walk = {g_checksum_new(G_CHECKSUM_SHA256), files};
    add_text(&walk, TILESIM_VERSION);
    add_node(&walk, points->base, "");
    add_node(&walk, points->sweep, "");
    if (points->table)
        add_file(&walk, points->table->path, false);
    for (guint i = 0; i < points->columns->len; i++)
        if (points_column(points, i)->table_column >= 0 && !points_column(points, i)->is_label)
            add_table_column(&walk, points, i);
    return finish(walk.sum);
}
