// What the headings of columns mean.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The columns that are the two parts of complex numbers, such as "I (V)" and "Q (V)", "Re(x)" and
// "Im(x)", or "ch1_real" and "ch1_imag". Returns their indices, as guint: each real part and then
// its imaginary part.
GArray *headings_find_parts(const GPtrArray *headings);
// Whether one heading is that of a real part and one that of an imaginary part, of whatever.
bool headings_name_both_parts(const GPtrArray *headings);

// What R and pandas put above row names or an index that has no name: nothing, or "Unnamed: 0".
bool heading_is_placeholder(const char *heading);
// "index", "row": the rows' own numbers.
bool heading_numbers_rows(const char *heading);
// Those, or "Time (s)", "sample" or "freq": where a sample is, and not what it is.
bool heading_places_samples(const char *heading);
