#include "models/machine/assumptions.h"

#include <math.h>

enum { REASON = ENDS };

// What the layers have said of one key.
typedef struct {
    const Node *entry; // the last, or NULL
    int layer;
} Statement;

bool assumptions_expect_number(const Setting *setting, Mark mark, GError **error) {
    static const char *const shape[] = {"clusters", "pes_per_cluster", "noc.columns", "noc.rows",
                                        NULL};
    const Parameter *key = &setting->parameter;
    if (g_strv_contains(shape, key->name))
        return mark_fail(mark, error,
                         "%s is the machine's shape, on which the mapping rests: sweep it instead",
                         key->name);
    bool is_number = key->type == PARAMETER_INTEGER || key->type == PARAMETER_REAL ||
                     key->type == PARAMETER_BYTES || key->type == PARAMETER_BOOLEAN;
    return is_number ||
           mark_fail(mark, error, "%s is not a number, so it has no range: sweep it instead",
                     key->name);
}

// Keys may be nested or dotted, as everywhere in a machine.
static bool collect(const Machine *machine, const Node *map, const char *group, int layer,
                    Statement *statements, GError **error) {
    for (guint i = 0; i < node_count(map); i++) {
        const Node *entry = node_at(map, i);
        g_autofree char *name = g_strconcat(group, *group ? "." : "", entry->key, NULL);
        if (entry->kind == NODE_MAP && !settings_find(machine->settings, name)) {
            if (!collect(machine, entry, name, layer, statements, error))
                return false;
            continue;
        }
        const Setting *setting = settings_expect(machine->settings, name, entry->key_mark, error);
        if (!setting || !assumptions_expect_number(setting, entry->key_mark, error))
            return false;
        if (entry->kind != NODE_NULL)
            statements[settings_index(machine->settings, setting)] = (Statement){entry, layer};
    }
    return true;
}

// 0.66 for "66%", and NaN for anything else.
static double share_in(const Node *node) {
    double percent;
    const char *rest = node->text ? number_parse(node->text, &percent) : NULL;
    return rest && g_str_equal(rest, "%") ? percent / 100 : NAN;
}

// A time is rounded to whole cycles only when it is read.
static Text share_text(const Setting *setting, double share, double hertz) {
    Quantity given = setting->value.physical;
    double number = share * setting_number(setting);
    if (value_is_physical(&setting->value))
        number = share * physical_to_clocked(quantity_value(given), given.unit.dimension, hertz);
    else if (setting->parameter.type != PARAMETER_REAL)
        number = round(number);
    return setting_text_of(setting, number, hertz, 9);
}

static bool read_end(const Machine *machine, const Node *node, End end, Assumption *assumption,
                     GError **error) {
    static const char prefix[] = "the assumed range of ";
    const Setting *setting = assumption->setting;
    const Parameter *key = &setting->parameter;
    double hertz = machine_hertz(machine), share = share_in(node);
    Node written = *node;
    Text of_share;
    if (!isnan(share)) {
        if (!setting->value.known)
            return mark_fail(node->mark, error, "%s is auto, so its range cannot be in percent",
                             key->name);
        of_share = share_text(setting, share, hertz);
        written.text = of_share.chars;
    }
    Setting at_end = {.parameter = *key};
    Value *value = &at_end.value;
    if (!parameter_parse(key, &written, prefix, value, error) ||
        (value_is_physical(value) && !parameter_apply_clock(key, prefix, hertz, value, error)))
        return false;
    if (!value->known)
        return mark_fail(node->mark, error, "%s%s takes numbers, not auto", prefix, key->name);
    assumption->ends[end] = share == 1 ? setting_number(setting) : setting_number(&at_end);
    assumption->texts[end] = text_of("%s", written.text);
    return true;
}

// The number itself is plausible too, so the range takes it in.
static void widen(const Machine *machine, const Node *entry, Assumption *assumption) {
    Setting *setting = (Setting *)assumption->setting;
    double number = setting_number(setting);
    End end = number < assumption->ends[END_LOW] ? END_LOW : END_HIGH;
    if (!setting->value.known || (end == END_HIGH && number <= assumption->ends[END_HIGH]))
        return;
    assumption->ends[end] = number;
    assumption->texts[end] = setting_text_of(setting, number, machine_hertz(machine), 9);
    if (!assumption->is_users || setting->value.note)
        return;
    g_autofree char *place = mark_text(entry->mark);
    g_autofree char *note =
        g_strdup_printf("%s: note: %s is %s, outside its assumed range, which is widened to that",
                        place, setting->parameter.name, assumption->texts[end].chars);
    setting->value.note = g_intern_string(note);
}

static bool read_entry(const Machine *machine, const Node *entry, Assumption *assumption,
                       GError **error) {
    const char *name = assumption->setting->parameter.name;
    guint count = entry->kind == NODE_LIST ? node_count(entry) : 0;
    if (count != ENDS && count != REASON + 1)
        return mark_fail(entry->mark, error,
                         "the assumed range of %s must be [low, high] or [low, high, reason]%s",
                         name, count > ENDS ? " (quote a reason that has a comma)" : "");
    for (End end = 0; end < ENDS; end++)
        if (!read_end(machine, node_at(entry, end), end, assumption, error))
            return false;
    if (assumption->ends[END_LOW] > assumption->ends[END_HIGH])
        return mark_fail(entry->mark, error,
                         "the assumed range of %s must have its low end first, not [%s, %s]", name,
                         node_at(entry, END_LOW)->text, node_at(entry, END_HIGH)->text);
    assumption->reason = count > REASON ? node_at(entry, REASON)->text : NULL;
    // Only built-in files have no directory.
    assumption->is_users = entry->mark.directory != NULL;
    widen(machine, entry, assumption);
    return true;
}

// A flag or a table's row changes the layer of the experiment's own machine, but comes after it.
static bool is_overridden(const Machine *machine, Statement statement, const Setting *setting) {
    int layer = machine_layer_of(machine, setting);
    if (layer != statement.layer)
        return layer > statement.layer;
    const char *file = ((const Node *)machine->layers->pdata[layer])->mark.source;
    return statement.entry->mark.source == file && setting->value.node->mark.source != file;
}

bool assumptions_read(Machine *machine, GError **error) {
    guint count = settings_count(machine->settings);
    g_autofree Statement *statements = g_new0(Statement, count);
    for (guint layer = 0; layer < machine->layers->len; layer++) {
        const Node *map = node_get(machine->layers->pdata[layer], "assumed");
        if (!node_expect(map, NODE_MAP, "machine.assumed", error) ||
            !collect(machine, map, "", (int)layer, statements, error))
            return false;
    }
    for (guint i = 0; i < count; i++) {
        Assumption assumption = {.setting = settings_at(machine->settings, i)};
        if (!statements[i].entry || is_overridden(machine, statements[i], assumption.setting))
            continue;
        if (!read_entry(machine, statements[i].entry, &assumption, error))
            return false;
        g_array_append_val(machine->assumptions, assumption);
    }
    return true;
}

const Assumption *assumption_of(const Machine *machine, const Setting *setting) {
    for (guint i = 0; i < machine->assumptions->len; i++)
        if (assumption_at(machine, i)->setting == setting)
            return assumption_at(machine, i);
    return NULL;
}

json_t *assumption_ends_to_json(const Assumption *assumption) {
    json_t *ends = json_array();
    for (End end = 0; end < ENDS; end++)
        json_array_append_new(ends,
                              setting_number_to_json(assumption->setting, assumption->ends[end]));
    return ends;
}

json_t *assumptions_to_json(const Machine *machine) {
    json_t *ranges = json_object();
    for (guint i = 0; i < machine->assumptions->len; i++) {
        const Assumption *assumption = assumption_at(machine, i);
        if (assumption_is_open(assumption))
            json_object_set_new(ranges, assumption->setting->parameter.name,
                                assumption_ends_to_json(assumption));
    }
    return ranges;
}

json_t *assumption_names_to_json(const GPtrArray *assumptions) {
    json_t *names = json_array();
    for (guint i = 0; i < assumptions->len; i++) {
        const Assumption *assumption = assumptions->pdata[i];
        json_array_append_new(names, json_string(assumption->setting->parameter.name));
    }
    return names;
}
