// One number as programs print it: 1.5, 2j, -i, 1.0000 + 2.0000i, (1e+00+-2e+00j) or 3-j4.
#pragma once

#include <stdbool.h>

typedef struct {
    long double real, imaginary; // a whole number of 64 bits is exact, and any other a double
    bool has_real, has_imaginary;
} TextValue;

// Reads the value at the start of the text, and returns what follows it, or NULL if there is none.
// In "1 -2j" the second word is a part of the first only if `joins_words`.
const char *text_value_scan(const char *text, bool joins_words, TextValue *value);
// The whole text must be one value.
bool text_value_parse(const char *text, TextValue *value);
// How a spreadsheet, R, pandas or a database writes that there is no value: #N/A, NA, None.
bool text_value_is_missing(const char *text);
