#include "study/explain/compare.h"

#include "study/experiment/report.h"
#include "study/experiment/stage/figure.h"
#include "study/explain/chain.h"

#include <string.h>

static json_t *figures_of(const json_t *report) {
    static const char *const keys[] = {
        "verified", "cycles", "seconds", "gflops",   "efficiency", "efficiency_machine",
        "ops",      "bytes",  "energy",  "deadline", "frames"};
    json_t *figures = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(figures, keys[i], report_get(report, keys[i]));
    return figures;
}

// Adds each value under its key as --set spells it.
static void flatten(json_t *tree, const char *prefix, json_t *flat) {
    const char *key;
    size_t i;
    json_t *value;
    json_object_foreach(tree, key, value) {
        g_autofree char *name = g_strconcat(prefix, key, ".", NULL);
        json_t *stage;
        if (g_str_equal(name, "stages.")) {
            json_array_foreach(value, i, stage) {
                g_autofree char *inner =
                    g_strconcat(name, json_string_value(report_get(stage, "name")), ".", NULL);
                flatten(stage, inner, flat);
            }
        } else if (json_is_object(value)) {
            flatten(value, name, flat);
        } else {
            json_object_setn(flat, name, strlen(name) - 1, value);
        }
    }
}

static json_t *changes_of(const json_t *a, const json_t *b) {
    g_autoptr(json_t) first = json_object(), second = json_object();
    flatten(report_get(a, "experiment"), "", first);
    flatten(report_get(b, "experiment"), "", second);
    g_autoptr(json_t) all = json_copy(first);
    json_object_update_missing(all, second);
    json_t *changes = json_array(), *value;
    const char *key;
    json_object_foreach(all, key, value) {
        json_t *x = json_object_get(first, key), *y = json_object_get(second, key);
        if (!json_equal(x, y))
            json_array_append_new(changes, json_pack("{ss sO? sO?}", "key", key, "a", x, "b", y));
    }
    return changes;
}

static void add_row(json_t *rows, const char *name, double a, double b) {
    json_array_append_new(rows, json_pack("{ss sI sI sI}", "name", name, "a", (json_int_t)a, "b",
                                          (json_int_t)b, "difference", (json_int_t)(b - a)));
}

static const char *name_of(const json_t *stage) {
    return json_string_value(json_object_get(stage, "name"));
}

static const json_t *namesake(const json_t *stages, const json_t *stage) {
    for (size_t i = 0; i < json_array_size(stages); i++)
        if (names_match(name_of(json_array_get(stages, i)), name_of(stage)))
            return json_array_get(stages, i);
    return NULL;
}

static json_t *stages_of(const json_t *a, const json_t *b) {
    json_t *rows = json_array(), *stage;
    size_t i;
    json_array_foreach(a, i, stage)
        add_row(rows, name_of(stage), chain_cycles_in(stage), chain_cycles_in(namesake(b, stage)));
    json_array_foreach(b, i, stage)
        if (!namesake(a, stage))
            add_row(rows, name_of(stage), 0, chain_cycles_in(stage));
    return rows;
}

json_t *compare_reports(const json_t *a, const json_t *b) {
    json_t *causes = json_array();
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        add_row(causes, cause_name(cause), chain_cycles(a, cause), chain_cycles(b, cause));
    return json_pack(
        "{so so sI so so so so}", "a", figures_of(a), "b", figures_of(b), "difference_cycles",
        (json_int_t)(report_number(b, "cycles") - report_number(a, "cycles")), "speedup",
        figure_real(report_number(a, "seconds") / report_number(b, "seconds")), "changes",
        changes_of(a, b), "causes", causes, "stages",
        stages_of(report_get(a, "stages"), report_get(b, "stages")));
}
