// A report as `run --json` prints it, with the keys of docs/report.md.
#pragma once

#include "study/experiment/figures_json.h"
#include "study/experiment/report.h"

json_t *report_to_json(const Report *report);
// The experiment with every default filled in, which gives the same run again.
json_t *experiment_to_json(const Run *run);
json_t *metrics_to_json(const ts_plan *plan);
// A report's stages[], profile[], pes[] and resources[].
json_t *stage_profile_to_json(const Stage *stage);
json_t *stage_report_to_json(const StageReport *report);
json_t *pes_to_json(const GArray *pes);
json_t *resources_to_json(const GArray *resources);
