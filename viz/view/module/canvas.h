// The few shapes that the view is made of, on any cairo surface. Lengths are in points, which are
// pixels in a window of 1280 x 800 and grow with it.
#pragma once

#include "viz/geometry.h"
#include "viz/view/module/palette.h"

#include <cairo.h>

typedef struct {
    cairo_t *cairo;
    double scale; // pixels to a point
    cairo_font_face_t *fonts[2];
} Canvas;

Canvas canvas_open(cairo_surface_t *surface, double scale);
void canvas_close(Canvas *canvas);
// For whatever is drawn next with cairo itself.
void canvas_use(Canvas *canvas, Colour colour);
// Nothing is drawn outside the box, until canvas_unclip.
void canvas_clip(Canvas *canvas, Box box);
void canvas_unclip(Canvas *canvas);

// Edges go to the nearest pixel, which is both sharp and quick.
void canvas_fill(Canvas *canvas, Box box, Colour colour);
void canvas_outline(Canvas *canvas, Box box, double width, Colour colour);
// A box that is filled from the left, or from below if it is upright.
void canvas_gauge(Canvas *canvas, Box box, double share, Colour colour);
void canvas_line(Canvas *canvas, const Point *points, int count, double width, Colour colour);
// An arrow that fills the box, and points along `way`, which is one step along x or y.
void canvas_arrow(Canvas *canvas, Box box, Point way, Colour colour);
// An arrow that bends to its right, so that two with opposite ends stay apart.
void canvas_curved_arrow(Canvas *canvas, Point from, Point to, double width, Colour colour);
