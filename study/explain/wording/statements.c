#include "study/explain/wording/statements.h"

#include <stdbool.h>

static void clear_statement(void *statement) {
    g_free(((Statement *)statement)->text);
}

GArray *statements_new(void) {
    GArray *statements = g_array_new(false, false, sizeof(Statement));
    g_array_set_clear_func(statements, clear_statement);
    return statements;
}

void statements_add(GArray *statements, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Statement statement = {label, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(statements, statement);
}
