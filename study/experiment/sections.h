// The parts of a report that tell of stages, frames and the deadline. The run must have finished.
#pragma once

#include "study/experiment/run.h"

json_t *section_of_deadline(const Run *run);
json_t *section_of_frames(const Run *run);
json_t *section_of_stages(const Run *run);
json_t *section_of_handovers(const Run *run);
