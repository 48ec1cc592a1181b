// Where a text table's data starts, and what its columns are called.
#pragma once

#include "sim/data/formats/reading.h"
#include "sim/data/table.h"

typedef struct {
    guint first_row, width; // of the data
    GPtrArray *names;       // one for each column, or NULL; that of R's row names is empty
    bool has_quoted_row_names;
} TextHeader;

// Whether there is anything but headings and comments.
bool text_has_data(const Table *table);
// `text` is what the table was parsed from.
bool text_header_find(Reading *reading, const Table *table, const char *text, TextHeader *header,
                      GError **error);
void text_header_clear(TextHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextHeader, text_header_clear)

// Whether a column counts its rows, from 0 or from 1.
bool text_column_counts(const Table *table, guint first_row, guint column);
