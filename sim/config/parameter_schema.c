#include "sim/config/parameter_schema.h"

#include <string.h>

#define NUMBER "[-+]?[0-9.][0-9_.]*([eE][-+]?[0-9]+)?"

// To an editor, `4 MiB`, `1_024` and `auto` are strings.
static const struct {
    const char *type, *pattern;
} quantities[] = {
    [PARAMETER_INTEGER] = {"integer", NUMBER},
    [PARAMETER_REAL] = {"number", NUMBER},
    [PARAMETER_BYTES] = {"integer", NUMBER " ?(B|bytes|KiB|MiB|GiB)?"},
    [PARAMETER_SECONDS] = {"string", NUMBER " ?(s|ms|us|\u00b5s|\u03bcs|ns)"},
};

static json_t *value_of(const Parameter *parameter, const char *text) {
    Node node = {.kind = NODE_SCALAR, .text = (char *)text};
    Value value;
    parameter_parse(parameter, &node, "", &value, NULL);
    return parameter->type == PARAMETER_BYTES && strchr(text, ' ')
               ? json_string(text)
               : parameter_value_to_json(parameter, &value);
}

static json_t *choices_of(const Parameter *parameter) {
    g_auto(GStrv) names =
        g_strsplit(parameter->choices ? parameter->choices : "true, false", ",", -1);
    json_t *choices = json_array();
    for (size_t i = 0; names[i]; i++)
        json_array_append_new(choices, value_of(parameter, g_strstrip(names[i])));
    if (!parameter->preset)
        json_array_append_new(choices, json_string("auto"));
    return json_pack("{so}", "enum", choices);
}

static json_t *quantity_of(const Parameter *parameter) {
    const char *type = quantities[parameter->type].type;
    json_t *pattern = json_sprintf("^(%s%s)$", parameter->preset ? "" : "auto|",
                                   quantities[parameter->type].pattern);
    return json_pack("{s[ss*] so sf sf}", "type", "string", strcmp(type, "string") ? type : NULL,
                     "pattern", pattern, "minimum", parameter->minimum, "maximum",
                     parameter_maximum(parameter));
}

static json_t *form_of(const Parameter *parameter) {
    switch (parameter->type) {
    case PARAMETER_BOOLEAN:
    case PARAMETER_CHOICE:
        return choices_of(parameter);
    case PARAMETER_TEXT:
        return json_pack("{ss}", "type", "string");
    case PARAMETER_TREE:
        return json_object();
    default:
        return quantity_of(parameter);
    }
}

static json_t *property_of(const Parameter *parameter) {
    g_autoptr(GString) help = g_string_new(parameter->help);
    if (parameter->follows)
        g_string_append_printf(help, "; the default is %s", parameter->follows);
    if (parameter->style)
        g_string_append_printf(help, " (%s style)", parameter->style);
    json_t *property = json_pack("{ss ss*}", "description", help->str, "x-unit", parameter->unit);
    if (parameter->preset)
        json_object_set_new(property, "default", value_of(parameter, parameter->preset));
    json_object_update_new(property, form_of(parameter));
    return property;
}

json_t *schema_new_object(void) {
    return json_pack("{s[ss] s{} sb}", "type", "object", "null", "properties",
                     "additionalProperties", false);
}

void schema_add_key(json_t *object, const Parameter *parameter) {
    for (const char *name = parameter->name;;) {
        json_t *properties = json_object_get(object, "properties");
        json_object_set_new(properties, name, property_of(parameter));
        size_t length = strcspn(name, ".");
        if (!name[length])
            return;
        if (!json_object_getn(properties, name, length))
            json_object_setn_new(properties, name, length, schema_new_object());
        object = json_object_getn(properties, name, length);
        name += length + 1;
    }
}

json_t *schema_add_keys(json_t *object, const Parameter *table) {
    for (; table && table->name; table++)
        schema_add_key(object, table);
    return object;
}
