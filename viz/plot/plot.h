// Draws a chart into an SVG, PNG or PDF file, with gnuplot.
#pragma once

#include "viz/plot/script.h"

bool plot_draw(const Chart *chart, PlotOptions options, const char *path, GError **error);
