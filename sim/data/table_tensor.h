// A matrix as CSV, with complex numbers written 1+2j. One row or one column is a vector, and so are
// two columns headed `re` and `im`, or `i` and `q`. Any axes before the last are written as rows.
#pragma once

#include "sim/data/tensor.h"

#include <stdio.h>

Tensor *table_tensor_decode(const uint8_t *data, size_t size, GError **error);
// In double precision.
Tensor *table_tensor_decode_exact(const uint8_t *data, size_t size, GError **error);
bool table_tensor_encode(const Tensor *tensor, FILE *stream, GError **error);
