// Which of the machine's numbers are assumed, and how far they move the time.
#pragma once

#include "study/range/range.h"

void page_add_assumptions(GString *html, const Range *range);
