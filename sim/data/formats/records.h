// Numbers in binary, as most formats store them: equal records, one after another. A record is a
// real number, the two parts of a complex one, or a struct.
#pragma once

#include "sim/data/formats/reading.h"

typedef struct {
    NumberType type;
    bool is_big_endian;
    int64_t offset; // in the record
} RecordField;

typedef struct {
    int64_t start; // in the stream
    int64_t bytes; // of one
    const RecordField *fields;
    int64_t field_count;
    double centre; // is taken from each number
    // If it has a rank, the records make an array of this shape, whose first axis runs fastest.
    Shape in_column_order;
} Records;

// Puts the words that reading_select has chosen. It only ever moves forward in the stream, so that
// one which is being decompressed is read once.
bool records_read(Reading *reading, FILE *stream, const Records *records, GError **error);

// Turns a number's bytes round, from either byte order to the other.
void records_swap_bytes(uint8_t *number, int bytes);
