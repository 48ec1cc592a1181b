// A run as HTML, with its figures in inline SVG and no script. Both functions return valid UTF-8,
// which is the same for the same run. Free it with g_free.
#pragma once

#include "study/explain/explain.h"

// The whole document.
char *page_of_explanation(const Explanation *explanation);
// A fragment for a notebook's cell: the verdict, the stages, and where the cycles went. Its styles
// hold only within it, and it takes the notebook's colour of text. `range` may be NULL.
char *page_summary(const Report *report, const Range *range);
