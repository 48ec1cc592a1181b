// Tensors in files, whose format follows from the name's ending.
#pragma once

#include "sim/data/file.h"
#include "sim/data/tensor.h"

// Refuses a name with no known ending.
bool tensor_file_expect_format(const char *path, GError **error);
// Refuses an empty tensor, NaN and infinity. Every message starts with the path.
Tensor *tensor_file_read(const char *path, GError **error);
// The same with the values as the file has them, whatever they are.
Tensor *tensor_file_read_exact(const char *path, GError **error);
// Writes the tensor, and leaves it to the caller to commit the file.
Output *tensor_file_write(const char *path, const Tensor *tensor, GError **error);
