// The machine as a small picture in text, with a letter for each tile.
#pragma once

#include "study/experiment/report.h"

void tile_map_print(const Report *report);
