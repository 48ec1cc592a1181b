#include "viz/page/remedies.h"

#include "study/explain/wording/explanation.h"
#include "viz/page/markup.h"

static void add_change(GString *html, const Remedy *remedy) {
    const GPtrArray *sets = remedy->trial->sets;
    markup_add(html, "<td class='ts-name'>");
    if (remedy->text)
        markup_add(html, "%s<br>", remedy->text);
    markup_add(html, "<code>");
    for (guint i = 0; i < sets->len; i++) {
        g_autofree char *word = wording_for_shell(sets->pdata[i]);
        markup_add(html, "<span>--set %s</span> ", word);
    }
    markup_add(html, "</code></td>");
}

static void add_remedy(GString *html, const Remedy *remedy, const Figures *base) {
    const Figures *figures = &remedy->trial->results->figures;
    markup_add(html, "<tr>");
    add_change(html, remedy);
    markup_add(html, "<td class='ts-number'>%s</td><td class='ts-number'>%+.1f%%</td>",
               text_count((double)figures->cycles).chars, 100 * figures_change_from(figures, base));
    markup_add(html, "<td class='ts-number'>%s",
               text_seconds(figures->frames.latency_seconds).chars);
    if (remedy->turns_verdict)
        markup_add(html, "<br><b class='ts-turns'>%s</b>", wording_of_turned_verdict(base));
    markup_add(html, "</td></tr>\n");
}

static void add_group(GString *html, const Explanation *explanation, const char *group) {
    const Figures *base = &explanation->report->figures;
    int hidden;
    g_autoptr(GPtrArray) remedies = wording_choose_remedies(explanation, group, &hidden);
    markup_add(html, "<h3>Change the %s</h3>\n", group);
    if (!remedies->len) {
        markup_add(html, "<p>%s</p>\n", no_remedy);
        return;
    }
    bool is_whole_run = base->frames.latency_cycles == base->cycles;
    markup_begin_table(html, is_whole_run ? "Change|>Cycles|>Difference|>Time"
                                          : "Change|>Cycles|>Difference|>Slowest frame");
    for (guint i = 0; i < remedies->len; i++)
        add_remedy(html, remedies->pdata[i], base);
    markup_end_table(html);
    if (base->frames.is_paced)
        markup_add(html, "<p class='ts-remarks'>The frames come at a fixed pace, so the difference "
                         "is that of the slowest frame.</p>\n");
    if (hidden)
        markup_add(html,
                   "<p class='ts-remarks'><code>tilesim explain --json</code> lists %d more.</p>\n",
                   hidden);
}

static void add_findings(GString *html, const Explanation *explanation) {
    if (!explanation->findings->len)
        return;
    markup_add(html, "<h3>What is wasted</h3>\n<ul>\n");
    for (guint i = 0; i < explanation->findings->len; i++) {
        g_autofree char *text = wording_of_finding(explanation, i);
        markup_add(html, "<li>%s</li>\n", text);
    }
    markup_add(html, "</ul>\n");
}

void page_add_remedies(GString *html, const Explanation *explanation) {
    markup_begin_section(html, "remedies", "What would make it faster");
    markup_add(
        html, "<p>Each change was simulated, and a new mapping counts only if it passes the run's "
              "checks. Add a change's flags to those that this page was made with, and a run gives "
              "exactly these cycles. The ranking ignores what a change would cost to build.</p>\n");
    add_group(html, explanation, "mapping");
    add_group(html, explanation, "machine");
    add_findings(html, explanation);
    markup_end_section(html);
}
