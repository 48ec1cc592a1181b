#include "sim/config/yaml_writer.h"

#include <glib.h>
#include <yaml.h>

enum { LINE_LETTERS = 100 };

static bool is_group(const json_t *value) {
    return json_is_array(value) || json_is_object(value);
}

static int add_text(yaml_document_t *document, const char *text) {
    bool reads_as_null = !*text || g_str_equal(text, "~") || !g_ascii_strcasecmp(text, "null");
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    reads_as_null ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                                  : YAML_ANY_SCALAR_STYLE);
}

static int add(yaml_document_t *document, json_t *tree) {
    if (json_is_string(tree))
        return add_text(document, json_string_value(tree));
    if (!is_group(tree)) {
        g_autofree char *text = json_dumps(tree, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1,
                                        YAML_PLAIN_SCALAR_STYLE);
    }
    size_t index;
    const char *key;
    json_t *item;
    bool is_flat = true;
    json_array_foreach(tree, index, item)
        is_flat &= !is_group(item);
    json_object_foreach(tree, key, item)
        is_flat &= !is_group(item);
    is_flat &= json_is_array(tree) || json_dumpb(tree, NULL, 0, 0) <= LINE_LETTERS;
    int group =
        json_is_array(tree)
            ? yaml_document_add_sequence(
                  document, NULL, is_flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE)
            : yaml_document_add_mapping(
                  document, NULL, is_flat ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    json_array_foreach(tree, index, item)
        yaml_document_append_sequence_item(document, group, add(document, item));
    json_object_foreach(tree, key, item)
        yaml_document_append_mapping_pair(document, group, add_text(document, key),
                                          add(document, item));
    return group;
}

bool yaml_write(json_t *tree, FILE *stream) {
    yaml_document_t document;
    yaml_emitter_t emitter;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    add(&document, tree);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, LINE_LETTERS);
    bool is_written = yaml_emitter_dump(&emitter, &document) && yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return is_written;
}
