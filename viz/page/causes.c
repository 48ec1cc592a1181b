#include "viz/page/causes.h"

#include "study/explain/loads.h"
#include "viz/page/stages.h"
#include "viz/page/svg.h"

#include <math.h>

enum { ROW_HEIGHT = 21, BAR_HEIGHT = 12, BAR_WIDTH = 130 };
enum { MEANING_X = 96, PATH_X = 338, PES_X = 540 };

static const char *const meanings[CAUSE_COUNT] = {
    [CAUSE_COMPUTE] = "arithmetic, or waiting for its result",
    [CAUSE_OVERHEAD] = "indexing, branching and starting",
    [CAUSE_MEMORY] = "loads and stores",
    [CAUSE_BANK_CONFLICT] = "waiting for a busy bank",
    [CAUSE_DDR] = "waiting for a cache miss",
    [CAUSE_DMA] = "starting a copy, or waiting for one",
    [CAUSE_RECEIVE] = "waiting for a token or a frame",
    [CAUSE_SEND] = "waiting for room for a token",
    [CAUSE_BARRIER] = "waiting at a barrier",
    [CAUSE_IDLE] = "without a task",
};

static double share_of_path(const Report *report, Cycle cycles) {
    return (double)cycles / (double)MAX(report->figures.cycles, 1);
}

static bool is_on_path(const Report *report, Cause cause) {
    return share_of_path(report, report->critical_by_cause[cause]) >= LEAST_SHOWN_SHARE;
}

static bool is_shown(const Report *report, Cause cause) {
    return is_on_path(report, cause) ||
           loads_share_of_cause(&report->chip, cause) >= LEAST_SHOWN_SHARE;
}

static void add_cause(GString *html, const Report *report, Cause cause, double y) {
    svg_text(html, "ts-label", (Point){0, y}, ALIGN_START, cause_name(cause));
    svg_text(html, "ts-faint", (Point){MEANING_X, y}, ALIGN_START, meanings[cause]);
    Box bar = {PATH_X, y - BAR_HEIGHT / 2.0, BAR_WIDTH, BAR_HEIGHT};
    if (cause != CAUSE_IDLE)
        svg_share(html, "ts-bar", bar, share_of_path(report, report->critical_by_cause[cause]));
    bar.x = PES_X;
    svg_share(html, "ts-total", bar, loads_share_of_cause(&report->chip, cause));
}

static void add_figure(GString *html, const Report *report) {
    int rows = 1;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        rows += is_shown(report, cause);
    svg_begin(html, "causes", rows * ROW_HEIGHT, "The shares of the cycles, by cause");
    double y = ROW_HEIGHT / 2.0;
    svg_text(html, "ts-strong", (Point){PATH_X, y}, ALIGN_START, "The critical path");
    svg_text(html, "ts-strong", (Point){PES_X, y}, ALIGN_START, "All PEs in use");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (is_shown(report, cause))
            add_cause(html, report, cause, y += ROW_HEIGHT);
    svg_end(html, "The critical path is the chain of tasks that each waited for the one before. It "
                  "is as long as the run, so only a change to it makes the run shorter.");
}

// The larger the share, the deeper its cell's tint.
static void add_cell(GString *html, double share) {
    if (share < LEAST_SHOWN_SHARE)
        markup_add(html, "<td></td>");
    else
        markup_add(html, "<td class='ts-number ts-tinted' style='--share:%.2f'>%s</td>",
                   sqrt(share), markup_percent(share).chars);
}

static void add_table(GString *html, const Report *report) {
    g_autoptr(GString) headings = g_string_new("The critical path, by stage");
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        if (is_on_path(report, cause))
            g_string_append_printf(headings, "|>%s", cause_name(cause));
    markup_begin_table(html, g_string_append(headings, "|>In all")->str);
    for (int i = 0; i < report->stage_count; i++) {
        const StageReport *stage = &report->stages[i];
        double share = share_of_path(report, stage->critical_cycles);
        if (share < LEAST_SHOWN_SHARE)
            continue;
        markup_add(html, "<tr>");
        page_add_stage_cell(html, stage->stage);
        for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
            if (is_on_path(report, cause))
                add_cell(html, share_of_path(report, stage->critical_path[cause]));
        markup_add(html, "<td class='ts-number ts-strong'>%s</td></tr>\n",
                   markup_percent(share).chars);
    }
    markup_end_table(html);
}

void page_add_causes(GString *html, const Report *report) {
    markup_begin_section(html, "cycles", "Where the cycles went");
    add_figure(html, report);
    if (report->stage_count > 1)
        add_table(html, report);
    markup_end_section(html);
}
