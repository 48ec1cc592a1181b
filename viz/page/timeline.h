// When each stage ran: in one frame against the deadline, and from frame to frame.
#pragma once

#include "study/range/range.h"

// `range` may be NULL.
void page_add_timeline(GString *html, const Report *report, const Range *range);
