// The top of the page: whether the run is right and in time, and how sure that is.
#pragma once

#include "study/explain/explain.h"

// `explanation` may be NULL.
void page_add_verdict(GString *html, const Report *report, const Explanation *explanation);
