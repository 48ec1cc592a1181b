// Writes HTML. Only a format is markup: its arguments are escaped, so users' names stay text.
#pragma once

#include "sim/text.h"

#include <glib.h>

void markup_add(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

void markup_begin_section(GString *html, const char *name, const char *heading);
void markup_end_section(GString *html);

// The headings are parted by '|'. One that starts with '>' is that of a column of numbers.
void markup_begin_table(GString *html, const char *headings);
void markup_end_table(GString *html);

// A name in about that many letters' room. A longer one loses its middle, since names that are
// alike often differ at their ends.
Text markup_shorten(const char *name, int letters);
// "12.5%"
Text markup_percent(double share);
