// The cells of a table of stages, and the remarks under it.
#pragma once

#include "study/experiment/report.h"

Text wording_of_clusters(const Stage *stage); // "0-4"
Text wording_of_efficiency(const StageReport *stage);
Text wording_of_ddr_traffic(const Stage *stage);
// Where the stage leaves its outputs for others.
const char *wording_of_handover(const Pipeline *pipeline, const Stage *stage);
const char *wording_of_stage_check(const Stage *stage);

char *wording_of_conversion(const Handover *handover, const Conversion *conversion);
// "range + match, in 64 strips of 4 x 4,096"
char *wording_of_fused_loop(const Pipeline *pipeline, const StripTable *table, int loop);
// For a group with several loops.
Text wording_of_rounds(const StripTable *table);
