// The rows of a text table of numbers: which are titles, comments or data, and the values of rows
// that have only spaces between them.
#pragma once

#include "sim/data/table.h"

// Whether it starts like a number, or says that one is missing.
bool text_cell_looks_like_data(const char *cell);
bool text_row_is_comment(const Table *table, guint row);
// A title or a header has no cell that even starts like a number, so a mistyped row is no title.
bool text_row_is_heading(const Table *table, guint row);

// Gives each value a cell of its own, and takes away the brackets that NumPy prints round a row.
void text_rows_split(Table *table);

// The names in a heading's line, if it can be cut into that many; else NULL. A header need not have
// the table's separator: numpy.savetxt writes whatever it is given.
GPtrArray *text_row_names(const Table *table, const char *text, guint row, guint count);
