// Cuts the detections into strips, and says which cells of x a strip needs.
#pragma once

#include "kernels/cfar/cfar.h"

// A strip is a block of one matrix, or else some whole matrices.
typedef struct {
    int64_t height, width;
    int64_t count;
} Strips;

// Each has about `chunk` cells, or fewer.
Strips cfar_strips(const Cfar *cfar, int64_t chunk);
// They are numbered row by row.
ts_region cfar_strip(const Cfar *cfar, Strips strips, int64_t number);

// A strip needs its own cells and those around them, and what its windows reach at the far end of
// an axis that wraps. Each of those is a region of x, and a source of the strip's powers.
enum { CFAR_NEAR, CFAR_FAR_COLUMNS, CFAR_FAR_ROWS, CFAR_FAR_CORNER, CFAR_SOURCES };

typedef struct {
    ts_region region;
    ts_patch cells; // its copy in the PE's own memory
} Source;

// All zeros if the strip needs no such source.
ts_region cfar_source_region(const Cfar *cfar, ts_region strip, int source);
// The one region that holds them all.
ts_region cfar_sources_hull(const Cfar *cfar, ts_region strip);
// The most cells that any of the strips needs of a source.
int64_t cfar_source_cells(const Cfar *cfar, Strips strips, int source);
