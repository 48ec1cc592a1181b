#include "cli/explanation.h"

#include "cli/summary.h"
#include "cli/trials.h"
#include "study/experiment/report.h"

#include <stdio.h>
#include <string.h>

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(report_get(object, key));
}

// Lines after the first are indented as far as the lead is long.
G_GNUC_PRINTF(2, 3) static void print_wrapped(const char *lead, const char *format, ...) {
    enum { WIDTH = 96 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int indent = printf("%s", lead), column = indent;
    for (guint i = 0; words[i]; i++) {
        if (i > 0 && (size_t)column + strlen(words[i]) >= WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf(column > indent ? " %s" : "%s", words[i]);
    }
    putchar('\n');
}

static void print_bottleneck(const json_t *explanation) {
    // For a machine key, or else for the limit.
    static const char *const sentences[][2] = {
        {"ddr.latency_cycles",
         "the PEs wait out DDR's latency, with too little on its way at once"},
        {"pe.root_cycles", "square roots take much of the PEs' time"},
        {"pe.divide_cycles", "divides take much of the PEs' time"},
        {"cache.bytes", "the PEs wait for misses in caches that are too small"},
        {"noc.hop_cycles", "the PEs wait out the network's latency, hop by hop"},
        {"scratchpad.banks", "the PEs and the DMA engines queue at the scratchpad's banks"},
        {"dma.setup_cycles", "the PEs wait while the DMA engines set their copies up"},
        {"compute", "the PEs' arithmetic sets the pace"},
        {"ddr", "the PEs wait for DDR to bring or take their data"},
        {"noc", "the PEs wait for data that is queued on the network's links"},
        {"scratchpad", "the PEs wait for loads and stores in the scratchpad"},
        {"dma", "the PEs wait for the DMA engines to get to their copies"},
        {"sync", "the PEs wait for one another"},
    };
    const char *limit = text_at(explanation, "bottleneck");
    size_t i = 0;
    while (g_strcmp0(sentences[i][0], text_at(explanation, "bottleneck_key")) != 0 &&
           strcmp(sentences[i][0], limit) != 0)
        i++;
    printf("Bottleneck  %s: %s\n", limit, sentences[i][1]);
}

static void print_roofline(const json_t *roofline) {
#define FIGURE(key) text_of("%.3g", report_number(roofline, key)).chars
    double share = 100 * report_number(roofline, "share_of_roof");
    bool is_ddr = strcmp(text_at(roofline, "roof"), "ddr") == 0;
    if (report_number(roofline, "ops_per_cycle") == 0)
        printf("Roofline    no arithmetic; it uses %.0f%% of DDR's bandwidth\n", share);
    else if (json_is_null(report_get(roofline, "ops_per_ddr_byte")))
        printf("Roofline    no DDR traffic; %s operations a cycle are %.0f%% of the peak\n",
               FIGURE("ops_per_cycle"), share);
    else
        print_wrapped("Roofline    ",
                      "%s operations for each byte of DDR, %s the ridge at %s, so the roof is %s; "
                      "%s operations a cycle are %.0f%% of it",
                      FIGURE("ops_per_ddr_byte"), is_ddr ? "below" : "above",
                      FIGURE("ridge_ops_per_byte"), is_ddr ? "DDR's bandwidth" : "the PEs' peak",
                      FIGURE("ops_per_cycle"), share);
#undef FIGURE
}

static void print_stage(const json_t *stage, double total) {
    double cycles = report_number(stage, "cycles");
    printf("  %-18s %5.1f%%", text_at(stage, "name"), 100 * cycles / total);
    const char *cause, *separator = " ";
    json_t *part;
    json_object_foreach(report_get(stage, "causes"), cause, part) {
        if (json_number_value(part) < 0.1 * cycles)
            continue;
        printf("%s%s %.0f%%", separator, cause, 100 * json_number_value(part) / cycles);
        separator = ", ";
    }
    putchar('\n');
}

static void print_chain(const json_t *critical, double total) {
    const char *cause;
    size_t i;
    json_t *item, *stages = report_get(critical, "stages");
    puts("\nThe chain that finished last, by cause");
    json_object_foreach(report_get(critical, "causes"), cause, item)
        if (json_number_value(item) >= 0.0005 * total)
            summary_print_bar(cause, json_number_value(item) / total);
    if (json_array_size(stages) == 1)
        return;
    puts("\nThe same, by stage");
    json_array_foreach(stages, i, item)
        if (report_number(item, "cycles") >= 0.0005 * total)
            print_stage(item, total);
}

static void print_findings(const json_t *findings, bool names_stages) {
    size_t i;
    json_t *finding;
    if (json_array_size(findings))
        puts("\nWaste");
    json_array_foreach(findings, i, finding) {
        const char *stage = names_stages ? text_at(finding, "stage") : NULL;
        print_wrapped("  - ", "%s%s%s", stage ? stage : "", stage ? ": " : "",
                      text_at(finding, "text"));
    }
}

static void print_remedies(const json_t *explanation, const char *group, bool has_frames) {
    enum { MOST_SHOWN = 6 };
    size_t i, shown = 0, hidden = 0;
    json_t *remedy;
    printf("\nChange the %s\n", group);
    json_array_foreach(report_get(explanation, "remedies"), i, remedy) {
        bool turns = json_is_true(report_get(remedy, "turns_verdict"));
        if (strcmp(text_at(remedy, "group"), group) != 0)
            continue;
        if (shown++ >= MOST_SHOWN && !turns) {
            hidden++;
            continue;
        }
        double cycles = report_number(remedy, "cycles");
        const char *text = text_at(remedy, "text");
        Text latency = text_seconds(report_number(remedy, "latency_seconds"));
        printf("  %s cycles (%+.1f%%)%s%s%s%s\n", text_count(cycles).chars,
               100 * (cycles / report_number(explanation, "cycles") - 1),
               has_frames ? text_of(", each frame within %s", latency.chars).chars : "",
               turns ? ", MEETS THE DEADLINE" : "", text ? ". " : "", text ? text : "");
        trials_print_sets(report_get(remedy, "set"), "      ");
    }
    if (hidden)
        printf("  and %zu more, which --json lists\n", hidden);
    if (!shown)
        puts("  None of those that were tried is faster by 0.5%.");
}

void explanation_print(const json_t *explanation, const json_t *report) {
    double cycles = report_number(report, "cycles");
    summary_print_verdict(report);
    printf("\nTime        %s cycles = %s\n", text_count(cycles).chars,
           text_seconds(report_number(report, "seconds")).chars);
    summary_print_deadline(report);
    print_bottleneck(explanation);
    print_roofline(report_get(explanation, "roofline"));
    print_chain(report_get(explanation, "critical"), cycles);
    print_findings(report_get(explanation, "findings"),
                   json_array_size(report_get(report, "stages")) > 1);
    bool has_frames = report_number(report, "frames.count") > 1;
    print_remedies(explanation, "mapping", has_frames);
    print_remedies(explanation, "machine", has_frames);
}
