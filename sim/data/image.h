// A PNG picture as a matrix of grey levels from 0 to 255, whatever its depth. Colours are weighted
// as in ITU-R BT.601, and transparency is ignored. Values are written rounded and clamped.
#pragma once

#include "sim/data/tensor.h"

#include <stdio.h>

Tensor *image_decode(const uint8_t *data, size_t size, GError **error);
bool image_encode(const Tensor *tensor, FILE *stream, GError **error);
