// What a run has found, in the words that the commands print and that the page shows.
#pragma once

#include <glib.h>

// "Deadline", and "28 us: met, with about 13 us to spare".
typedef struct {
    const char *label;
    char *text;
} Statement;

// An array of Statement.
GArray *statements_new(void);
void statements_add(GArray *statements, const char *label, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static inline const Statement *statement_at(const GArray *statements, guint index) {
    return &g_array_index(statements, Statement, index);
}
