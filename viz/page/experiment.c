#include "viz/page/experiment.h"

#include "sim/config/yaml_writer.h"
#include "study/experiment/report_json.h"
#include "viz/page/markup.h"

static void add_yaml(GString *html, const Run *run) {
    g_autoptr(json_t) experiment = experiment_to_json(run);
    g_autofree char *yaml = NULL;
    size_t length;
    FILE *stream = open_memstream(&yaml, &length);
    if (!stream || !yaml_write(experiment, stream) || fclose(stream) != 0)
        g_error("there is no memory for the experiment's text");
    markup_add(html, "<pre>%s</pre>\n", yaml);
}

void page_add_experiment(GString *html, const Report *report) {
    markup_begin_section(html, "experiment", "How to reproduce it");
    markup_add(
        html,
        "<p>This page was made by <b>tilesim %s</b>. Below is the experiment, with its whole "
        "machine and every default filled in. Save it as <code>experiment.yaml</code>, and "
        "<code>tilesim run experiment.yaml</code> gives the same %s cycles. Any data or "
        "source files that it names are not part of this page.</p>\n",
        TILESIM_VERSION, text_count((double)report->figures.cycles).chars);
    add_yaml(html, report->run);
    markup_end_section(html);
}
