#include "sim/config/settings.h"

#include "sim/text.h"

#include <string.h>

Settings *settings_new(const char *prefix, Mark mark) {
    Settings *settings = g_new(Settings, 1);
    *settings = (Settings){prefix, mark, g_array_new(false, true, sizeof(Setting)),
                           g_ptr_array_new_with_free_func((GDestroyNotify)node_free)};
    return settings;
}

void settings_free(Settings *settings) {
    if (!settings)
        return;
    g_array_unref(settings->items);
    g_ptr_array_unref(settings->chosen_nodes);
    g_free(settings);
}

bool settings_declare(Settings *settings, const Parameter *parameter, GError **error) {
    Setting setting = {.parameter = *parameter};
    if (parameter->preset) {
        Node preset = {
            .kind = NODE_SCALAR, .text = (char *)parameter->preset, .mark = settings->mark};
        if (!parameter_parse(parameter, &preset, "the default of ", &setting.value, error))
            return false;
        setting.value.node = NULL;
    }
    g_array_append_val(settings->items, setting);
    return true;
}

Setting *settings_find(const Settings *settings, const char *name) {
    for (guint i = 0; i < settings_count(settings); i++)
        if (names_match(settings_at(settings, i)->parameter.name, name))
            return settings_at(settings, i);
    return NULL;
}

Setting *settings_expect(const Settings *settings, const char *name, Mark mark, GError **error) {
    Setting *setting = settings_find(settings, name);
    if (setting)
        return setting;
    g_autofree const char **known = g_new0(const char *, settings_count(settings) + 1);
    for (guint i = 0; i < settings_count(settings); i++)
        known[i] = settings_at(settings, i)->parameter.name;
    g_autofree char *hint = error_hint(name, known);
    mark_fail(mark, error, "unknown key '%s%s'%s", settings->prefix, name, hint);
    return NULL;
}

static bool refuse_key(const Settings *settings, const Node *node, const char *name,
                       GError **error) {
    g_autofree char *group = g_strconcat(name, ".", NULL);
    for (guint i = 0; i < settings_count(settings); i++) {
        const char *known = settings_at(settings, i)->parameter.name;
        if (g_str_has_prefix(known, group))
            return node->kind == NODE_NULL ||
                   mark_fail(node->mark, error, "%s%s takes keys with values, such as %s",
                             settings->prefix, name, known + strlen(group));
    }
    return settings_expect(settings, name, node->key_mark, error) != NULL;
}

static bool read_entry(Settings *settings, const Node *node, const char *group, GHashTable *seen,
                       GError **error) {
    g_autofree char *name = g_strconcat(group, *group ? "." : "", node->key, NULL);
    Setting *setting = settings_find(settings, name);
    if (setting) {
        if (!g_hash_table_add(seen, setting))
            return mark_fail(node->key_mark, error, "key '%s%s' is repeated", settings->prefix,
                             name);
        return node->kind == NODE_NULL ||
               parameter_parse(&setting->parameter, node, settings->prefix, &setting->value, error);
    }
    if (node->kind != NODE_MAP)
        return refuse_key(settings, node, name, error);
    for (guint i = 0; i < node_count(node); i++)
        if (!read_entry(settings, node_at(node, i), name, seen, error))
            return false;
    return true;
}

bool settings_read(Settings *settings, const Node *map, const Parameter *skipped, GError **error) {
    g_autofree char *section = g_strndup(settings->prefix, MAX(strlen(settings->prefix), 1) - 1);
    if (!node_expect(map, NODE_MAP, section, error))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < node_count(map); i++) {
        const Node *child = node_at(map, i);
        bool is_skipped = false;
        for (const Parameter *key = skipped; key && key->name; key++)
            is_skipped |= names_match(key->name, child->key);
        if (!is_skipped && !read_entry(settings, child, "", seen, error))
            return false;
    }
    return true;
}

bool settings_apply_clock(Settings *settings, GError **error) {
    for (guint i = 0; i < settings_count(settings); i++) {
        Setting *setting = settings_at(settings, i);
        if (!value_is_physical(&setting->value))
            continue;
        const Setting *clock = settings_find(settings, setting->parameter.clock);
        double hertz = clock->value.real * parameter_unit(&clock->parameter).size;
        if (!parameter_apply_clock(&setting->parameter, settings->prefix, hertz, &setting->value,
                                   error))
            return false;
    }
    return true;
}

void settings_add_notes(const Settings *settings, GPtrArray *notes) {
    for (guint i = 0; i < settings_count(settings); i++) {
        const char *note = settings_at(settings, i)->value.note;
        if (note && !g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
            g_ptr_array_add(notes, g_strdup(note));
    }
}

Mark settings_mark(const Settings *settings, const char *name) {
    const Setting *setting = settings_find(settings, name);
    return setting && setting->value.node ? setting->value.node->mark : settings->mark;
}

void setting_choose(Setting *setting, double number) {
    setting->value.known = true;
    setting->value.real = number;
    setting->value.integer = (int64_t)number;
    if (setting->parameter.type != PARAMETER_CHOICE)
        return;
    g_auto(GStrv) names = g_strsplit(setting->parameter.choices, ",", -1);
    if (!g_ascii_isdigit(*names[0])) {
        guint index = MIN((guint)setting->value.integer, g_strv_length(names) - 1);
        setting->value.text = g_intern_string(g_strstrip(names[index]));
        setting->value.real = 0;
    }
}

double setting_number(const Setting *setting) {
    bool is_real = setting->parameter.type == PARAMETER_REAL;
    return is_real ? setting->value.real : (double)setting->value.integer;
}

Text setting_text_of(const Setting *setting, double number, double hertz, int digits) {
    if (setting->parameter.type == PARAMETER_BOOLEAN)
        return text_of(number != 0 ? "true" : "false");
    Dimension dimension = setting->value.physical.unit.dimension;
    if (!dimension)
        return text_of("%.15g", number);
    Text spaced = quantity_text(clocked_to_physical(number, dimension, hertz), dimension, digits);
    g_autoptr(GString) text = g_string_new(spaced.chars);
    g_string_replace(text, " ", "", 0);
    return text_of("%s", text->str);
}

json_t *setting_number_to_json(const Setting *setting, double number) {
    Value value = {.known = true, .integer = (int64_t)number, .real = number};
    return parameter_value_to_json(&setting->parameter, &value);
}

void settings_store(const Settings *settings, void *target) {
    for (guint i = 0; i < settings_count(settings); i++) {
        const Setting *setting = settings_at(settings, i);
        const Value *value = &setting->value;
        void *field = (char *)target + setting->parameter.offset;
        switch (setting->parameter.type) {
        case PARAMETER_INTEGER:
        case PARAMETER_BYTES:
            *(int64_t *)field = value->integer;
            break;
        case PARAMETER_REAL:
        case PARAMETER_SECONDS:
            *(double *)field = value->real;
            break;
        case PARAMETER_BOOLEAN:
            *(bool *)field = value->integer;
            break;
        case PARAMETER_CHOICE:
            *(int *)field = (int)value->integer;
            break;
        case PARAMETER_TEXT:
            *(const char **)field = value->text;
            break;
        case PARAMETER_TREE:
            *(const Node **)field = value->node;
            break;
        case PARAMETER_LIST:
            *(ValueList *)field = value->list;
            break;
        }
    }
}

static void put_dotted(json_t *object, const char *name, json_t *value) {
    for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
        size_t length = (size_t)(dot - name);
        if (!json_object_getn(object, name, length))
            json_object_setn_new(object, name, length, json_object());
        object = json_object_getn(object, name, length);
    }
    json_object_set_new(object, name, value);
}

json_t *settings_to_json(const Settings *settings, const char *style) {
    json_t *object = json_object();
    for (guint i = 0; i < settings_count(settings); i++) {
        const Setting *setting = settings_at(settings, i);
        const Parameter *parameter = &setting->parameter;
        bool takes_auto = parameter->type != PARAMETER_TEXT && parameter->type != PARAMETER_TREE;
        if ((setting->value.known || takes_auto) &&
            (!parameter->style || g_strcmp0(parameter->style, style) == 0))
            put_dotted(object, parameter->name,
                       parameter_value_to_json(parameter, &setting->value));
    }
    return object;
}

void settings_put_physical(const Settings *settings, json_t *object) {
    for (guint i = 0; i < settings_count(settings); i++) {
        const Setting *setting = settings_at(settings, i);
        if (value_is_physical(&setting->value) && setting->value.node)
            put_dotted(object, setting->parameter.name, json_string(setting->value.node->text));
    }
}

void settings_choose_list(Settings *settings, const char *name, const char *const *items) {
    Mark mark = settings_mark(settings, name);
    Node *list = node_new(NODE_LIST, mark);
    for (; *items; items++)
        g_ptr_array_add(list->children, node_new_scalar(*items, mark));
    g_ptr_array_add(settings->chosen_nodes, list);
    settings_find(settings, name)->value = (Value){.known = true, .node = list};
}
