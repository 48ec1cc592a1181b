#include "cli/summary.h"
#include "cli/trials.h"
#include "sim/data/file.h"
#include "study/experiment/file.h"
#include "study/experiment/report.h"
#include "study/tune/outcome.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

extern const Command tune_command;

static void print_tuning(const Tuning *tuning, const char *path) {
    const TrialResults *best = tuning->best->results;
    const Trial *file = tuning->trials->pdata[0];
    double cycles = trial_cycles(tuning->best);
    printf("%s: simulated %" PRId64 " variants, in a space of %s\n\n", best->title.chars,
           tuning->evaluated,
           (tuning->points < 1e9 ? text_count(tuning->points) : text_of("%.0e", tuning->points))
               .chars);
    printf("Skipped     %" PRId64 " that do not fit, %" PRId64 " that a bound rules out, %" PRId64
           " that repeat another\n",
           tuning->unfit, tuning->bounded, tuning->repeated);
    printf("The file    %s%s\n",
           file->failure ? file->failure : text_count(trial_cycles(file)).chars,
           file->failure ? "" : " cycles");
    printf("The best    %s cycles = %s", text_count(cycles).chars,
           text_seconds(trial_seconds(tuning->best)).chars);
    if (tuning->best == file)
        puts(": the file's own");
    else if (file->failure)
        putchar('\n');
    else
        printf(", %.3g times as fast\n", trial_seconds(file) / trial_seconds(tuning->best));
    if (tuning->best->sets->len)
        trials_print_sets(tuning->best->sets, "            ");
    summary_print_deadline(&best->figures);
    printf("Written to  %s\n", path);
}

static Status run(char ***arguments, GError **error) {
    static const Parameter budget_flag = BUDGET_PARAMETER("--budget");
    gboolean json = false;
    g_auto(GStrv) assignments = NULL;
    g_autofree char *path = NULL, *jobs = NULL, *budget_text = NULL;
    const GOptionEntry flags[] = {
        FLAG_TEXT("output", 'o', &path, "BEST.yaml", "Where to write the fastest variant"),
        FLAG_TEXT("budget", 0, &budget_text, "N",
                  "The most simulations (default: a third of a large sweep; 48 without one)"),
        FLAG_JOBS(&jobs),
        FLAG_JSON(&json),
        FLAG_SET(&assignments),
        {0},
    };
    TrialsProgress progress = trials_begin_progress();
    TuneOptions options = {.progress = &progress.study};
    Value budget = {0};
    if (!command_parse(&tune_command, flags, arguments, error) ||
        !trials_read_jobs(jobs, &options.workers, error) ||
        !command_read_flag(&budget_flag, budget_text, &budget, error))
        return STATUS_BAD_INPUT;
    options.budget = budget.integer;
    g_autoptr(Node) experiment = experiment_read((*arguments)[1], assignments, error);
    if (!experiment ||
        (!path && !error_set(error, STATUS_BAD_INPUT, "tilesim tune: -o BEST.yaml is needed")) ||
        !output_reserve(path, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Output) output = output_open(path, error);
    g_autoptr(Tuning) tuning = output ? tune(experiment, options, error) : NULL;
    trials_end_progress();
    if (!tuning)
        return STATUS_BAD_INPUT;
    command_print_notes(tuning->notes, "");
    // What goes to a pipe or a link may be read from anywhere, so its paths stay absolute.
    bool has_one_place = !output->in_place && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    if (!tuning_write(tuning, output->stream, has_one_place ? path : NULL))
        error_set(error, STATUS_HOST_FAULT, "cannot write %s: %s", path, g_strerror(errno));
    if (*error || !output_commit(output, error))
        return STATUS_HOST_FAULT;

    if (json)
        command_print_json(tuning_to_json(tuning));
    else
        print_tuning(tuning, path);
    return figures_status(&tuning->best->results->figures);
}

const Command tune_command = {
    "tune", "FILE", "Search for the fastest mapping, and write it to a file", 1, 1, run};
