#include "sim/config/parameter_schema.h"

#include <string.h>

#define NUMBER "[-+]?[0-9.][0-9_.]*([eE][-+]?[0-9]+)?"

static const char *const number_types[] = {
    [PARAMETER_INTEGER] = "integer",
    [PARAMETER_REAL] = "number",
    [PARAMETER_BYTES] = "integer",
    [PARAMETER_SECONDS] = NULL,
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

// To an editor, `4 MiB`, `1_024` and `auto` are strings.
static json_t *pattern_of(const Parameter *parameter) {
    Dimension own = parameter_unit(parameter).dimension;
    Dimension physical = parameter_physical_dimension(parameter);
    g_autoptr(GString) units = g_string_new(NULL);
    if (own)
        g_string_printf(units, "[ -]?(%s%s%s)%s", dimension_pattern(own), physical ? "|" : "",
                        dimension_pattern(physical),
                        parameter->type == PARAMETER_SECONDS ? "" : "?");
    return json_sprintf("^(%s" NUMBER "%s)$", parameter->preset ? "" : "auto|", units->str);
}

static json_t *quantity_of(const Parameter *parameter) {
    Dimension physical = parameter_physical_dimension(parameter);
    return json_pack("{s[ss*] so sf sf ss*}", "type", "string", number_types[parameter->type],
                     "pattern", pattern_of(parameter), "minimum", parameter->minimum, "maximum",
                     parameter_maximum(parameter), "x-physical",
                     physical == DIMENSION_SECONDS ? "time"
                     : physical                    ? "rate"
                                                   : NULL);
}

// A text is `auto`, or a list in another notation.
static json_t *list_of(const Parameter *parameter) {
    return json_pack("{s[sss] si si s{ss sf sf}}", "type", "array", "integer", "string", "minItems",
                     1, "maxItems", PARAMETER_MAX_ITEMS, "items", "type", "integer", "minimum",
                     parameter->minimum, "maximum", parameter_maximum(parameter));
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
    case PARAMETER_LIST:
        return list_of(parameter);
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
