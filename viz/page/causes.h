// Where the cycles went: on the critical path, on all PEs, and stage by stage.
#pragma once

#include "study/experiment/report.h"

void page_add_causes(GString *html, const Report *report);
