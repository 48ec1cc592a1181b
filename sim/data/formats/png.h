// A PNG picture as a matrix of grey levels from 0 to 255, whatever its depth. Colours are weighted
// as in ITU-R BT.601, and transparency is ignored. Values are written rounded and clamped.
#pragma once

#include "sim/data/formats/reading.h"

bool png_picture_read(Reading *reading, GError **error);
bool png_picture_write(const Tensor *tensor, FILE *stream, GError **error);
