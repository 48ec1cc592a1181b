// Each stage under the roofs of the PEs and of DDR, as a chart and as a table.
#pragma once

#include "study/explain/explain.h"

void page_add_roofline(GString *html, const Explanation *explanation);
