#include "study/explain/compare.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "study/experiment/file.h"
#include "study/experiment/report.h"

#include <math.h>
#include <stdio.h>

extern const Command compare_command;

static void print_row(const char *label, Text a, Text b, Text change) {
    printf(*change.chars ? "%-36s %15s %15s %15s\n" : "%-36s %15s %15s%s\n", label, a.chars,
           b.chars, change.chars);
}

static Text verdict_of(const json_t *report, const char *key, const char *good, const char *bad) {
    const json_t *verdict = report_get(report, key);
    return text_of("%s", json_is_null(verdict) ? "-" : json_is_true(verdict) ? good : bad);
}

static void print_figures(const json_t *a, const json_t *b) {
    static const struct {
        const char *label, *key;
        Text (*format)(double value);
    } rows[] = {
        {"Cycles", "cycles", text_count},
        {"Time", "seconds", text_seconds},
        {"Frames a second", "frames.per_second", text_real},
        {"GFLOP/s", "gflops", text_real},
        {"E on the machine", "efficiency_machine", text_real},
        {"DDR read", "bytes.ddr_read", text_bytes},
        {"DDR written", "bytes.ddr_written", text_bytes},
        {"Network", "bytes.noc", text_bytes},
        {"Fullest scratchpad", "bytes.scratchpad_peak", text_bytes},
        {"Energy (an estimate)", "energy.joules", text_joules},
    };
    print_row("", text_of("A"), text_of("B"), text_of("B against A"));
    print_row("Result", verdict_of(a, "verified", "verified", "WRONG"),
              verdict_of(b, "verified", "verified", "WRONG"), (Text){""});
    if (!json_is_null(report_get(a, "deadline.met")) ||
        !json_is_null(report_get(b, "deadline.met")))
        print_row("Deadline", verdict_of(a, "deadline.met", "met", "MISSED"),
                  verdict_of(b, "deadline.met", "met", "MISSED"), (Text){""});
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        double x = report_number(a, rows[i].key), y = report_number(b, rows[i].key);
        if (!isnan(x) || !isnan(y))
            print_row(rows[i].label, rows[i].format(x), rows[i].format(y),
                      isfinite(y / x) ? text_of("%+.1f%%", 100 * (y / x - 1)) : (Text){""});
    }
}

static Text setting_of(const json_t *change, const char *side) {
    const json_t *value = report_get(change, side);
    return json_is_null(value) ? text_of("-") : text_json(value);
}

static void print_changes(const json_t *changes) {
    enum { MOST_SHOWN = 20 };
    size_t count = json_array_size(changes);
    puts(count ? "\nWhat differs, with every default filled in"
               : "\nThe two experiments are the same.");
    for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
        const json_t *change = json_array_get(changes, i);
        print_row(text_of("  %s", json_string_value(report_get(change, "key"))).chars,
                  setting_of(change, "a"), setting_of(change, "b"), (Text){""});
    }
    if (count > MOST_SHOWN)
        printf("  and %zu more, which --json lists\n", count - MOST_SHOWN);
}

static void print_cycles(const char *title, const json_t *rows) {
    size_t i;
    json_t *row;
    printf("\n%s\n", title);
    json_array_foreach(rows, i, row) {
        double a = report_number(row, "a"), b = report_number(row, "b");
        if (a > 0 || b > 0)
            print_row(text_of("  %s", json_string_value(report_get(row, "name"))).chars,
                      text_count(a), text_count(b),
                      text_of("%s%s", b > a ? "+" : "", text_count(b - a).chars));
    }
}

static Run *prepare(const char *path, char *const *assignments, GError **error) {
    g_autoptr(Node) experiment = experiment_read(path, assignments, error);
    return experiment ? run_new(experiment, (RunOptions){0}, error) : NULL;
}

static Status run(char ***arguments, GError **error) {
    gboolean json = false;
    g_auto(GStrv) common = NULL, only_b = NULL;
    const GOptionEntry flags[] = {
        FLAG_JSON(&json),
        FLAG_SET(&common),
        {"set-b", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only_b,
         "Change a key of the second experiment only", "KEY=VALUE"},
        {0},
    };
    if (!command_parse(&compare_command, flags, arguments, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Run) first = prepare((*arguments)[1], common, error);
    g_autoptr(GPtrArray) of_b = g_ptr_array_new_null_terminated(1, NULL, true);
    for (int side = 0; side < 2; side++)
        for (char **set = side ? only_b : common; set && *set; set++)
            g_ptr_array_add(of_b, *set);
    g_autoptr(Run) second = first ? prepare((*arguments)[2], (char **)of_b->pdata, error) : NULL;
    if (!second || !progress_run(first, error) || !progress_run(second, error))
        return STATUS_BAD_INPUT;
    g_autoptr(json_t) a = report_new(first), b = report_new(second);
    g_autoptr(json_t) comparison = compare_reports(a, b);
    if (json) {
        command_print_json(comparison);
    } else {
        printf("A  %s: %s\nB  %s: %s\n\n", (*arguments)[1], summary_title(a).chars, (*arguments)[2],
               summary_title(b).chars);
        print_figures(a, b);
        print_changes(report_get(comparison, "changes"));
        print_cycles("The chain that finished last, by cause", report_get(comparison, "causes"));
        if (MAX(first->stages->len, second->stages->len) > 1)
            print_cycles("The same, by stage", report_get(comparison, "stages"));
    }
    return report_has_failed(a) || report_has_failed(b) ? STATUS_CHECK_FAILED : STATUS_DONE;
}

const Command compare_command = {
    "compare", "FILE FILE", "Run two experiments, and say where the difference went", 2, 2, run};
