// Two runs side by side. The keys are in docs/deadline.md.
#pragma once

#include <jansson.h>

// From their reports.
json_t *compare_reports(const json_t *a, const json_t *b);
