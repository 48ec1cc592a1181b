// Reads a program that is written as a table: a header that names the column op, and a row for each
// step. A field is a column's index among the names that the kernel knows.
#pragma once

#include "models/include/driver.h"
#include "sim/data/table.h"

enum { MAX_PROGRAM_FIELDS = 16 };

typedef struct {
    Table *table;
    const char *const *names;
    const char *summary;
    int columns[MAX_PROGRAM_FIELDS]; // -1 for a field that is left out
    guint header, row;
    GError *error;
} ProgramTable;

// Stops at the header. `names` ends with NULL, and `summary` lists them for a message.
bool program_table_open(ProgramTable *program, const char *path, const char *const *names,
                        const char *summary);
// Refuses the plan if any step set the error.
void program_table_close(ProgramTable *program, ts_plan *plan);

// At the header, these set the error if the answer is no.
bool program_table_has_column(ProgramTable *program, guint field);
bool program_table_has_rows(ProgramTable *program);

// Goes to the next row. False after the last, and also if that sets the error.
bool program_table_next(ProgramTable *program);

// Empty if the field is left out.
const char *program_table_cell(const ProgramTable *program, guint field);
bool program_table_number(ProgramTable *program, guint field, double *number);

#define PROGRAM_FAIL(program, field, ...)                                                          \
    table_fail((program)->table, (program)->row, (guint)MAX((program)->columns[field], 0),         \
               &(program)->error, __VA_ARGS__)
