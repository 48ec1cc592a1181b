// Text that is broken into lines to fit a terminal.
#pragma once

#include <glib.h>

// Lines after the first are indented as far as the lead is long.
void paragraph_print(const char *lead, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Each Statement on a line, after its label. It takes the array.
void paragraph_print_statements(GArray *taken);
