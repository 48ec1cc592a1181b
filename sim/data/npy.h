// NumPy's .npy files: any numeric type, byte order, layout and version in; float32 or complex64
// out.
#pragma once

#include "sim/data/tensor.h"

#include <stdio.h>

Tensor *npy_decode(const uint8_t *data, size_t size, GError **error);
// Keeps the type, which is then written too. It also reads records.
Tensor *npy_decode_exact(const uint8_t *data, size_t size, GError **error);
bool npy_encode(const Tensor *tensor, FILE *stream, GError **error);
