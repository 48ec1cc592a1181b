#include "cli/command.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "study/experiment.h"
#include "study/outputs.h"
#include "study/report.h"

extern const Command run_command;

static bool read_engine(const char *name, const char *limit, EngineOptions *options,
                        GError **error) {
    static const Parameter engine = {"--engine", PARAMETER_CHOICE, .preset = "fast",
                                     .choices = "fast, strict"};
    static const Parameter max_cycles = {"--max-cycles", PARAMETER_INTEGER, .minimum = 1,
                                         .maximum = (double)CYCLE_LIMIT};
    Value strict = {0}, cycles = {0};
    if (!command_read_flag(&engine, name, &strict, error) ||
        !command_read_flag(&max_cycles, limit, &cycles, error))
        return false;
    *options = (EngineOptions){.strict = strict.integer, .max_cycles = cycles.integer};
    return true;
}

static Status run(char ***arguments, GError **error) {
    gboolean json = false;
    g_auto(GStrv) assignments = NULL;
    g_autofree char *engine = NULL;
    g_autofree char *max_cycles = NULL;
    const GOptionEntry flags[] = {
        FLAG_JSON(&json),
        FLAG_SET(&assignments),
        FLAG_TEXT("engine", 0, &engine, "fast|strict",
                  "Strict is slower, and gives the same report"),
        FLAG_TEXT("max-cycles", 0, &max_cycles, "N", "Fail if the run takes longer"),
        {0},
    };
    RunOptions options = {0};
    if (!command_parse(&run_command, flags, arguments, error) ||
        !read_engine(engine, max_cycles, &options.engine, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Node) experiment = experiment_read((*arguments)[1], assignments, error);
    g_autoptr(Run) simulation = experiment ? run_new(experiment, options, error) : NULL;
    if (!simulation || !outputs_expect_writable(simulation, error))
        return STATUS_BAD_INPUT;
    progress_print_notes(simulation);
    if (!progress_run(simulation, error) || !outputs_write(simulation, error))
        return STATUS_PROGRAM_FAULT;
    g_autoptr(json_t) report = report_new(simulation);
    (json ? command_print_json : summary_print)(report);
    return report_has_failed(report) ? STATUS_CHECK_FAILED : STATUS_DONE;
}

const Command run_command = {"run", "FILE", "Simulate an experiment, check it and report",
                             1,     1,      run};
