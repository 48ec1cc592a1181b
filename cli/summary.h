// A report as one screen of text.
#pragma once

#include <jansson.h>

void summary_print(const json_t *report);
