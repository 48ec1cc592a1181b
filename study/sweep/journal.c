// The first line is the identity. Each other is [row, final, cells] in JSON, but for a last one
// that says that the rows have gone into the output.
#include "study/sweep/journal.h"

#include "sim/data/used_files.h"
#include "study/sweep/digest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SEAL "user.tilesim.sweep"
#define WRITTEN "written"

struct Journal {
    char *output, *path, *identity;
    FILE *rows;
    FILE *index; // for each row, the offset of its line, or 0
    off_t end;
    int64_t count;
    bool has_retries;
    json_t *columns;
    GString *note;
};

static bool refuse(const Journal *journal, GError **error) {
    return error_set(error, STATUS_HOST_FAULT, "%s: cannot write: %s",
                     journal->path ? journal->path : "a temporary file", g_strerror(errno));
}

static off_t offset_of(const Journal *journal, int64_t row) {
    off_t offset = 0;
    return pread(fileno(journal->index), &offset, sizeof offset, row * (off_t)sizeof offset) > 0
               ? offset
               : 0;
}

// Notes that the row's line starts at the present end.
static bool index_row(Journal *journal, int64_t row, json_t *cells) {
    journal->count += !offset_of(journal, row);
    json_object_update_missing(journal->columns, cells);
    return pwrite(fileno(journal->index), &journal->end, sizeof journal->end,
                  row * (off_t)sizeof journal->end) == sizeof journal->end;
}

// NULL at the end, and for a line that was cut short.
static char *read_line(FILE *stream) {
    g_autofree char *line = NULL;
    size_t room = 0;
    ssize_t length = getline(&line, &room, stream);
    if (length < 1 || line[length - 1] != '\n')
        return NULL;
    line[length - 1] = '\0';
    return g_steal_pointer(&line);
}

static json_t *read_entry(FILE *stream, json_int_t *row, int *final) {
    g_autofree char *line = read_line(stream);
    g_autoptr(json_t) entry = line ? json_loads(line, 0, NULL) : NULL;
    json_t *cells = NULL;
    bool is_read = json_unpack(entry, "[Ibo!]", row, final, &cells) == 0;
    return is_read && *row >= 0 && *row < POINTS_MAX ? json_incref(cells) : NULL;
}

// Leaves `end` after the last good line.
static bool load(Journal *journal) {
    rewind(journal->rows);
    g_autofree char *identity = read_line(journal->rows);
    if (g_strcmp0(identity, journal->identity) != 0)
        return true;
    while (true) {
        journal->end = ftello(journal->rows);
        json_int_t row;
        int final;
        g_autoptr(json_t) cells = read_entry(journal->rows, &row, &final);
        if (!cells)
            return true;
        if (final && !index_row(journal, row, cells))
            return false;
    }
}

static bool append(Journal *journal, const char *line) {
    if (fseeko(journal->rows, 0, SEEK_END) != 0 || fprintf(journal->rows, "%s\n", line) < 0 ||
        fflush(journal->rows) != 0)
        return false;
    journal->end += (off_t)strlen(line) + 1;
    return true;
}

static char *aside_path(const Journal *journal, const char *identity) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s.%.8s", journal->path, digest);
}

// Of the rest of the stream. Rows that have gone into an output do not count.
static int64_t count_unwritten_rows(FILE *stream) {
    int64_t count = 0;
    for (char *line; (line = read_line(stream)); g_free(line))
        count = g_str_equal(line, WRITTEN) ? 0 : count + 1;
    return count;
}

static bool open_rows(Journal *journal, GError **error) {
    g_clear_pointer(&journal->rows, fclose);
    if (!(journal->rows = journal->path ? fopen(journal->path, "a+e") : tmpfile()))
        return refuse(journal, error);
    if (lockf(fileno(journal->rows), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
        return error_set(error, STATUS_HOST_FAULT, "%s: another sweep is writing it",
                         journal->output);
    return true;
}

// Sets another sweep's rows aside, and brings back any of this one's that were.
static bool exchange_rows(Journal *journal, GError **error) {
    g_autofree char *identity = read_line(journal->rows);
    if (g_strcmp0(identity, journal->identity) == 0)
        return true;
    int64_t others = identity ? count_unwritten_rows(journal->rows) : 0;
    if (others) {
        g_autofree char *aside = aside_path(journal, identity);
        if (rename(journal->path, aside) != 0)
            return refuse(journal, error);
        g_string_printf(journal->note,
                        "note: the experiment or the program has changed, so no point is reused "
                        "from the last run; the %" PRId64 " that it finished are kept in %s, for "
                        "when it is run again",
                        others, aside);
    }
    g_autofree char *own = aside_path(journal, journal->identity);
    bool has_own = rename(own, journal->path) == 0;
    return !(others || has_own) || open_rows(journal, error);
}

static bool start(Journal *journal, GError **error) {
    if (journal->path && !used_files_add_output(journal->path, error))
        return false;
    if (!open_rows(journal, error) || (journal->path && !exchange_rows(journal, error)))
        return false;
    if (!(journal->index = tmpfile()) || !load(journal) ||
        ftruncate(fileno(journal->rows), journal->end) != 0 ||
        (!journal->end && !append(journal, journal->identity)))
        return refuse(journal, error);
    if (journal->count)
        g_string_append_printf(journal->note,
                               "%snote: an earlier run finished %" PRId64
                               " of the points, which are reused (to run them again, remove %s)",
                               journal->note->len ? "\n" : "", journal->count, journal->path);
    return true;
}

Journal *journal_open(const char *output, const char *identity, GError **error) {
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){g_strdup(output), output ? g_strconcat(output, ".journal", NULL) : NULL,
                         g_strdup(identity), .columns = json_object(), .note = g_string_new(NULL)};
    return start(journal, error) ? g_steal_pointer(&journal) : NULL;
}

const char *journal_note(const Journal *journal) {
    return journal->note->len ? journal->note->str : NULL;
}

void journal_free(Journal *journal) {
    g_clear_pointer(&journal->rows, fclose);
    g_clear_pointer(&journal->index, fclose);
    json_decref(journal->columns);
    g_string_free(journal->note, true);
    g_free(journal->output);
    g_free(journal->path);
    g_free(journal->identity);
    g_free(journal);
}

bool journal_add(Journal *journal, int64_t row, json_t *cells, bool final, GError **error) {
    g_autoptr(json_t) entry = json_pack("[IbO]", (json_int_t)row, final, cells);
    g_autofree char *line = json_dumps(entry, JSON_COMPACT);
    journal->has_retries |= !final;
    return (index_row(journal, row, cells) && append(journal, line)) || refuse(journal, error);
}

bool journal_has(const Journal *journal, int64_t row) {
    return offset_of(journal, row) != 0;
}

json_t *journal_get(Journal *journal, int64_t row, GError **error) {
    json_int_t found;
    int final;
    fseeko(journal->rows, offset_of(journal, row), SEEK_SET);
    json_t *cells = read_entry(journal->rows, &found, &final);
    if (!cells)
        error_set(error, STATUS_HOST_FAULT, "the sweep's journal was changed while it ran");
    return cells;
}

int64_t journal_count(const Journal *journal) {
    return journal->count;
}

const json_t *journal_columns(const Journal *journal) {
    return journal->columns;
}

// It covers the contents too, because an editor may keep a file's attributes.
static char *seal_for(const char *output, const char *identity, int64_t failed_rows) {
    return g_strdup_printf("%" PRId64 " %s %s", failed_rows, identity, digest_of_file(output).hex);
}

void journal_retire(Journal *journal, int64_t failed_rows) {
    if (!journal->output || !append(journal, WRITTEN) || journal->has_retries)
        return;
    g_autofree char *seal = seal_for(journal->output, journal->identity, failed_rows);
    if (setxattr(journal->output, SEAL, seal, strlen(seal), 0) == 0)
        unlink(journal->path);
}

bool journal_is_sealed(const char *output, const char *identity, int64_t *failed_rows) {
    char found[256] = "";
    if (getxattr(output, SEAL, found, sizeof found - 1) < 0)
        return false;
    int64_t failed = g_ascii_strtoll(found, NULL, 10);
    g_autofree char *seal = seal_for(output, identity, failed);
    if (strcmp(found, seal) != 0)
        return false;
    *failed_rows = failed;
    return true;
}
