// Netpbm's grey pictures, binary (P5) or plain (P2). Cameras save their counts in these, so the
// levels are read as they stand. They are written as bytes, rounded and clamped.
#pragma once

#include "sim/data/formats/reading.h"

bool pgm_read(Reading *reading, GError **error);
void pgm_write(const Tensor *tensor, FILE *stream);
