// The few shapes that the view is made of, on any cairo surface. Lengths are in points, which are
// pixels in a window of 1280 x 800 and grow with it.
#pragma once

#include "viz/view/module/palette.h"

#include <cairo.h>

typedef struct {
    double x, y;
} Point;

typedef struct {
    double x, y, width, height;
} Box;

static inline Point box_centre(Box box) {
    return (Point){box.x + box.width / 2, box.y + box.height / 2};
}

static inline Box box_grown(Box box, double margin) {
    return (Box){box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

static inline bool box_holds(Box box, Point point) {
    return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y &&
           point.y < box.y + box.height;
}

static inline bool boxes_meet(Box a, Box b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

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
