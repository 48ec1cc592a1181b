// Text on a canvas.
#pragma once

#include "viz/view/module/canvas.h"

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Alignment;

typedef struct {
    double size;
    Colour colour;
    Alignment alignment;
    bool is_bold;
    double room; // longer text ends in an ellipsis; 0 for no limit
} Font;

// `at.y` is the middle of a capital letter. Returns the width.
double canvas_text(Canvas *canvas, Point at, Font font, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
double canvas_text_width(Canvas *canvas, Font font, const char *text);
// Breaks the text into lines, of which it draws as many as fit.
void canvas_paragraphs(Canvas *canvas, Box box, Font font, const char *text);
