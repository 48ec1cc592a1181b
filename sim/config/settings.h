// The values of a table of parameters: one section of a file, such as `mapping`.
#pragma once

#include "sim/config/parameter.h"

typedef struct {
    Parameter parameter;
    Value value;
} Setting;

typedef struct {
    const char *prefix; // "mapping."
    Mark mark;          // where to point for a key that the user did not write
    GArray *items;      // of Setting
    GPtrArray *chosen_nodes;
} Settings;

Settings *settings_new(const char *prefix, Mark mark);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

// Adds a parameter, at its default.
bool settings_declare(Settings *settings, const Parameter *parameter, GError **error);

// Takes values from a map, which may be NULL and must outlive the settings. Keys may be nested or
// dotted. A later read overrides an earlier one. Keys in `skipped` (or NULL) are left to the
// caller.
bool settings_read(Settings *settings, const Node *map, const Parameter *skipped, GError **error);

// Turns the times and rates that were read into cycles and bytes a cycle.
bool settings_apply_clock(Settings *settings, GError **error);
// Adds a copy of each value's note, unless it is there.
void settings_add_notes(const Settings *settings, GPtrArray *notes);

static inline guint settings_count(const Settings *settings) {
    return settings->items->len;
}

static inline Setting *settings_at(const Settings *settings, guint index) {
    return &g_array_index(settings->items, Setting, index);
}

static inline guint settings_index(const Settings *settings, const Setting *setting) {
    return (guint)(setting - settings_at(settings, 0));
}

// NULL if there is no such parameter.
Setting *settings_find(const Settings *settings, const char *name);
// The same, with an error for a name that the user wrote at `mark`.
Setting *settings_expect(const Settings *settings, const char *name, Mark mark, GError **error);
// Where the key was written, or else the section.
Mark settings_mark(const Settings *settings, const char *name);
// Sets a number or a boolean; or a choice, by its index or, among numbers, by its number.
void setting_choose(Setting *setting, double number);

// Of a number or a boolean; 0 for `auto`.
double setting_number(const Setting *setting);
// Another number for the key, as a file would give it. If the key is given as a time or a rate, so
// is this, to that many digits. It has no space, so a shell needs no quotes.
struct Text setting_text_of(const Setting *setting, double number, double hertz, int digits);
json_t *setting_number_to_json(const Setting *setting, double number);

// Makes a list of these texts, which end with NULL, the value of a key.
void settings_choose_list(Settings *settings, const char *name, const char *const *items);

// Copies each value to its parameter's offset: an int64_t (0 for `auto`), a double, a bool, an
// int for a choice, a string, a node or a ValueList.
void settings_store(const Settings *settings, void *target);
// Nested objects. Parameters of a style other than `style` are left out.
json_t *settings_to_json(const Settings *settings, const char *style);
// In such objects, puts back the times and rates as they were written, to hold at another clock.
void settings_put_physical(const Settings *settings, json_t *object);
