// The formats of tensors' files, and how a file's is found.
#pragma once

#include "sim/data/formats/reading.h"

typedef enum {
    FORMAT_NPY,
    FORMAT_NPZ,
    FORMAT_MAT,
    FORMAT_WAV,
    FORMAT_SIGMF,
    FORMAT_SIGMF_ARCHIVE,
    FORMAT_PNG,
    FORMAT_PGM,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_TXT,
    FORMAT_RAW,
} FormatKind;

typedef struct {
    FormatKind kind;
    const char *name; // as `format` takes it; interned
} Format;

static inline bool format_is_text(Format format) {
    return format.kind == FORMAT_CSV || format.kind == FORMAT_TSV || format.kind == FORMAT_TXT;
}

// A name that `format` takes, in any letter case, or a file's ending.
bool format_parse(const char *name, Format *format, GError **error);
// Returns false if the path's ending says nothing.
bool format_of_ending(const char *path, Format *format);
// Of a file that is being read: the user's word, or else what its first bytes, its ending or its
// being text show, in that order.
bool format_find(Reading *reading, Format *format, GError **error);
