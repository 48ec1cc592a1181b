#include "kernels/common/program_table.h"

bool program_table_open(ProgramTable *program, const char *path, const char *const *names,
                        const char *summary) {
    *program = (ProgramTable){.names = names, .summary = summary};
    program->table = table_read(path, &program->error);
    if (!program->table)
        return false;
    int header = table_find_header(program->table, "op");
    if (header < 0)
        return error_set(&program->error, STATUS_BAD_INPUT,
                         "%s:1:1: no header names the column op (a program has %s)",
                         program->table->path, summary);
    program->row = program->header = (guint)header;
    for (guint field = 0; names[field]; field++)
        program->columns[field] = table_column(program->table, program->header, names[field]);
    return true;
}

void program_table_close(ProgramTable *program, ts_plan *plan) {
    g_clear_pointer(&program->table, table_free);
    if (program->error)
        ts_refuse_with(plan, program->error);
}

bool program_table_has_column(ProgramTable *program, guint field) {
    return program->columns[field] >= 0 ||
           PROGRAM_FAIL(program, field, "the header has no column %s (a program has %s)",
                        program->names[field], program->summary);
}

bool program_table_has_rows(ProgramTable *program) {
    const Table *table = program->table;
    return program->header + 1 < table_row_count(table) ||
           table_fail(table, program->header, (guint)table_column(table, program->header, "op"),
                      &program->error, "the program has no row after its header");
}

bool program_table_next(ProgramTable *program) {
    const Table *table = program->table;
    if (++program->row == table_row_count(table))
        return false;
    guint width = table_row(table, program->header)->cell_count;
    return table_row(table, program->row)->cell_count <= width ||
           table_fail(table, program->row, width, &program->error,
                      "the row has more cells than the header");
}

const char *program_table_cell(const ProgramTable *program, guint field) {
    int column = program->columns[field];
    return column < 0 ? "" : table_cell(program->table, program->row, (guint)column);
}

bool program_table_number(ProgramTable *program, guint field, double *number) {
    return table_number(program->table, program->row, (guint)program->columns[field], number,
                        &program->error);
}
