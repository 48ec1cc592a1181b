// Built on libyaml's events, not its documents, so that limits apply before the work is done.
#include "sim/config/yaml.h"

#include "sim/data/file.h"

#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    Mark origin;
    const char *text;
    size_t length;
    GHashTable *anchors;
    size_t weight; // of all that has been built, in nodes
    GError **error;
} Reader;

static Mark mark_at(const Reader *reader, yaml_mark_t place) {
    Mark mark = reader->origin;
    if (mark.line) {
        mark.line = (int)place.line + 1;
        mark.column = (int)place.column + 1;
    }
    return mark;
}

// The parser's own message does not name what pasting or an editor left unseen.
static const char *hint_for(const Reader *reader) {
    static const char *const hints[][2] = {
        {"\n\t", " (indent with spaces, not tabs)"},
        {"\u00a0", " (the file has a no-break space: type a plain one)"},
        {"```", " (remove the ``` lines)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (g_strstr_len(reader->text, (gssize)reader->length, hints[i][0]))
            return hints[i][1];
    return "";
}

static bool advance(Reader *reader) {
    yaml_event_delete(&reader->event);
    const yaml_parser_t *parser = &reader->parser;
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return mark_fail(mark_at(reader, parser->mark), reader->error,
                         "not UTF-8 text: %s at byte %zu", parser->problem, parser->problem_offset);
    return mark_fail(mark_at(reader, parser->problem_mark), reader->error,
                     "not valid YAML: %s%s%s%s", parser->problem, parser->context ? " " : "",
                     parser->context ? parser->context : "", hint_for(reader));
}

// Long text counts as several nodes, so that aliases cannot multiply it without bound.
static size_t own_weight(const Node *node) {
    return 1 + ((node->text ? strlen(node->text) : 0) + (node->key ? strlen(node->key) : 0)) / 128;
}

static bool weigh(Reader *reader, const Node *node, int depth, Mark mark) {
    if (depth > YAML_MAX_DEPTH)
        return mark_fail(mark, reader->error, "nested more than %d deep", YAML_MAX_DEPTH);
    if ((reader->weight += own_weight(node)) > YAML_MAX_NODES)
        return mark_fail(mark, reader->error, "more than %d values, with aliases expanded",
                         YAML_MAX_NODES);
    for (guint i = 0; i < node_count(node); i++)
        if (!weigh(reader, node_at(node, i), depth + 1, mark))
            return false;
    return true;
}

static Node *read_node(Reader *reader, int depth);

static bool read_list(Reader *reader, Node *list, int depth) {
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Node *item = read_node(reader, depth + 1);
        if (!item)
            return false;
        g_ptr_array_add(list->children, item);
    }
    return false;
}

// The map's own keys win over merged ones, and earlier merged ones over later.
static bool merge(Node *map, GHashTable *keys, const Node *source, GError **error) {
    if (source->kind != NODE_LIST && !node_expect(source, NODE_MAP, "'<<'", error))
        return false;
    for (guint i = 0; i < node_count(source); i++) {
        const Node *child = node_at(source, i);
        if (source->kind == NODE_LIST && !merge(map, keys, child, error))
            return false;
        if (source->kind == NODE_MAP && g_hash_table_add(keys, child->key))
            g_ptr_array_add(map->children, node_copy(child));
    }
    return true;
}

static Node *read_entry(Reader *reader, int depth) {
    g_autoptr(Node) key = read_node(reader, depth + 1);
    if (!key || !node_expect(key, NODE_SCALAR, "a key", reader->error) || !advance(reader))
        return NULL;
    Node *value = read_node(reader, depth + 1);
    if (value) {
        value->key = g_steal_pointer(&key->text);
        value->key_mark = key->mark;
    }
    return value;
}

static bool read_map(Reader *reader, Node *map, int depth) {
    g_autoptr(Node) merged = NULL;
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return !merged || merge(map, keys, merged, reader->error);
        g_autoptr(Node) value = read_entry(reader, depth);
        if (!value)
            return false;
        if (!g_hash_table_add(keys, value->key))
            return mark_fail(value->key_mark, reader->error, "key '%s' is repeated", value->key);
        if (strcmp(value->key, "<<") == 0)
            merged = g_steal_pointer(&value);
        else
            g_ptr_array_add(map->children, g_steal_pointer(&value));
    }
    return false;
}

static Node *read_alias(Reader *reader, int depth, Mark mark) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Node *target = g_hash_table_lookup(reader->anchors, name);
    if (!target) {
        mark_fail(mark, reader->error, "alias *%s has no anchor that ends before it", name);
        return NULL;
    }
    return weigh(reader, target, depth, mark) ? node_copy(target) : NULL;
}

static Node *new_scalar(const yaml_event_t *event, Mark mark) {
    const char *text = (const char *)event->data.scalar.value;
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*text || strcmp(text, "~") == 0 || names_match(text, "null"));
    return is_null ? node_new(NODE_NULL, mark) : node_new_scalar(text, mark);
}

static Node *read_node(Reader *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    Mark mark = mark_at(reader, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, mark);
    // The three kinds of event all keep their anchor first.
    g_autofree char *anchor = g_strdup((const char *)event->data.scalar.anchor);
    g_autoptr(Node) node =
        event->type == YAML_SCALAR_EVENT
            ? new_scalar(event, mark)
            : node_new(event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST, mark);
    if (!weigh(reader, node, depth, mark) ||
        (node->kind == NODE_LIST && !read_list(reader, node, depth)) ||
        (node->kind == NODE_MAP && !read_map(reader, node, depth)))
        return NULL;
    if (anchor && !weigh(reader, node, depth, mark))
        return NULL;
    if (anchor)
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), node_copy(node));
    return g_steal_pointer(&node);
}

static Node *read_stream(Reader *reader) {
    g_autoptr(Node) root = node_new(NODE_NULL, reader->origin);
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return g_steal_pointer(&root);
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        g_autoptr(Node) document = advance(reader) ? read_node(reader, 0) : NULL;
        if (!document)
            return NULL;
        if (document->kind == NODE_NULL)
            continue;
        if (root->kind != NODE_NULL) {
            mark_fail(document->mark, reader->error, "a second document; a file holds only one");
            return NULL;
        }
        node_free(root);
        root = g_steal_pointer(&document);
    }
    return NULL;
}

Node *yaml_read_text(const char *text, size_t length, Mark origin, GError **error) {
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)node_free);
    Reader reader = {
        .origin = origin, .text = text, .length = length, .anchors = anchors, .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
    Node *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

Node *yaml_read_file(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, YAML_MAX_BYTES, error);
    if (!bytes)
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *directory = g_path_get_dirname(absolute);
    gsize length;
    const char *text = g_bytes_get_data(bytes, &length);
    Mark origin = {g_intern_string(path), g_intern_string(directory), 1, 1};
    return yaml_read_text(length ? text : "", length, origin, error);
}

Node *yaml_read_unsaved(const char *text, size_t length, const char *name, GError **error) {
    g_autofree char *directory = g_get_current_dir();
    Mark origin = {g_intern_string(name), g_intern_string(directory), 1, 1};
    if (length <= YAML_MAX_BYTES)
        return yaml_read_text(length ? text : "", length, origin, error);
    error_set(error, STATUS_BAD_INPUT, "%s: larger than the limit of %d MiB", name,
              YAML_MAX_BYTES >> 20);
    return NULL;
}

Node *yaml_read_standard_input(GError **error) {
    g_autoptr(GBytes) bytes = file_read_standard_input(YAML_MAX_BYTES, error);
    if (!bytes)
        return NULL;
    return yaml_read_unsaved(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                             STANDARD_INPUT_NAME, error);
}
