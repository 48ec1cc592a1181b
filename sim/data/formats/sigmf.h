// A SigMF recording: raw samples in NAME.sigmf-data, which the JSON of NAME.sigmf-meta describes.
#pragma once

#include "sim/data/formats/reading.h"

#define SIGMF_META ".sigmf-meta"
#define SIGMF_DATA ".sigmf-data"
enum { SIGMF_MAX_META_BYTES = 256 << 20 };

// From either of the two files.
bool sigmf_read(Reading *reading, GError **error);
// The samples that the metadata describes, which are these bytes of the stream.
bool sigmf_read_dataset(Reading *reading, GBytes *meta, FILE *stream, int64_t start, int64_t bytes,
                        GError **error);
// The recording's other file, or NULL if the path is of neither.
char *sigmf_partner(const char *path);
