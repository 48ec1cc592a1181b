#include "study/sweep/sweep.h"

#include "sim/data/file.h"
#include "study/experiment/report.h"
#include "study/sweep/journal.h"
#include "study/sweep/preflight.h"
#include "study/sweep/results.h"
#include "study/workers.h"

#include <inttypes.h>

typedef struct {
    const Points *points;
    SweepOptions options;
    Shard shard; // the whole sweep is shard 1/1
    SweepTally *tally;
    Journal *journal;
    GHashTable *notes; // that have been passed on
} Study;

static json_t *run_row(void *context, int64_t row, GError **error) {
    const Study *study = context;
    g_autoptr(Node) experiment =
        points_experiment(study->points, shard_point(&study->shard, row), error);
    g_autoptr(Run) run = experiment ? run_new(experiment, (RunOptions){0}, error) : NULL;
    if (!run || run_until(run, CYCLE_NEVER, error) != ENGINE_FINISHED)
        return NULL;
    g_autoptr(Report) report = report_new(run);
    json_t *notes = preflight_notes(study->points, run);
    return json_pack("{so so}", "cells", results_of_report(report), "notes", notes);
}

static void pass_on_notes(const Study *study, const json_t *notes) {
    enum { MOST_NOTES = 10 };
    for (size_t i = 0; study->options.on_note && i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        if (g_hash_table_size(study->notes) < MOST_NOTES &&
            g_hash_table_add(study->notes, g_strdup(note)))
            study->options.on_note(note, study->options.context);
    }
}

static bool is_done(void *context, int64_t row) {
    return journal_has(((Study *)context)->journal, row);
}

static void show_progress(const Study *study) {
    study->tally->done = journal_count(study->journal);
    if (study->options.on_progress)
        study->options.on_progress(study->tally, study->options.context);
}

static bool take_row(void *context, int64_t row, json_t *result, const GError *failure,
                     GError **error) {
    Study *study = context;
    g_autoptr(json_t) cells =
        result ? json_incref(json_object_get(result, "cells")) : results_of_failure(failure);
    pass_on_notes(study, json_object_get(result, "notes"));
    // What the host did, such as killing the worker, says nothing about the point.
    if (!journal_add(study->journal, row, cells, result || failure->code != STATUS_HOST_FAULT,
                     error))
        return false;
    show_progress(study);
    return true;
}

// Returns the columns that follow the points' own.
static GStrv write_header(const Study *study, FILE *stream) {
    guint count = study->points->columns->len;
    g_auto(GStrv) headings = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        const PointColumn *column = points_column(study->points, i);
        headings[i] =
            column->is_label ? results_label_heading(column->name) : g_strdup(column->name);
        results_write_cell(stream, headings[i], i == 0);
    }
    GStrv columns = results_columns(journal_columns(study->journal), (const char **)headings);
    for (GStrv name = columns; *name; name++)
        results_write_cell(stream, *name, false);
    if (study->options.shard.count) {
        g_autofree char *heading = shard_heading(&study->shard);
        results_write_cell(stream, heading, false);
    }
    fputc('\n', stream);
    return columns;
}

static bool write_rows(const Study *study, FILE *stream, GError **error) {
    g_auto(GStrv) columns = write_header(study, stream);
    for (int64_t row = 0; row < study->tally->rows; row++) {
        g_autoptr(json_t) cells = journal_get(study->journal, row, error);
        if (!cells)
            return false;
        int64_t point = shard_point(&study->shard, row);
        for (guint i = 0; i < study->points->columns->len; i++) {
            g_autofree char *text = points_text(study->points, point, i);
            results_write_cell(stream, text, i == 0);
        }
        for (GStrv name = columns; *name; name++) {
            const char *text = json_string_value(json_object_get(cells, *name));
            results_write_cell(stream, text ? text : "", false);
        }
        if (study->options.shard.count)
            fprintf(stream, ",%" PRId64, point + 1);
        fputc('\n', stream);
        sweep_tally_row(study->tally, results_failure(cells));
    }
    return true;
}

static bool run_rows(Study *study, const char *identity, GError **error) {
    SweepTally *tally = study->tally;
    g_autoptr(Output) output = output_open(study->options.output, error);
    g_autoptr(Journal) journal =
        output ? journal_open(output->in_place ? NULL : study->options.output, identity, error)
               : NULL;
    if (!journal)
        return false;
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    study->notes = notes;
    study->journal = journal;
    tally->reused = journal_count(journal);
    if (journal_note(journal) && study->options.on_note)
        study->options.on_note(journal_note(journal), study->options.context);
    show_progress(study);
    Jobs jobs = {tally->rows, study->options.workers, study, run_row, take_row, is_done};
    if (!workers_run(&jobs, error) || !write_rows(study, output->stream, error) ||
        !output_commit(output, error))
        return false;
    journal_retire(journal, tally->failed);
    return true;
}

bool sweep_points(const Points *points, SweepOptions options, SweepTally *tally, GError **error) {
    Study study = {points, options, .tally = tally,
                   .shard = options.shard.count ? options.shard : (Shard){.index = 1, .count = 1}};
    study.shard.points = points->count;
    *tally = (SweepTally){.rows = shard_size(&study.shard)};
    if (!preflight_check(points, error))
        return false;
    Digest dates;
    study.shard.sweep = digest_of_sweep(points, &dates);
    if (!output_reserve(options.output, error))
        return false;
    // Another build may have another model, whatever its version says.
    g_autofree char *identity = g_strdup_printf(
        "sweep %s shard %" PRId64 "/%" PRId64 " build %s dates %s", study.shard.sweep.hex,
        options.shard.index, options.shard.count, digest_of_file("/proc/self/exe").hex, dates.hex);
    if (!options.resume || !journal_is_sealed(options.output, identity, &tally->failed))
        return run_rows(&study, identity, error);
    tally->done = tally->reused = tally->rows;
    return true;
}

void sweep_tally_row(SweepTally *tally, const char *cause) {
    if (cause && !tally->failed++)
        g_strlcpy(tally->first_cause, cause, sizeof tally->first_cause);
}
