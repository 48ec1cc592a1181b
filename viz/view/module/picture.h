// One drawing serves the window, PNG and SVG.
#pragma once

#include "sim/error.h"
#include "viz/view/module/scene.h"

// The surface has the scene's size.
void picture_draw(Scene *scene, cairo_surface_t *surface);
// As SVG if the path ends in .svg, and otherwise as PNG.
bool picture_save(Scene *scene, const char *path, GError **error);
