// The table of the stages, with their conversions and fused groups.
#pragma once

#include "study/experiment/report.h"

void page_add_stage_table(GString *html, const Report *report);
// The first cell of a row that is about one stage.
void page_add_stage_cell(GString *html, const Stage *stage);
// "3  range". Figures know a stage by that number.
Text page_stage_label(const Stage *stage);
