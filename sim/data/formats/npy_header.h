// The header of a .npy file, which says in Python what array follows it.
#pragma once

#include "sim/data/formats/records.h"

typedef struct {
    int64_t bytes; // of the header, after which the values start
    Shape shape;
    bool is_in_column_order;
    int64_t record_bytes;
    GArray *fields;   // of RecordField: each number of an element
    GPtrArray *names; // of a struct's outermost fields; empty for plain numbers
} NpyHeader;

bool npy_header_read(FILE *stream, NpyHeader *header, GError **error);
void npy_header_clear(NpyHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NpyHeader, npy_header_clear)

void npy_header_write(FILE *stream, const Shape *shape, NumberType type);
