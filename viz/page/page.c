#include "viz/page/page.h"

#include "frontends/toolchain/embed.h"
#include "study/explain/wording/explanation.h"
#include "viz/page/assumptions.h"
#include "viz/page/causes.h"
#include "viz/page/experiment.h"
#include "viz/page/machine.h"
#include "viz/page/markup.h"
#include "viz/page/remedies.h"
#include "viz/page/roofline.h"
#include "viz/page/stages.h"
#include "viz/page/timeline.h"
#include "viz/page/verdict.h"

EMBED(page_content_style, "viz/page/content.css");
EMBED(page_document_style, "viz/page/document.css");

// A path may be any bytes, and a Text may have been cut within a letter.
static char *finish(GString *taken) {
    g_autoptr(GString) html = taken;
    return g_utf8_make_valid(html->str, -1);
}

static void add_head(GString *html, const Report *report) {
    markup_add(html,
               "<head>\n<meta charset='utf-8'>\n"
               "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
               "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
               "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
               "<title>%s: tilesim report</title>\n",
               report->title.chars);
    g_string_append_printf(html, "<style>\n%s%s</style>\n</head>\n", page_content_style,
                           page_document_style);
}

static void add_stages(GString *html, const Report *report, const Range *range) {
    markup_begin_section(html, "stages", report->stage_count > 1 ? "The stages" : "The kernel");
    page_add_timeline(html, report, range);
    page_add_stage_table(html, report);
    markup_end_section(html);
}

char *page_of_explanation(const Explanation *explanation) {
    const Report *report = explanation->report;
    GString *html = g_string_new(NULL);
    markup_add(html, "<!DOCTYPE html>\n<html lang='en'>\n");
    add_head(html, report);
    markup_add(html, "<body>\n<main class='tilesim'>\n");
    page_add_verdict(html, report, explanation->range, wording_of_bottleneck(explanation).chars);
    add_stages(html, report, explanation->range);
    page_add_roofline(html, explanation);
    page_add_causes(html, report);
    page_add_machine(html, report);
    page_add_remedies(html, explanation);
    page_add_assumptions(html, explanation->range);
    page_add_experiment(html, report);
    markup_add(html, "</main>\n</body>\n</html>\n");
    return finish(html);
}

char *page_summary(const Report *report, const Range *range) {
    GString *html = g_string_new(NULL);
    g_string_append_printf(html, "<div class='tilesim'>\n<style>\n%s</style>\n",
                           page_content_style);
    page_add_verdict(html, report, range, NULL);
    add_stages(html, report, range);
    page_add_causes(html, report);
    markup_add(html, "</div>\n");
    return finish(html);
}
