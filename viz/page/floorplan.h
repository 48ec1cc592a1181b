// A picture of the chip with its loads. Its size is bounded, however large the chip is.
#pragma once

#include "study/experiment/report.h"

void page_add_floorplan(GString *html, const Report *report);
