#include "viz/view/module/lettering.h"

#include <math.h>
#include <string.h>

double canvas_text_width(Canvas *canvas, Font font, const char *text) {
    cairo_set_font_face(canvas->cairo, canvas->fonts[font.is_bold]);
    // Few sizes, so that zooming does not fill the cache of glyphs.
    cairo_set_font_size(canvas->cairo, rint(font.size * canvas->scale * 2) / 2);
    cairo_text_extents_t extents;
    cairo_text_extents(canvas->cairo, text, &extents);
    return extents.x_advance / canvas->scale;
}

static void shorten(Canvas *canvas, Font font, GString *text) {
    enum { MOST_CHARACTERS = 200 };
    glong length = MIN(g_utf8_strlen(text->str, -1), MOST_CHARACTERS);
    do {
        g_string_truncate(text, (gsize)(g_utf8_offset_to_pointer(text->str, --length) - text->str));
        g_string_append(text, "…");
    } while (length > 0 && canvas_text_width(canvas, font, text->str) > font.room);
}

double canvas_text(Canvas *canvas, Point at, Font font, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    g_autoptr(GString) text = g_string_new(g_strdelimit(valid, "\n\r\t", ' '));
    double width = canvas_text_width(canvas, font, text->str);
    if (font.room > 0 && width > font.room) {
        shorten(canvas, font, text);
        width = canvas_text_width(canvas, font, text->str);
    }
    canvas_use(canvas, font.colour);
    cairo_move_to(canvas->cairo, rint((at.x - width * (int)font.alignment / 2) * canvas->scale),
                  rint((at.y + 0.365 * font.size) * canvas->scale));
    cairo_show_text(canvas->cairo, text->str);
    cairo_new_path(canvas->cairo);
    return width;
}

// The bytes of the words that fit on a line, or of the first word if none does.
static size_t line_length(Canvas *canvas, Font font, const char *text) {
    size_t length = strcspn(text, " \n");
    while (text[length] == ' ') {
        size_t longer = length + 1 + strcspn(text + length + 1, " \n");
        g_autofree char *line = g_strndup(text, longer);
        if (canvas_text_width(canvas, font, line) > font.room)
            break;
        length = longer;
    }
    return length;
}

void canvas_paragraphs(Canvas *canvas, Box box, Font font, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    double pitch = 1.35 * font.size, y = box.y + pitch / 2;
    font.room = box.width;
    for (text = valid; *text; text += strspn(text, " \n")) {
        bool is_last = y + 1.5 * pitch > box.y + box.height;
        size_t length = is_last ? strlen(text) : line_length(canvas, font, text);
        canvas_text(canvas, (Point){box.x, y}, font, "%.*s", (int)length, text);
        text += length;
        y += *text == '\n' ? 1.3 * pitch : pitch;
    }
}
