// NumPy's .npy files, of any numeric type, byte order, layout and version. The numbers of a struct
// make a last axis.
#pragma once

#include "sim/data/formats/reading.h"

bool npy_read(Reading *reading, GError **error);
// The same from a stream of that many bytes, such as a member of an archive.
bool npy_read_stream(Reading *reading, FILE *stream, int64_t bytes, GError **error);
void npy_write(const Tensor *tensor, FILE *stream);
