#include "cli/partition_table.h"

#include "cli/text.h"
#include "study/experiment/report.h"

#include <stdio.h>
#include <string.h>

#define COUNT(json, key) text_count(report_number(json, key)).chars

// The strategies, and then the best placement if all were tried.
static json_t *rows_of(const json_t *report) {
    json_t *rows = json_copy(report_get(report, "strategies"));
    json_t *best = json_array_get(report_get(report, "placements"), 0);
    if (best)
        json_object_set(rows, "best", best);
    return rows;
}

static void print_strategies(json_t *rows) {
    const char *name;
    json_t *row;
    printf("\n%-8s %15s %11s %13s  %s\n", "Strategy", "Cycles", "Of unified", "Moves",
           "Bytes in each cluster");
    json_object_foreach(rows, name, row) {
        printf("%-8s %15s %10.1f%% %13s", name, COUNT(row, "cycles"),
               100 * report_number(row, "relative"), COUNT(row, "moves"));
        const json_t *bytes = json_object_get(row, "bytes");
        for (size_t i = 0; i < json_array_size(bytes); i++)
            printf("%s%s", i ? " | " : "  ",
                   text_count(json_number_value(json_array_get(bytes, i))).chars);
        putchar('\n');
    }
}

static void print_objects(const json_t *objects, json_t *rows) {
    const char *name;
    size_t i;
    json_t *object, *row;
    int width = (int)strlen("Object");
    json_array_foreach(objects, i, object)
        width = MAX(width, (int)json_string_length(json_object_get(object, "name")));
    printf("\n%-*s %11s %6s", width, "Object", "Bytes", "Group");
    json_object_foreach(rows, name, row)
        if (json_object_get(row, "placement"))
            printf(" %8s", name);
    putchar('\n');
    json_array_foreach(objects, i, object) {
        const char *label = json_string_value(json_object_get(object, "name"));
        printf("%-*s %11s %6s", width, label, COUNT(object, "bytes"),
               json_is_true(json_object_get(object, "used")) ? COUNT(object, "group") : "-");
        json_object_foreach(rows, name, row)
            if (json_object_get(row, "placement"))
                printf(" %8s",
                       text_json(json_object_get(json_object_get(row, "placement"), label)).chars);
        putchar('\n');
    }
}

static void print_notes(const json_t *report) {
    const json_t *placements = report_get(report, "placements");
    size_t count = json_array_size(placements);
    if (count)
        printf("\nPlacements tried: all %zu. The worst gives %.1f%% of unified.\n", count,
               100 * report_number(json_array_get(placements, count - 1), "relative"));
    else
        puts("\nThere are too many placements to try them all.");
    const char *name, *lead = "Library calls, whose own work is not counted:";
    json_t *calls;
    json_object_foreach(report_get(report, "library_calls"), name, calls) {
        printf("%s %s (%s)", lead, name, text_count(json_number_value(calls)).chars);
        lead = ",";
    }
    printf("%sThe result holds for the input that was profiled.\n", *lead == ',' ? ".\n" : "");
}

void partition_table_print(const json_t *report) {
    printf("%s on %s clusters with %s-cycle moves: %s operations in %s regions, %s executed\n",
           json_string_value(report_get(report, "program")), COUNT(report, "clusters"),
           COUNT(report, "move_cycles"), COUNT(report, "operations"), COUNT(report, "regions"),
           COUNT(report, "operations_executed"));
    g_autoptr(json_t) rows = rows_of(report);
    print_strategies(rows);
    print_objects(report_get(report, "objects"), rows);
    print_notes(report);
}
