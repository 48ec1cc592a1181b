#include "sim/config/parameter.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *expected;
} types[] = {
    [PARAMETER_INTEGER] = {"integer", "a whole number"},
    [PARAMETER_REAL] = {"real", "a number"},
    [PARAMETER_BOOLEAN] = {"boolean", "true or false"},
    [PARAMETER_CHOICE] = {"choice", NULL},
    [PARAMETER_BYTES] = {"bytes", "a whole number of bytes, or of KiB, MiB or GiB"},
    [PARAMETER_SECONDS] = {"time", "a time in s, ms, us or ns, such as 1 ms"},
    [PARAMETER_TEXT] = {"text", NULL},
    [PARAMETER_TREE] = {"tree", NULL},
};

static const struct {
    ParameterType type;
    const char *suffix;
    double scale;
} units[] = {
    {PARAMETER_INTEGER, "", 1},
    {PARAMETER_REAL, "", 1},
    {PARAMETER_BYTES, "", 1},
    {PARAMETER_BYTES, "B", 1},
    {PARAMETER_BYTES, "bytes", 1},
    {PARAMETER_BYTES, "KiB", 0x1p10},
    {PARAMETER_BYTES, "MiB", 0x1p20},
    {PARAMETER_BYTES, "GiB", 0x1p30},
    {PARAMETER_SECONDS, "s", 1},
    {PARAMETER_SECONDS, "ms", 1e-3},
    {PARAMETER_SECONDS, "us", 1e-6},
    {PARAMETER_SECONDS, "\u00b5s", 1e-6},
    {PARAMETER_SECONDS, "\u03bcs", 1e-6},
    {PARAMETER_SECONDS, "ns", 1e-9},
};

// To the digits that a report prints, so that a report's experiment runs to the same report.
static double as_printed(double number) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL);
}

static bool parse_quantity(ParameterType type, const char *text, Value *value) {
    const char *suffix = number_parse(text, &value->real);
    for (size_t i = 0; suffix && i < G_N_ELEMENTS(units); i++) {
        if (units[i].type == type && names_match(suffix, units[i].suffix)) {
            value->real = as_printed(value->real * units[i].scale);
            return type == PARAMETER_REAL || type == PARAMETER_SECONDS ||
                   value->real == floor(value->real);
        }
    }
    return false;
}

static bool parse_boolean(const char *text, Value *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        value->integer = (int64_t)i % 2;
        if (names_match(text, words[i]))
            return true;
    }
    return false;
}

static bool parse_choice(const char *choices, const char *text, Value *value) {
    g_auto(GStrv) names = g_strsplit(choices, ",", -1);
    for (int i = 0; names[i]; i++) {
        if (names_match(g_strstrip(names[i]), text)) {
            value->integer = i;
            value->text = g_intern_string(names[i]);
            // A choice among numbers, such as a radix, is worth its number.
            if (parse_quantity(PARAMETER_INTEGER, text, value))
                value->integer = (int64_t)value->real;
            return true;
        }
    }
    return false;
}

double parameter_maximum(const Parameter *parameter) {
    return parameter->maximum != 0 ? parameter->maximum : PARAMETER_LIMIT;
}

static bool is_quantity(ParameterType type) {
    return type == PARAMETER_INTEGER || type == PARAMETER_REAL || type == PARAMETER_BYTES ||
           type == PARAMETER_SECONDS;
}

bool parameter_parse(const Parameter *parameter, const Node *node, const char *prefix, Value *value,
                     GError **error) {
    *value = (Value){.known = true, .node = node};
    ParameterType type = parameter->type;
    if (type == PARAMETER_TREE)
        return true;
    g_autofree char *name = g_strconcat(prefix, parameter->name, NULL);
    if (!node_expect(node, NODE_SCALAR, name, error))
        return false;
    const char *text = node->text;
    if (type == PARAMETER_TEXT) {
        value->text = g_intern_string(text);
        return true;
    }
    if (!parameter->preset && names_match(text, "auto")) {
        value->known = false;
        return true;
    }
    if (type == PARAMETER_CHOICE)
        return parse_choice(parameter->choices, text, value) ||
               mark_fail(node->mark, error, "%s must be one of %s, not '%s'", name,
                         parameter->choices, text);
    if (!(type == PARAMETER_BOOLEAN ? parse_boolean(text, value)
                                    : parse_quantity(type, text, value)))
        return mark_fail(node->mark, error, "%s must be %s, not '%s'", name, types[type].expected,
                         text);
    if (type == PARAMETER_BOOLEAN)
        return true;
    if (value->real < parameter->minimum || value->real > parameter_maximum(parameter))
        return mark_fail(node->mark, error, "%s must be from %.15g to %.15g, not %s", name,
                         parameter->minimum, parameter_maximum(parameter), text);
    value->integer = fabs(value->real) < 0x1p62 ? (int64_t)value->real : 0;
    return true;
}

json_t *parameter_value_to_json(const Parameter *parameter, const Value *value) {
    if (!value->known)
        return json_string("auto");
    switch (parameter->type) {
    case PARAMETER_INTEGER:
    case PARAMETER_BYTES:
        return json_integer(value->integer);
    case PARAMETER_REAL:
        return json_real(value->real);
    case PARAMETER_SECONDS:
        return json_sprintf("%.15g s", value->real);
    case PARAMETER_BOOLEAN:
        return json_boolean(value->integer);
    case PARAMETER_CHOICE:
        return value->real != 0 ? json_integer(value->integer) : json_string(value->text);
    case PARAMETER_TEXT:
        return json_string(value->text);
    case PARAMETER_TREE:
        break;
    }
    return node_to_json(value->node);
}

json_t *parameter_to_json(const Parameter *parameter) {
    const char *preset = parameter->preset ? parameter->preset : parameter->follows;
    json_t *row = json_pack("{ss ss ss ss* ss* ss* ss*}", "name", parameter->name, "type",
                            types[parameter->type].name, "default", preset ? preset : "auto",
                            "unit", parameter->unit, "choices", parameter->choices, "style",
                            parameter->style, "help", parameter->help);
    if (is_quantity(parameter->type)) {
        json_object_set_new(row, "minimum", json_real(parameter->minimum));
        json_object_set_new(row, "maximum", json_real(parameter_maximum(parameter)));
    }
    return row;
}

bool parameters_expect(const Parameter *table, const Parameter *more, const Node *map,
                       const char *what, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, true);
    for (; table->name; table++)
        g_ptr_array_add(names, (char *)table->name);
    for (; more && more->name; more++)
        g_ptr_array_add(names, (char *)more->name);
    return node_expect_keys(map, (const char *const *)names->pdata, what, error);
}

bool parameters_read(const Parameter *table, const char *name, const Node *map, Value *value,
                     GError **error) {
    while (strcmp(table->name, name) != 0)
        table++;
    if (node_get(map, name))
        return parameter_parse(table, node_get(map, name), "", value, error);
    *value = (Value){0};
    if (table->preset)
        parameter_parse(table, &(Node){NODE_SCALAR, .text = (char *)table->preset}, "", value,
                        NULL);
    value->node = NULL;
    return true;
}
