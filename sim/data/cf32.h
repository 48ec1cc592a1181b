// Raw samples as software radios record them: little-endian 32-bit floats, real then imaginary.
#pragma once

#include "sim/data/tensor.h"

#include <stdio.h>

Tensor *cf32_decode(const uint8_t *data, size_t size, GError **error);
bool cf32_encode(const Tensor *tensor, FILE *stream, GError **error);
