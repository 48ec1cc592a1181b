#include "viz/page/stages.h"

#include "study/explain/wording/stages.h"
#include "viz/page/markup.h"

enum { NAME_LETTERS = 40 };

Text page_stage_label(const Stage *stage) {
    return text_of("%d  %s", stage->index + 1, markup_shorten(stage->name, NAME_LETTERS).chars);
}

void page_add_stage_cell(GString *html, const Stage *stage) {
    markup_add(html, "<td class='ts-name'>%s</td>", page_stage_label(stage).chars);
}

static void add_row(GString *html, const Run *run, const StageReport *report) {
    const Stage *stage = report->stage;
    Cycle cycles = stage->tally.busy_cycles;
    const char *kernel = kernel_short_name(stage->plan->kernel);
    markup_add(html, "<tr>");
    page_add_stage_cell(html, stage);
    markup_add(html, "<td class='ts-name'>%s</td><td class='ts-number'>%s</td>",
               markup_shorten(kernel, NAME_LETTERS).chars, wording_of_clusters(stage).chars);
    const Text numbers[] = {text_count((double)cycles),
                            text_seconds(machine_seconds(run->machine, cycles)),
                            wording_of_efficiency(report), wording_of_ddr_traffic(stage)};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        markup_add(html, "<td class='ts-number'>%s</td>", numbers[i].chars);
    markup_add(
        html, "<td>%s</td><td class='%s'>%s</td></tr>\n", wording_of_handover(run->pipeline, stage),
        check_has_failed(&stage->tally.check) ? "ts-alarm" : "", wording_of_stage_check(stage));
}

static void add_conversions(GString *html, const Handover *handover) {
    for (guint i = 0; i < handover->conversions->len; i++) {
        g_autofree char *text = wording_of_conversion(handover, handover_conversion(handover, i));
        markup_add(html, "<li>%s.</li>\n", text);
    }
}

static void add_fused(GString *html, const Pipeline *pipeline, const StripTable *table) {
    for (int i = 0; i < table->loop_count; i++) {
        g_autofree char *loop = wording_of_fused_loop(pipeline, table, i);
        markup_add(html, i == 0 ? "<li>Fused: %s" : "; then %s", loop);
    }
    if (table->loop_count > 1)
        markup_add(html, "; %s", wording_of_rounds(table).chars);
    markup_add(html, ". Each has its share of the group's cycles.</li>\n");
}

void page_add_stage_table(GString *html, const Report *report) {
    const Pipeline *pipeline = report->run->pipeline;
    markup_begin_table(html, "Stage|Kernel|>Clusters|>Cycles|>Time|>E|>DDR|Hands over|Check");
    bool passes_peak = false;
    for (int i = 0; i < report->stage_count; i++) {
        add_row(html, report->run, &report->stages[i]);
        passes_peak |= report->stages[i].efficiency > 1;
    }
    markup_end_table(html);

    markup_add(html, "<ul class='ts-remarks'>\n<li>E is the share of its tiles' peak that a stage "
                     "turns into useful operations.</li>\n");
    if (passes_peak)
        markup_add(html, "<li>E can pass 1, since useful operations are counted by convention, and "
                         "an algorithm may need fewer.</li>\n");
    if (pipeline->frames > 1)
        markup_add(html, "<li>Cycles, times and bytes are of all %s frames together.</li>\n",
                   text_count((double)pipeline->frames).chars);
    for (guint i = 0; i < pipeline->handovers->len; i++)
        add_conversions(html, pipeline_handover(pipeline, i));
    for (guint i = 0; i < pipeline->groups->len; i++)
        if (group_is_fused(pipeline_group(pipeline, i)))
            add_fused(html, pipeline, pipeline_group(pipeline, i)->strips);
    markup_add(html, "</ul>\n");
}
