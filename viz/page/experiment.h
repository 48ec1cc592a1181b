// The experiment and the version that give the run again.
#pragma once

#include "study/experiment/report.h"

void page_add_experiment(GString *html, const Report *report);
