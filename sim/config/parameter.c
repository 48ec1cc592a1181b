#include "sim/config/parameter.h"

#include "sim/text.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *expected;
} types[] = {
    [PARAMETER_INTEGER] = {"integer", "a whole number"},
    [PARAMETER_REAL] = {"real", "a number"},
    [PARAMETER_BOOLEAN] = {"boolean", "true or false"},
    [PARAMETER_CHOICE] = {"choice", NULL},
    [PARAMETER_BYTES] = {"bytes", "a whole number of bytes, such as 64, 256 bit or 4 MiB"},
    [PARAMETER_SECONDS] = {"time", "a time in s, ms, us or ns, such as 1 ms"},
    [PARAMETER_TEXT] = {"text", NULL},
    [PARAMETER_TREE] = {"tree", NULL},
    [PARAMETER_LIST] = {"list", "a list of whole numbers, such as [1, 0, 2]"},
};

// To the digits that a report prints, so that a report's experiment runs to the same report.
static double as_printed(double number) {
    return text_to_digits(number, 15);
}

QuantityUnit parameter_unit(const Parameter *parameter) {
    const char *name = parameter->type == PARAMETER_BYTES     ? "bytes"
                       : parameter->type == PARAMETER_SECONDS ? "s"
                                                              : parameter->unit;
    QuantityUnit unit;
    return name && unit_parse(name, &unit) ? unit : (QuantityUnit){DIMENSION_NONE, .size = 1};
}

Dimension parameter_physical_dimension(const Parameter *parameter) {
    return parameter->clock ? dimension_physical(parameter_unit(parameter).dimension)
                            : DIMENSION_NONE;
}

static bool is_whole(const Parameter *parameter) {
    return parameter->type == PARAMETER_INTEGER || parameter->type == PARAMETER_BYTES;
}

static bool is_in_range(const Parameter *parameter, double number) {
    return number >= parameter->minimum && number <= parameter_maximum(parameter);
}

static void set_number(Value *value, double number) {
    value->real = number;
    value->integer = fabs(number) < 0x1p62 ? (int64_t)number : 0;
}

static bool refuse_quantity(const Parameter *parameter, const Node *node, const char *name,
                            GError **error) {
    g_autoptr(GString) message = g_string_new(types[parameter->type].expected);
    bool is_plain = parameter->type == PARAMETER_INTEGER || parameter->type == PARAMETER_REAL;
    Dimension own = parameter_unit(parameter).dimension;
    Dimension other = parameter->clock ? parameter_physical_dimension(parameter) : own;
    if (is_plain && own)
        g_string_append_printf(message, " of %s", parameter->unit);
    if (is_plain && other && other != DIMENSION_CYCLES)
        g_string_append_printf(message, ", or %s", dimension_example(other));
    g_string_append_printf(message, ", not '%s'", node->text);
    const char *advice = quantity_advice(node->text);
    if (advice)
        g_string_append_printf(message, " (%s)", advice);
    return mark_fail(node->mark, error, "%s must be %s", name, message->str);
}

static const char *note_on(Quantity quantity, const Node *node, const char *name) {
    if (!quantity.unit.doubt)
        return NULL;
    g_autofree char *place = mark_text(node->mark);
    Text read = quantity_text(quantity_value(quantity), quantity.unit.dimension, 15);
    g_autofree char *note = g_strdup_printf("%s: note: %s is %s: in '%s', %s", place, name,
                                            read.chars, node->text, quantity.unit.doubt);
    return g_intern_string(note);
}

static bool parse_quantity(const Parameter *parameter, const Node *node, const char *name,
                           Value *value, GError **error) {
    Quantity quantity;
    if (!quantity_parse(node->text, &quantity))
        return refuse_quantity(parameter, node, name, error);
    value->note = note_on(quantity, node, name);
    Dimension given = quantity.unit.dimension;
    if (given && given == parameter_physical_dimension(parameter)) {
        value->physical = quantity;
        return true;
    }
    QuantityUnit own = parameter_unit(parameter);
    bool has_right_unit = given ? given == own.dimension : parameter->type != PARAMETER_SECONDS;
    double number = as_printed(given ? quantity_value(quantity) / own.size : quantity.number);
    if (!has_right_unit || (is_whole(parameter) && number != floor(number)))
        return refuse_quantity(parameter, node, name, error);
    if (!is_in_range(parameter, number)) {
        const char *unit = given ? parameter->unit : NULL;
        return mark_fail(node->mark, error, "%s must be from %.15g to %.15g%s%s, not %s", name,
                         parameter->minimum, parameter_maximum(parameter), unit ? " " : "",
                         unit ? unit : "", node->text);
    }
    set_number(value, number);
    return true;
}

bool parameter_apply_clock(const Parameter *parameter, const char *prefix, double hertz,
                           Value *value, GError **error) {
    Quantity given = value->physical;
    double exact =
        as_printed(physical_to_clocked(quantity_value(given), given.unit.dimension, hertz));
    // The nearest cycle, since a data sheet's time is rounded already. What takes any time at all
    // takes the fewest cycles that it can.
    double number =
        is_whole(parameter) && exact > 0 ? fmax(round(exact), parameter->minimum) : exact;
    // Only built-in files have no directory. They hold at any clock.
    if (!value->node || !value->node->mark.directory)
        number = CLAMP(number, parameter->minimum, parameter_maximum(parameter));
    else if (!is_in_range(parameter, number))
        return mark_fail(value->node->mark, error,
                         "%s%s must be from %.15g to %.15g %s, but at %s, %s is %.4g", prefix,
                         parameter->name, parameter->minimum, parameter_maximum(parameter),
                         parameter->unit, quantity_text(hertz, DIMENSION_HERTZ, 6).chars,
                         value->node->text, exact);
    set_number(value, number);
    return true;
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
            const char *rest = number_parse(text, &value->real);
            if (rest && !*rest && value->real == floor(value->real))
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

// A list may also be one text, as a default is, and as users type it: "(1, 0, 2)", "1,0,2", "1 0
// 2".
static Node *list_in(const Node *node) {
    if (node->kind != NODE_SCALAR)
        return node_copy(node);
    Node *list = node_new(NODE_LIST, node->mark);
    g_auto(GStrv) words = g_strsplit_set(node->text, "[](), \t", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(list->children, node_new_scalar(*word, node->mark));
    return list;
}

static bool parse_list(const Parameter *parameter, const Node *node, const char *name, Value *value,
                       GError **error) {
    g_autoptr(Node) list = list_in(node);
    if (list->kind != NODE_LIST || !node_count(list))
        return mark_fail(node->mark, error, "%s must be %s", name, types[PARAMETER_LIST].expected);
    if (node_count(list) > PARAMETER_MAX_ITEMS)
        return mark_fail(node->mark, error, "%s has %u numbers, but may have at most %d", name,
                         node_count(list), PARAMETER_MAX_ITEMS);
    Parameter each = *parameter;
    each.type = PARAMETER_INTEGER;
    g_autofree char *each_name = g_strconcat("each of ", name, NULL);
    for (guint i = 0; i < node_count(list); i++) {
        Value item = {0};
        if (!node_expect(node_at(list, i), NODE_SCALAR, each_name, error) ||
            !parse_quantity(&each, node_at(list, i), each_name, &item, error))
            return false;
        value->list.items[value->list.count++] = item.integer;
    }
    return true;
}

bool parameter_parse(const Parameter *parameter, const Node *node, const char *prefix, Value *value,
                     GError **error) {
    *value = (Value){.known = true, .node = node};
    ParameterType type = parameter->type;
    if (type == PARAMETER_TREE)
        return true;
    g_autofree char *name = g_strconcat(prefix, parameter->name, NULL);
    bool is_auto =
        !parameter->preset && node->kind == NODE_SCALAR && names_match(node->text, "auto");
    if (type == PARAMETER_LIST && !is_auto)
        return parse_list(parameter, node, name, value, error);
    if (!node_expect(node, NODE_SCALAR, name, error))
        return false;
    const char *text = node->text;
    if (type == PARAMETER_TEXT) {
        value->text = g_intern_string(text);
        return true;
    }
    if (is_auto) {
        value->known = false;
        return true;
    }
    if (type == PARAMETER_CHOICE)
        return parse_choice(parameter->choices, text, value) ||
               mark_fail(node->mark, error, "%s must be one of %s, not '%s'", name,
                         parameter->choices, text);
    if (type == PARAMETER_BOOLEAN)
        return parse_boolean(text, value) || mark_fail(node->mark, error, "%s must be %s, not '%s'",
                                                       name, types[type].expected, text);
    return parse_quantity(parameter, node, name, value, error);
}

static json_t *list_to_json(const ValueList *list) {
    json_t *items = json_array();
    for (int i = 0; i < list->count; i++)
        json_array_append_new(items, json_integer(list->items[i]));
    return items;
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
    case PARAMETER_LIST:
        return list_to_json(&value->list);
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
    if (is_quantity(parameter->type) || parameter->type == PARAMETER_LIST) {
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
