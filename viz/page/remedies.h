// What is wasted, and the changes that were simulated and found faster.
#pragma once

#include "study/explain/explain.h"

void page_add_remedies(GString *html, const Explanation *explanation);
