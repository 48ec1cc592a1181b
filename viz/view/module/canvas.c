#include "viz/view/module/canvas.h"

#include <math.h>

Canvas canvas_open(cairo_surface_t *surface, double scale) {
    Canvas canvas = {cairo_create(surface), .scale = scale};
    for (int is_bold = 0; is_bold < 2; is_bold++)
        canvas.fonts[is_bold] =
            cairo_toy_font_face_create("DejaVu Sans", CAIRO_FONT_SLANT_NORMAL,
                                       is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(canvas.cairo, options);
    cairo_font_options_destroy(options);
    cairo_set_line_join(canvas.cairo, CAIRO_LINE_JOIN_BEVEL);
    return canvas;
}

void canvas_close(Canvas *canvas) {
    cairo_destroy(canvas->cairo);
    cairo_font_face_destroy(canvas->fonts[0]);
    cairo_font_face_destroy(canvas->fonts[1]);
}

void canvas_use(Canvas *canvas, Colour colour) {
    cairo_set_source_rgb(canvas->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                         (colour & 0xff) / 255.0);
}

// Two boxes that touch must round alike, though their sums differ in the last bit.
static double nearest_pixel(const Canvas *canvas, double at) {
    return floor(at * canvas->scale + 0.500001);
}

static Box in_pixels(const Canvas *canvas, Box box) {
    double left = nearest_pixel(canvas, box.x), top = nearest_pixel(canvas, box.y);
    return (Box){left, top, nearest_pixel(canvas, box.x + box.width) - left,
                 nearest_pixel(canvas, box.y + box.height) - top};
}

void canvas_clip(Canvas *canvas, Box box) {
    box = in_pixels(canvas, box);
    cairo_rectangle(canvas->cairo, box.x, box.y, box.width, box.height);
    cairo_clip(canvas->cairo);
}

void canvas_unclip(Canvas *canvas) {
    cairo_reset_clip(canvas->cairo);
}

static void fill_pixels(Canvas *canvas, Box box, Colour colour) {
    if (box.width <= 0 || box.height <= 0)
        return;
    canvas_use(canvas, colour);
    cairo_rectangle(canvas->cairo, box.x, box.y, box.width, box.height);
    cairo_fill(canvas->cairo);
}

void canvas_fill(Canvas *canvas, Box box, Colour colour) {
    fill_pixels(canvas, in_pixels(canvas, box), colour);
}

void canvas_outline(Canvas *canvas, Box box, double width, Colour colour) {
    Box edge = in_pixels(canvas, box);
    double line = fmax(rint(width * canvas->scale), 1);
    fill_pixels(canvas, (Box){edge.x, edge.y, edge.width, line}, colour);
    fill_pixels(canvas, (Box){edge.x, edge.y + edge.height - line, edge.width, line}, colour);
    fill_pixels(canvas, (Box){edge.x, edge.y, line, edge.height}, colour);
    fill_pixels(canvas, (Box){edge.x + edge.width - line, edge.y, line, edge.height}, colour);
}

void canvas_gauge(Canvas *canvas, Box box, double share, Colour colour) {
    Box full = in_pixels(canvas, box);
    fill_pixels(canvas, full, COLOUR_EMPTY);
    bool is_upright = box.height > box.width;
    double length = ceil(CLAMP(share, 0, 1) * (is_upright ? full.height : full.width));
    fill_pixels(canvas,
                is_upright ? (Box){full.x, full.y + full.height - length, full.width, length}
                           : (Box){full.x, full.y, length, full.height},
                colour);
}

void canvas_line(Canvas *canvas, const Point *points, int count, double width, Colour colour) {
    for (int i = 0; i < count; i++)
        cairo_line_to(canvas->cairo, points[i].x * canvas->scale, points[i].y * canvas->scale);
    canvas_use(canvas, colour);
    cairo_set_line_width(canvas->cairo, width * canvas->scale);
    cairo_stroke(canvas->cairo);
}

// In pixels. `way` has a length of 1.
static void fill_head(Canvas *canvas, Point tip, Point way, double length, double width) {
    Point base = {tip.x - way.x * length, tip.y - way.y * length};
    cairo_move_to(canvas->cairo, tip.x, tip.y);
    cairo_line_to(canvas->cairo, base.x - way.y * width / 2, base.y + way.x * width / 2);
    cairo_line_to(canvas->cairo, base.x + way.y * width / 2, base.y - way.x * width / 2);
    cairo_fill(canvas->cairo);
}

void canvas_arrow(Canvas *canvas, Box box, Point way, Colour colour) {
    enum { LEAST_HEAD_PIXELS = 3 };
    bool is_level = way.x != 0;
    // All arrows of one kind are equally wide, wherever their edges fall.
    Box whole = in_pixels(canvas, box);
    if (is_level)
        whole.height = fmax(rint(box.height * canvas->scale), 1);
    else
        whole.width = fmax(rint(box.width * canvas->scale), 1);
    double width = is_level ? whole.height : whole.width;
    double length = is_level ? whole.width : whole.height;
    if (width < LEAST_HEAD_PIXELS) {
        fill_pixels(canvas, whole, colour);
        return;
    }
    double head = length < 2 * width && length < 12 ? length : fmin(width, length);
    double inset = rint(width * 0.3), behind = way.x + way.y < 0 ? head : 0;
    Box shaft = is_level
                    ? (Box){whole.x + behind, whole.y + inset, length - head, width - 2 * inset}
                    : (Box){whole.x + inset, whole.y + behind, width - 2 * inset, length - head};
    fill_pixels(canvas, shaft, colour);
    Point centre = box_centre(whole);
    canvas_use(canvas, colour);
    fill_head(canvas, (Point){centre.x + way.x * length / 2, centre.y + way.y * length / 2}, way,
              head, width);
}

void canvas_curved_arrow(Canvas *canvas, Point from, Point to, double width, Colour colour) {
    double scale = canvas->scale, dx = to.x - from.x, dy = to.y - from.y;
    if (hypot(dx, dy) < 1)
        return;
    Point bend = {(from.x + dx / 2 - dy / 6) * scale, (from.y + dy / 2 + dx / 6) * scale};
    Point tip = {to.x * scale, to.y * scale};
    double reach = hypot(tip.x - bend.x, tip.y - bend.y), head = fmin(4.5 * width * scale, reach);
    Point way = {(tip.x - bend.x) / reach, (tip.y - bend.y) / reach};
    // A dark edge keeps it clear of whatever it crosses.
    for (int edge = 2; edge >= 0; edge -= 2) {
        canvas_use(canvas, edge ? COLOUR_DARK_TEXT : colour);
        cairo_set_line_width(canvas->cairo, (width + edge) * scale);
        cairo_move_to(canvas->cairo, from.x * scale, from.y * scale);
        cairo_curve_to(canvas->cairo, bend.x, bend.y, bend.x, bend.y, tip.x - way.x * head * 0.8,
                       tip.y - way.y * head * 0.8);
        cairo_stroke(canvas->cairo);
        double more = edge * scale;
        fill_head(canvas, (Point){tip.x + way.x * more, tip.y + way.y * more}, way,
                  head + 1.5 * more, head * 0.8 + 1.5 * more);
    }
}
