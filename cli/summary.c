#include "cli/summary.h"

#include "cli/profile.h"
#include "cli/text.h"
#include "sim/arithmetic.h"
#include "study/experiment/report.h"

#include <math.h>
#include <stdio.h>

static void print_keys(const char *label, json_t *object) {
    const char *key;
    json_t *value;
    bool is_first = true;
    json_object_foreach(object, key, value) {
        if (json_is_object(value) || g_strcmp0(json_string_value(value), "auto") == 0)
            continue;
        printf(is_first ? "%-12s" : "%s", is_first ? label : ", ");
        printf("%s %s", key, text_json(value).chars);
        is_first = false;
    }
    if (!is_first)
        putchar('\n');
}

static bool is_pipeline(const json_t *report) {
    return report_get(report, "experiment.stages") != NULL;
}

Text summary_title(const json_t *report) {
    Text machine = text_json(report_get(report, "machine.name"));
    const json_t *stages = report_get(report, "stages");
    if (json_array_size(stages) > 1)
        return text_of("%zu stages on %s", json_array_size(stages), machine.chars);
    return text_of("%s on %s", text_json(report_get(json_array_get(stages, 0), "kernel")).chars,
                   machine.chars);
}

#define FIGURE(format, key) text_##format(report_number(report, key)).chars

void summary_print_deadline(const json_t *report) {
    if (report_number(report, "frames.count") > 1)
        printf("Frames      %s, each within %s; one every %s cycles, or %s a second\n",
               FIGURE(count, "frames.count"), FIGURE(seconds, "frames.latency_seconds"),
               FIGURE(count, "frames.period_cycles"), FIGURE(real, "frames.per_second"));
    double slack = report_number(report, "deadline.slack_seconds");
    if (!isnan(slack))
        printf(json_is_true(report_get(report, "deadline.met"))
                   ? "Deadline    %s: met, with %s to spare\n"
                   : "Deadline    %s: MISSED by %s\n",
               text_seconds(report_number(report, "deadline.seconds")).chars,
               text_seconds(fabs(slack)).chars);
}

void summary_print_verdict(const json_t *report) {
    const json_t *verified = report_get(report, "verified");
    double error = report_number(report, "max_error");
    printf("%s: ", summary_title(report).chars);
    const json_t *stages = report_get(report, "stages");
    size_t checked = 0;
    for (size_t i = 0; i < json_array_size(stages); i++)
        checked += !json_is_null(report_get(json_array_get(stages, i), "verified"));
    if (checked && checked < json_array_size(stages) && !json_is_false(verified))
        printf("%zu verified, and %zu with no reference to check against\n", checked,
               json_array_size(stages) - checked);
    else if (json_is_null(verified))
        puts("done, with no reference to check against");
    else if (isnan(error))
        puts("WRONG RESULT: an output is infinite or NaN");
    else
        printf("%s (largest error %.2g of the largest value)\n",
               json_is_true(verified) ? "verified" : "WRONG RESULT", error);
}

static void print_figures(const json_t *report) {
    bool computes = report_number(report, "ops.executed") > 0;
    printf("Time        %s cycles = %s", FIGURE(count, "cycles"), FIGURE(seconds, "seconds"));
    printf(computes ? ", %s GFLOP/s\n" : "\n", FIGURE(real, "gflops"));
    summary_print_deadline(report);
    if (computes)
        printf(
            "Efficiency  E = %s on the %zu tiles in use; %s on the %s that compute; %s on all %s\n",
            FIGURE(real, "efficiency"), json_array_size(report_get(report, "pes")),
            FIGURE(real, "efficiency_compute"), FIGURE(count, "tiles.compute"),
            FIGURE(real, "efficiency_machine"), FIGURE(count, "tiles.machine"));
    if (computes && !is_pipeline(report))
        printf("W/Q         %s (W = %s, Q = %s)\n", FIGURE(real, "w_over_q"), FIGURE(count, "w"),
               FIGURE(real, "q"));
    if (computes)
        printf("Operations  %s useful, %s executed\n", FIGURE(count, "ops.useful"),
               FIGURE(count, "ops.executed"));
    printf("Bytes       DDR %s in, %s out; network %s; fullest scratchpad %s\n",
           FIGURE(bytes, "bytes.ddr_read"), FIGURE(bytes, "bytes.ddr_written"),
           FIGURE(bytes, "bytes.noc"), FIGURE(bytes, "bytes.scratchpad_peak"));
    printf("Energy      %s at %s W (an estimate)\n", FIGURE(joules, "energy.joules"),
           FIGURE(real, "energy.watts"));
}

// Where the stage leaves its outputs for others.
static const char *handover_of(const json_t *report, const json_t *stage) {
    g_autofree char *prefix = g_strconcat(json_string_value(report_get(stage, "name")), ".", NULL);
    size_t i;
    json_t *handover;
    json_array_foreach(report_get(report, "handovers"), i, handover)
        if (g_str_has_prefix(json_string_value(report_get(handover, "name")), prefix))
            return json_string_value(report_get(handover, "memory"));
    return "-";
}

static void print_stages(const json_t *report) {
    const char *format = "%-12s %-10s %-8s %11s %6s %10s  %-10s  %s\n";
    putchar('\n');
    printf(format, "Stage", "Kernel", "Clusters", "Cycles", "E", "DDR", "Hands over", "Check");
    size_t i;
    json_t *stage;
    json_array_foreach(report_get(report, "stages"), i, stage) {
        const json_t *verified = report_get(stage, "verified");
        double first = report_number(stage, "first_cluster");
        double count = report_number(stage, "clusters"), e = report_number(stage, "efficiency");
        printf(format, text_json(report_get(stage, "name")).chars,
               text_json(report_get(stage, "kernel")).chars,
               text_of(count > 1 ? "%.0f-%.0f" : "%.0f", first, first + count - 1).chars,
               text_count(report_number(stage, "cycles")).chars,
               e > 0 ? text_of("%.3f", e).chars : "-",
               text_bytes(report_number(stage, "bytes.ddr_read") +
                          report_number(stage, "bytes.ddr_written"))
                   .chars,
               handover_of(report, stage),
               json_is_null(verified)   ? "none"
               : json_is_true(verified) ? "verified"
                                        : "WRONG");
    }
}

void summary_print_bar(const char *label, double share) {
    enum { WIDTH = 40 };
    printf("  %-18s %5.1f%% %.*s\n", label, 100 * share, (int)lround(share * WIDTH),
           "########################################");
}

static void print_causes(const json_t *report) {
    const json_t *pes = report_get(report, "pes");
    double total = report_number(report, "cycles") * (double)json_array_size(pes);
    puts("\nWhere the cycles went, on the tiles in use");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        double cycles = 0;
        for (size_t i = 0; i < json_array_size(pes); i++)
            cycles +=
                report_number(report_get(json_array_get(pes, i), "cycles"), cause_name(cause));
        if (cycles / total >= 0.0005)
            summary_print_bar(cause_name(cause), cycles / total);
    }
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(report_get(object, key));
}

// A letter for each PE of the machine.
static char *letters_of(const json_t *report) {
    int64_t per_cluster = integer_at(report, "machine.pes_per_cluster");
    char *letters = g_strnfill((size_t)integer_at(report, "tiles.machine"), '.');
    size_t i;
    json_t *item;
    json_array_foreach(report_get(report, "pes"), i, item) {
        int64_t tenths =
            10 * integer_at(item, "cycles.compute") / MAX(integer_at(report, "cycles"), 1);
        letters[integer_at(item, "cluster") * per_cluster + integer_at(item, "pe")] =
            (char)('0' + MIN(tenths, 9));
    }
    json_array_foreach(report_get(report, "tasks"), i, item) {
        char role = *json_string_value(report_get(item, "role"));
        if (integer_at(item, "cluster") >= integer_at(report, "machine.clusters"))
            continue; // an edge port
        char *letter = &letters[integer_at(item, "cluster") * per_cluster + integer_at(item, "pe")];
        if (role != 'c' && *letter == '0')
            *letter = role;
    }
    return letters;
}

// A flat mesh is drawn as one square, and clusters as squares side by side. A large one is cut.
static void print_map(const json_t *report) {
    enum { MOST_ROWS = 10, MOST_COLUMNS = 39 };
    g_autofree char *letters = letters_of(report);
    int64_t size = integer_at(report, "machine.pes_per_cluster");
    int64_t squares = integer_at(report, "machine.clusters");
    int64_t width = (int64_t)ceil(sqrt((double)size));
    if (size == 1) {
        size = squares;
        squares = 1;
        width = integer_at(report, "machine.columns");
    }
    int64_t rows = divide_up(size, width), shown = CLAMP(MOST_COLUMNS / (width + 1), 1, squares);
    bool is_cut = rows > MOST_ROWS || width > MOST_COLUMNS || shown < squares;
    printf("\n%s: tenths of the time spent computing; m memory, i I/O, . unused\n",
           is_cut        ? "The first tiles"
           : squares > 1 ? "Clusters"
                         : "Tiles");
    for (int64_t row = 0; row < MIN(rows, MOST_ROWS); row++) {
        for (int64_t square = 0; square < shown; square++) {
            fputs(square ? "  " : " ", stdout);
            for (int64_t at = row * width; at < row * width + MIN(width, MOST_COLUMNS); at++)
                printf(" %c", at < size ? letters[square * size + at] : ' ');
        }
        putchar('\n');
    }
}

static void print_resources(const json_t *report) {
    g_autoptr(json_t) busiest = json_object();
    const char *kind;
    size_t i;
    json_t *resource;
    json_array_foreach(report_get(report, "resources"), i, resource) {
        kind = json_string_value(report_get(resource, "kind"));
        if (!(report_number(resource, "utilization") <=
              report_number(json_object_get(busiest, kind), "utilization")))
            json_object_set(busiest, kind, resource);
    }
    if (json_object_size(busiest))
        puts("\nThe busiest resource of each kind");
    json_object_foreach(busiest, kind, resource)
        summary_print_bar(json_string_value(report_get(resource, "name")),
                          report_number(resource, "utilization"));
}

void summary_print(const json_t *report) {
    summary_print_verdict(report);
    putchar('\n');
    print_keys("Problem", report_get(report, "experiment.problem"));
    print_keys("Mapping", report_get(report, "experiment.mapping"));
    print_figures(report);
    print_keys("Metrics", report_get(report, "metrics"));
    if (is_pipeline(report))
        print_stages(report);
    print_causes(report);
    print_map(report);
    print_resources(report);
    profile_print(report);
}
