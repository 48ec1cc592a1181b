// Which cycles the timeline shows, and where.
#pragma once

#include "viz/view/module/scene.h"

enum { TIMELINE_LEAST_CYCLES = 16 };

// The right end when it is zoomed out: the run's end, or a deadline that comes not long after it.
Cycle timeline_end(const Scene *scene);
// What is visible. It is never empty, and never open at its end.
CycleSpan timeline_span(const Scene *scene);

// Between a cycle and its distance from the left of the page.
double timeline_x(const Scene *scene, double cycle);
double timeline_cycle_at(const Scene *scene, double x);
// The part of the chart's width that these cycles take. It has no width if they are out of sight.
Box timeline_box(const Scene *scene, CycleSpan cycles, double top, double height);

// Keeps that cycle where it is.
void timeline_zoom(Scene *scene, double cycle, double factor);
// Later by that share of what is visible, or earlier if it is negative.
void timeline_pan(Scene *scene, double share);
// Pans, if the cycle is out of sight.
void timeline_reveal(Scene *scene, Cycle cycle);
