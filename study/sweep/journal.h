// The rows that a sweep has finished, kept in OUT.csv.journal as they come, so that a kill loses
// only those under way. Its memory does not depend on their number.
#pragma once

#include "sim/config/node.h"

#include <stdint.h>

typedef struct Journal Journal;

// `identity` is one line that says what the rows belong to. Rows of that identity are taken up, and
// those of another are set aside until their own sweep runs again. A NULL `output` gives a journal
// that does not last. Fails if another process has it open.
Journal *journal_open(const char *output, const char *identity, GError **error);
// Tells the user what became of an earlier run's rows. NULL if there were none.
const char *journal_note(const Journal *journal);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

// A row that is not `final` is forgotten when the journal is next opened.
bool journal_add(Journal *journal, int64_t row, json_t *cells, bool final, GError **error);
bool journal_has(const Journal *journal, int64_t row);
json_t *journal_get(Journal *journal, int64_t row, GError **error);
int64_t journal_count(const Journal *journal);
// An object with every key that any row has.
const json_t *journal_columns(const Journal *journal);

// Once the output is whole, the journal gives way to a seal on it, an extended attribute. It stays
// if the file system has none, or if some row is not final.
void journal_retire(Journal *journal, int64_t failed_rows);
// Whether the output is as a sweep of this identity left it, and then how many rows failed.
bool journal_is_sealed(const char *output, const char *identity, int64_t *failed_rows);
