// What libtilesim and a job's process hand one another: a request, and then its reply. Each is a
// file in memory that holds a row of parts. An array is a part in the form of a .npy file, so it is
// read just as one would be.
#pragma once

#include "sim/data/tensor.h"

#include <stdio.h>

// As the job's process has them.
enum { REQUEST_DESCRIPTOR = 3, REPLY_DESCRIPTOR, LIFELINE_DESCRIPTOR };

typedef enum {
    // Of a request
    PART_VERSION,
    PART_COMMAND,
    PART_TEXT,
    PART_PATH,
    PART_SET,
    PART_OPTIONS,
    PART_INPUT,
    PART_EXPECTED,
    // Of a reply
    PART_EXIT_CODE,
    PART_MESSAGE,
    PART_JSON,
    PART_HTML,
    PART_NOTE,
    PART_OUTPUT,
} PartKind;

typedef struct {
    PartKind kind;
    const char *name; // of an array
    const char *data; // a zero follows it
    size_t bytes;
} Part;

void parcel_add(FILE *parcel, Part part);
// NULL adds no part.
void parcel_add_text(FILE *parcel, PartKind kind, const char *text);
void parcel_add_array(FILE *parcel, PartKind kind, const char *name, const Tensor *array);
// Marks it as whole. It fails if anything could not be written.
bool parcel_seal(FILE *parcel);

typedef struct {
    GMappedFile *file;
    GArray *parts;
} Parcel;

// NULL if it was never sealed. Its arrays may be written to, which changes only this copy.
Parcel *parcel_open(int descriptor);
void parcel_free(Parcel *parcel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parcel, parcel_free)

// The first part of that kind, or NULL.
const char *parcel_text(const Parcel *parcel, PartKind kind);
// All of them, and then NULL.
GPtrArray *parcel_texts(const Parcel *parcel, PartKind kind);

static inline const Part *parcel_part(const Parcel *parcel, guint index) {
    return &g_array_index(parcel->parts, Part, index);
}
