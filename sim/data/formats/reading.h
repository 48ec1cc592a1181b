// One reading of a tensor's file. A format's reader finds out what array the file holds, and tells
// reading_select. That works out which part the user wants, and in what shape. The reader then puts
// the words of that part, and need not look at any other.
#pragma once

#include "sim/data/tensor.h"

#include <stdio.h>

typedef enum { ANSWER_AUTO, ANSWER_NO, ANSWER_YES } Answer;

// The keys of an input. All zeros reads the whole file as it describes itself.
typedef struct {
    const char *array;     // that is in memory, in place of a file
    const char *format;    // in place of the name's ending
    const char *name;      // of one array among several
    int64_t header_bytes;  // before raw samples
    int64_t offset, count; // in samples; a count of 0 is all the rest
    Shape shape;           // of rank 0 for the file's own; one size may be -1
    Answer is_complex;
    bool transposes;

    // Of a text table.
    Answer has_header, has_index;
    char decimal_mark; // '.' or ','
    char **columns;    // their headings or numbers, and then NULL

    // The values keep the file's type, and may be NaN or infinite. Otherwise they become float32.
    bool keeps_type;
    // They become float64 instead, if the file's type has numbers that float32 lacks.
    bool keeps_digits;
    // It holds indices: whole numbers, in any number of rows or none.
    bool is_list;
} ReadOptions;

// What a file turned out to hold.
typedef struct {
    const char *format; // interned
    const char *name;   // of the array, in a file that names them; interned
    NumberType type;
} Origin;

typedef struct {
    const ReadOptions *options;
    const char *path;
    FILE *stream; // at its start, and able to seek
    int64_t bytes;
    GPtrArray *notes; // for the user
    Origin origin;
    // From reading_select on: the part, and which of the stored array's words it is to hold.
    Tensor *tensor;
    int64_t first_word, end_word;
} Reading;

// An array as its file describes it.
typedef struct {
    Shape shape;
    NumberType type;
    bool has_channels; // it has two axes, and each row is one sample of every channel
    bool is_centred;   // its unsigned numbers stand for fractions around the middle of their range
} StoredArray;

// Allocates the tensor. A part that is past the limit is refused before anything more is read.
bool reading_select(Reading *reading, const StoredArray *array, GError **error);

// The word counts in the whole array's row order. One outside the part is dropped.
static inline void reading_put(Reading *reading, int64_t word, long double value) {
    if (word >= reading->first_word && word < reading->end_word)
        tensor_set(reading->tensor, word - reading->first_word, value);
}

// Of a file's arrays, the one that the user names, or the only one. Returns its index, or -1.
int reading_choose_array(Reading *reading, const GPtrArray *names, GError **error);

void reading_note(Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A path by which a library can open the file again, even if it came through a pipe.
char *reading_stream_path(const Reading *reading);
