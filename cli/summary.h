// A report as one screen of text.
#pragma once

#include "sim/text.h"

void summary_print(const json_t *report);

// Parts of it that other commands print too.
Text summary_title(const json_t *report);          // "matmul on coolidge"
void summary_print_verdict(const json_t *report);  // that, and the check of the outputs
void summary_print_deadline(const json_t *report); // and the frames, if there are any
void summary_print_bar(const char *label, double share);
