// Tensors in files, of any format. Every message and note starts with the file's path.
#pragma once

#include "sim/data/file.h"
#include "sim/data/formats/reading.h"

// Refuses an empty tensor and, unless the type is kept, NaN and infinity. Adds to `notes` what the
// user should know of how it was read.
Tensor *tensor_file_read(const char *path, const ReadOptions *options, Origin *origin,
                         GPtrArray *notes, GError **error);
// The same from a stream that can seek. The path only names it.
Tensor *tensor_stream_read(FILE *stream, const char *path, const ReadOptions *options,
                           Origin *origin, GPtrArray *notes, GError **error);

// Refuses a format that cannot be written, or cannot hold a tensor of that shape. If `format` is
// NULL, the path's ending gives it.
bool tensor_file_expect_writable(const char *path, const char *format, const Shape *shape,
                                 GError **error);
// Writes the tensor, and leaves it to the caller to commit the file.
Output *tensor_file_write(const char *path, const char *format, const Tensor *tensor,
                          GPtrArray *notes, GError **error);
