// The machine, and how busy its parts were.
#pragma once

#include "study/experiment/report.h"

void page_add_machine(GString *html, const Report *report);
