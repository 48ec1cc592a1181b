// The report of a run, whose keys are in docs/report.md.
#pragma once

#include "study/experiment/run.h"

// The run must have finished.
json_t *report_new(const Run *run);
// Runs an experiment to its end, without writing its outputs, and returns its report.
json_t *report_of_experiment(const Node *experiment, RunOptions options, GError **error);

// The value under a dotted key, or NULL.
json_t *report_get(const json_t *report, const char *key);
// NaN if the figure is missing or null.
double report_number(const json_t *report, const char *key);
// Whether the report holds a check that failed.
bool report_has_failed(const json_t *report);

// How every command prints JSON.
#define REPORT_JSON_FLAGS (JSON_INDENT(2) | JSON_REAL_PRECISION(15))
