// Before version 7.3, matio does not notice that a MAT-file is cut short, or that the checksum of a
// compressed variable is wrong, and gives made-up values for both.
#pragma once

#include "sim/data/formats/reading.h"

// Of the file's variable of that index.
bool mat4_expect_undamaged(Reading *reading, guint variable, GError **error);
// Version 7 is version 5 with compression. A checksum takes as long as reading the whole variable,
// so it is left out where the user has asked for a count of samples.
bool mat5_expect_undamaged(Reading *reading, guint variable, GError **error);
