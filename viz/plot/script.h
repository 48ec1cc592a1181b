// A chart in gnuplot's language. Whatever text it holds stays text.
#pragma once

#include "viz/plot/axis.h"

#include <stdio.h>

typedef struct {
    const char *title; // or NULL
    Axis x, y;
} PlotOptions;

// The terminal for a file's extension, or NULL.
const char *script_terminal(const char *path);
// The script draws to standard output.
void script_write(FILE *script, const char *terminal, const Chart *chart,
                  const PlotOptions *options);
