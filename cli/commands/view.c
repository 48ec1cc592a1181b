#include "viz/view/view.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/watching.h"
#include "study/experiment/file.h"
#include "study/experiment/outputs.h"
#include "study/experiment/report.h"

#include <inttypes.h>

enum { MOST_PIXELS = 8192 };

extern const Command view_command;

static bool read_size(const char *text, ViewOptions *options, GError **error) {
    if (!text)
        return true;
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    guint64 width = 0, height = 0;
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(g_strstrip(sides[0]), 10, VIEW_LEAST_WIDTH, MOST_PIXELS, &width,
                                    NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(sides[1]), 10, VIEW_LEAST_HEIGHT, MOST_PIXELS,
                                    &height, NULL))
        return error_set(error, STATUS_BAD_INPUT,
                         "tilesim view: --size must be from %dx%d to %dx%d, not '%s'",
                         VIEW_LEAST_WIDTH, VIEW_LEAST_HEIGHT, MOST_PIXELS, MOST_PIXELS, text);
    options->width = (int)width;
    options->height = (int)height;
    return true;
}

static bool expect_picture(const char *path, GError **error) {
    return !path ||
           g_regex_match_simple("\\.(png|svg)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
           error_set(error, STATUS_BAD_INPUT, "%s: a picture's name must end in .png or .svg",
                     path);
}

static Status view(char ***arguments, GError **error) {
    g_auto(GStrv) assignments = NULL;
    g_autofree char *at = NULL;
    g_autofree char *path = NULL;
    g_autofree char *size = NULL;
    const GOptionEntry flags[] = {
        FLAG_SET(&assignments),
        FLAG_TEXT("at", 0, &at, "CYCLE", "Stop at this cycle"),
        FLAG_TEXT("output", 'o', &path, "OUT.png|svg",
                  "Draw that cycle, or the last, with no window"),
        FLAG_TEXT("size", 0, &size, "1280x800", "The size in pixels"),
        {0},
    };
    ViewOptions options = {VIEW_WIDTH, VIEW_HEIGHT, .at = -1};
    if (!command_parse(&view_command, flags, arguments, error) ||
        !watching_read_cycle("--at", at, &options.at, error) || !read_size(size, &options, error) ||
        !expect_picture(options.path = path, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Node) experiment = experiment_read((*arguments)[1], assignments, error);
    g_autoptr(Run) run = experiment ? run_new(experiment, (RunOptions){0}, error) : NULL;
    if (!run || (path && !outputs_reserve(run, path, error)))
        return STATUS_BAD_INPUT;
    progress_print_notes(run);
    EngineState state = view_run(run, options, error);
    progress_print_notes(run);
    if (state != ENGINE_FINISHED)
        return STATUS_DONE;
    if (options.at >= run->runtime->engine->end)
        fprintf(stderr, "note: the run takes only %" PRId64 " cycles, so --at shows its last\n",
                run->runtime->engine->end);
    g_autoptr(Report) report = report_new(run);
    return figures_show_failure(&report->figures) ? STATUS_CHECK_FAILED : STATUS_DONE;
}

const Command view_command = {"view", "FILE", "Watch an experiment run, or draw one frame of it",
                              1,      1,      view};
