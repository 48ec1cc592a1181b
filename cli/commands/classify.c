#include "study/classify/classify.h"

#include "cli/command.h"
#include "cli/text.h"
#include "study/experiment/report.h"

#include <math.h>
#include <stdio.h>

extern const Command classify_command;

static const char *meaning_of(const char *class) {
    static const char *const meanings[][2] = {
        {"bounded", "W does not grow: each output needs only a neighbourhood of the input."},
        {"constant", "Work grows as fast as communication, so a larger array can stay efficient."},
        {"sub-linear", "Communication outgrows work slowly: efficiency trades against array size."},
        {"linear", "Communication grows and work for each input does not: more tiles help little."},
    };
    size_t i = 0;
    while (!g_str_equal(meanings[i][0], class))
        i++;
    return meanings[i][1];
}

static void print_table(const json_t *result) {
    static const char *const keys[] = {"n", "w", "q", "w_over_q", "w_declared", "w_reachable"};
    const char *class = json_string_value(json_object_get(result, "class"));
    printf("%14s%12s%12s%12s%12s%12s\n", json_string_value(json_object_get(result, "size_key")),
           "W", "Q", "W/Q", "declared W", "reachable");
    size_t index;
    const json_t *point;
    json_array_foreach(json_object_get(result, "points"), index, point) {
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            printf("%*s", i ? 12 : 14, text_real(report_number(point, keys[i])).chars);
        putchar('\n');
    }
    printf("\nW grows as N^%.2f and Q as N^%.2f, so the class is %s.\n%s\n",
           report_number(result, "w_slope"), report_number(result, "q_slope"), class,
           meaning_of(class));
}

static Status print_notes(const json_t *result) {
    Status status = STATUS_DONE;
    size_t index;
    const json_t *item;
    json_array_foreach(json_object_get(result, "notes"), index, item)
        fprintf(stderr, "note: %s\n", json_string_value(item));
    json_array_foreach(json_object_get(result, "points"), index, item) {
        double declared = report_number(item, "w_declared"), measured = report_number(item, "w");
        Text size = text_real(report_number(item, "n"));
        if (!isnan(declared) && declared != measured)
            fprintf(stderr, "note: at size %s the kernel declares W = %.0f, but it measures %.0f\n",
                    size.chars, declared, measured);
        if (report_has_failed(item)) {
            fprintf(stderr, "at size %s the result is wrong\n", size.chars);
            status = STATUS_CHECK_FAILED;
        }
    }
    return status;
}

static Status classify(char ***arguments, GError **error) {
    gboolean json = false;
    g_auto(GStrv) assignments = NULL;
    const GOptionEntry flags[] = {FLAG_JSON(&json), FLAG_SET(&assignments), {0}};
    if (!command_parse(&classify_command, flags, arguments, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Node) experiment = classify_read((*arguments)[1], assignments, error);
    g_autoptr(json_t) result = experiment ? classify_experiment(experiment, NULL, error) : NULL;
    if (!result)
        return STATUS_BAD_INPUT;
    (json ? command_print_json : print_table)(result);
    return print_notes(result);
}

const Command classify_command = {
    "classify", "KERNEL|FILE", "Measure W and Q as the problem grows, and name the class", 1,
    1,          classify};
