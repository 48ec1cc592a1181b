#include "viz/page/verdict.h"

#include "study/explain/wording/headline.h"
#include "study/explain/wording/range.h"
#include "study/explain/wording/run.h"
#include "viz/page/markup.h"

static void add_statement(GString *html, const char *label, const char *text) {
    markup_add(html, "<dt>%s</dt><dd>%s</dd>\n", label, text);
}

static void add_statements(GString *html, GArray *taken) {
    g_autoptr(GArray) statements = taken;
    for (guint i = 0; i < statements->len; i++)
        add_statement(html, statement_at(statements, i)->label, statement_at(statements, i)->text);
}

static void add_range(GString *html, const Range *range) {
    add_statements(html, wording_of_range(range));
    for (guint i = 0; i < range->notes->len; i++)
        add_statement(html, "Note", range->notes->pdata[i]);
}

void page_add_verdict(GString *html, const Report *report, const Range *range,
                      const char *bottleneck) {
    static const char *const tones[] = {
        [TONE_GOOD] = "good", [TONE_DOUBTFUL] = "doubtful", [TONE_BAD] = "bad"};
    const Figures *figures = &report->figures;
    Headline headline = wording_of_headline(report, range);
    markup_add(html, "<header class='ts-verdict ts-%s'>\n<p>%s</p>\n<h1>%s</h1>\n<dl>\n",
               tones[headline.tone], report->title.chars, headline.text.chars);
    add_statement(html, "Result", wording_of_check(report).chars);
    add_statements(html, wording_of_faults(report));
    add_statements(html, wording_of_accuracy(report));
    add_statement(html, "Time", wording_of_time(report).chars);
    add_statements(html, wording_of_deadline(figures));
    if (range)
        add_range(html, range);
    else if (figures->assumed_count)
        add_statement(html, "Assumed", wording_of_assumed(figures).chars);
    if (bottleneck)
        add_statement(html, "Bottleneck", bottleneck);
    markup_add(html, "</dl>\n</header>\n");
}
