// A grid of shares, drawn as shades of one colour, so that it reads in grey too. Where the grid is
// too fine for its room, a cell shows the mean of several places.
#pragma once

#include "viz/page/svg.h"

typedef struct HeatMap HeatMap;

// It draws at most `most_cells` cells along a side.
HeatMap *heat_map_new(int columns, int rows, int most_cells);
void heat_map_free(HeatMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeatMap, heat_map_free)

// Places are numbered row by row. One that is given no share is drawn as unused.
void heat_map_add(HeatMap *map, int place, double share);
// Only the first `places` exist.
void heat_map_draw(const HeatMap *map, GString *html, Box box, int places);
// The key to the shades, from that point to the right.
void heat_map_draw_key(GString *html, Point at);
// A disc in the shade of that share.
void heat_map_draw_disc(GString *html, Point centre, double radius, double share);
