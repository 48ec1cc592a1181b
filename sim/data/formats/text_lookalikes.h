// Text that has rows of numbers, but whose rows are not the array that it stands for.
#pragma once

#include "sim/error.h"

// Refuses such text, and says what it is and how to save it instead.
bool text_expect_no_lookalike(const char *text, size_t size, GError **error);
