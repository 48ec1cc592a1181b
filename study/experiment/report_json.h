// A report as `run --json` prints it, with the keys of docs/report.md.
#pragma once

#include "study/experiment/figures_json.h"
#include "study/experiment/report.h"

json_t *report_to_json(const Report *report);
// The experiment with every default filled in, which gives the same run again.
json_t *experiment_to_json(const Run *run);
json_t *metrics_to_json(const ts_plan *plan);
