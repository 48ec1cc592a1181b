#include "cli/explanation.h"

#include "cli/paragraph.h"
#include "cli/range_table.h"
#include "cli/summary.h"
#include "cli/trials.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void print_bottleneck(const Explanation *explanation) {
    // For a machine key, or else for the limit.
    static const char *const sentences[][2] = {
        {"ddr.latency_cycles",
         "the PEs wait out DDR's latency, with too little on its way at once"},
        {"pe.root_cycles", "square roots take much of the PEs' time"},
        {"pe.divide_cycles", "divides take much of the PEs' time"},
        {"work_group_cycles", "the work-groups are so small that taking each up sets the pace"},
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
    const char *limit = explanation->bottleneck;
    size_t i = 0;
    while (g_strcmp0(sentences[i][0], explanation->bottleneck_key) != 0 &&
           strcmp(sentences[i][0], limit) != 0)
        i++;
    printf("Bottleneck  %s: %s\n", limit, sentences[i][1]);
}

static void print_roofline(const Roofline *roofline) {
    double share = 100 * roofline->share_of_roof;
    bool is_ddr = roofline->is_under_ddr;
    if (roofline->ops_per_cycle == 0)
        printf("Roofline    no arithmetic; it uses %.0f%% of DDR's bandwidth\n", share);
    else if (!isfinite(roofline->ops_per_ddr_byte))
        printf("Roofline    no DDR traffic; %.3g operations a cycle are %.0f%% of the peak\n",
               roofline->ops_per_cycle, share);
    else
        paragraph_print(
            "Roofline    ",
            "%.3g operations for each byte of DDR, %s the ridge at %.3g, so the roof is %s; "
            "%.3g operations a cycle are %.0f%% of it",
            roofline->ops_per_ddr_byte, is_ddr ? "below" : "above", roofline->ridge_ops_per_byte,
            is_ddr ? "DDR's bandwidth" : "the PEs' peak", roofline->ops_per_cycle, share);
}

static void print_stage(const StageReport *report, double total) {
    double cycles = (double)report->critical_cycles;
    printf("  %-18s %5.1f%%", report->stage->name, 100 * cycles / total);
    const char *separator = " ";
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++) {
        double part = (double)report->critical_path[cause];
        if (part < 0.1 * cycles)
            continue;
        printf("%s%s %.0f%%", separator, cause_name(cause), 100 * part / cycles);
        separator = ", ";
    }
    putchar('\n');
}

static void print_critical_path(const Report *report) {
    double total = (double)report->figures.cycles, least = 0.0005 * total;
    puts("\nThe critical path, by cause");
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        if ((double)report->critical_by_cause[cause] >= least)
            summary_print_bar(cause_name(cause), (double)report->critical_by_cause[cause] / total);
    if (report->stage_count == 1)
        return;
    puts("\nThe same, by stage");
    for (int i = 0; i < report->stage_count; i++)
        if ((double)report->stages[i].critical_cycles >= least)
            print_stage(&report->stages[i], total);
}

static void print_findings(const GArray *findings, bool names_stages) {
    if (findings->len)
        puts("\nWaste");
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (names_stages && finding->stage)
            paragraph_print("  - ", "%s: %s", finding->stage->name, finding->text);
        else
            paragraph_print("  - ", "%s", finding->text);
    }
}

static void print_remedy(const Remedy *remedy, const Figures *base) {
    const Figures *figures = &remedy->trial->results->figures;
    double cycles = (double)figures->cycles;
    printf("  %s cycles (%+.1f%%)", text_count(cycles).chars,
           100 * (cycles / (double)base->cycles - 1));
    if (base->frames.count > 1)
        printf(", each frame within %s", text_seconds(figures->frames.latency_seconds).chars);
    if (remedy->turns_verdict)
        printf(deadline_is_missed(&base->deadline) ? ", MEETS THE DEADLINE" : ", KEEPS UP");
    if (remedy->text)
        printf(". %s", remedy->text);
    putchar('\n');
    trials_print_sets(remedy->trial->sets, "      ");
}

static void print_remedies(const Explanation *explanation, const char *group) {
    enum { MOST_SHOWN = 6 };
    int count = 0, hidden = 0;
    printf("\nChange the %s\n", group);
    for (guint i = 0; i < explanation->remedies->len; i++) {
        const Remedy *remedy = &g_array_index(explanation->remedies, Remedy, i);
        if (strcmp(remedy->group, group) != 0)
            continue;
        if (count++ < MOST_SHOWN || remedy->turns_verdict)
            print_remedy(remedy, &explanation->report->figures);
        else
            hidden++;
    }
    if (hidden)
        printf("  and %d more, which --json lists\n", hidden);
    if (!count)
        puts("  None of those that were tried is faster by 0.5%.");
}

void explanation_print(const Explanation *explanation) {
    const Report *report = explanation->report;
    summary_print_verdict(report);
    printf("\nTime        %s cycles = %s\n", text_count((double)report->figures.cycles).chars,
           text_seconds(report->figures.seconds).chars);
    summary_print_deadline(&report->figures);
    range_print_verdict(explanation->range);
    print_bottleneck(explanation);
    print_roofline(&explanation->roofline);
    print_critical_path(report);
    print_findings(explanation->findings, report->stage_count > 1);
    print_remedies(explanation, "mapping");
    print_remedies(explanation, "machine");
    range_print_tables(explanation->range);
}
