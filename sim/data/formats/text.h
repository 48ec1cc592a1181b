// A table of numbers in text, as people and programs save it. One row or one column is a vector.
// Any axes before the last are written as rows, and complex numbers as 1+2j.
#pragma once

#include "sim/data/formats/reading.h"

bool text_read(Reading *reading, GError **error);
void text_write(const Tensor *tensor, char separator, FILE *stream);
