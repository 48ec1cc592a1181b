// Draws a chart into an SVG, PNG or PDF file, with gnuplot.
#pragma once

#include "viz/plot/script.h"

bool plot_draw(const Chart *chart, Layout layout, const char *path, GError **error);
