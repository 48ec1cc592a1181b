// The top of the page: whether the run is right and in time, and how sure that is.
#pragma once

#include "study/range/range.h"

// The last two may be NULL.
void page_add_verdict(GString *html, const Report *report, const Range *range,
                      const char *bottleneck);
