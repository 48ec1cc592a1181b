#include "viz/page/experiment.h"

#include "sim/config/yaml_writer.h"
#include "study/experiment/report_json.h"
#include "viz/page/markup.h"

// YAML holds only UTF-8. `path` may be NULL.
static bool fits_yaml(const char *path) {
    return !path || g_utf8_validate(path, -1, NULL);
}

static bool paths_fit_yaml(const Stage *stage) {
    for (guint i = 0; i < stage->files->len; i++) {
        const StageFile *file = stage_file_at(stage, i);
        if (!fits_yaml(file->path) || !fits_yaml(file->expected_path))
            return false;
    }
    return fits_yaml(stage->plan->kernel->name);
}

static bool has_arrays(const Report *report) {
    for (int i = 0; i < report->stage_count; i++)
        for (guint j = 0; j < report->stages[i].stage->files->len; j++)
            if (stage_file_at(report->stages[i].stage, j)->options.array)
                return true;
    return false;
}

static void add_instructions(GString *html, const Report *report) {
    for (int i = 0; i < report->stage_count; i++) {
        if (paths_fit_yaml(report->stages[i].stage))
            continue;
        markup_add(html, "<p class='ts-alarm'>The experiment below is not whole: it names a file "
                         "whose path is not UTF-8, and YAML cannot hold that.</p>\n");
        return;
    }
    markup_add(html,
               "<p>Below is the experiment, with its whole machine and every default filled in. "
               "Save it as <code>experiment.yaml</code>, and <code>tilesim run experiment.yaml"
               "</code> gives the same %s cycles. Its data and source files, if it has any, are "
               "not part of this page.</p>\n",
               text_count((double)report->figures.cycles).chars);
    if (has_arrays(report))
        markup_add(html, "<p>Some of its data were arrays in a program's memory. First save each "
                         "as a <code>.npy</code> file, and replace its <code>array: NAME</code> "
                         "with <code>file: PATH</code>.</p>\n");
}

static void add_yaml(GString *html, const Run *run) {
    g_autoptr(json_t) experiment = experiment_to_json(run);
    g_autofree char *yaml = NULL;
    size_t length;
    FILE *stream = open_memstream(&yaml, &length);
    // As GLib does when it has none.
    if (!stream || !yaml_write(experiment, stream) || fclose(stream) != 0)
        g_error("there is no memory for the experiment's text");
    markup_add(html, "<pre>%s</pre>\n", yaml);
}

void page_add_experiment(GString *html, const Report *report) {
    markup_begin_section(html, "experiment", "How to reproduce it");
    markup_add(html, "<p>This page was made by <b>tilesim %s</b>.</p>\n", TILESIM_VERSION);
    add_instructions(html, report);
    add_yaml(html, report->run);
    markup_end_section(html);
}
