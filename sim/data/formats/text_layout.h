// Which cells of a text table are its values: not its titles, its header, its row names or its
// index. Where that could be seen in two ways, a note or a refusal gives both, and the key that
// decides.
#pragma once

#include "sim/data/formats/reading.h"
#include "sim/data/table.h"

typedef struct {
    guint first_row; // of data, which goes on to the end, but for comments
    guint width;     // the cells in each of those rows
    GArray *columns; // of guint: those that hold the values, in the tensor's order
    bool are_pairs;  // of a real part and an imaginary one
} TextLayout;

// `text` is what the table was parsed from.
bool text_layout_find(Reading *reading, const Table *table, const char *text, TextLayout *layout,
                      GError **error);
void text_layout_clear(TextLayout *layout);
