// A line at each frame's deadline, and a count of those that were met and missed.
#include "sim/text.h"
#include "viz/view/module/draw.h"

#include <math.h>

// In points. Of deadlines that are closer together, only the first has a line.
enum { LEAST_LINE_PITCH = 12 };

static Colour deadline_colour(bool is_missed) {
    return is_missed ? COLOUR_ALARM : COLOUR_DEADLINE;
}

// A missed one is solid, and any other is dashed.
static void draw_deadline_line(const Drawing *drawing, Box line, bool is_missed) {
    enum { DASH = 4, DASH_PITCH = 7 };
    Canvas *canvas = drawing->canvas;
    Colour colour = deadline_colour(is_missed);
    canvas_fill(canvas, (Box){line.x - 1.5, line.y, 3, line.height}, COLOUR_DARK_TEXT);
    if (is_missed)
        canvas_fill(canvas, (Box){line.x - 1, line.y, 2, line.height}, colour);
    for (int y = 0; !is_missed && y + DASH <= line.height; y += DASH_PITCH)
        canvas_fill(canvas, (Box){line.x - 0.75, line.y + y, 1.5, DASH}, colour);
    canvas_arrow(canvas, (Box){line.x - 4.5, line.y - 6, 9, 6}, (Point){0, 1}, colour);
}

// A flag to the left of the line, unless it would reach `limit`.
static void draw_deadline_number(const Drawing *drawing, guint index, Point corner, double limit) {
    enum { HEIGHT = 12, PADDING = 3 };
    Font font = {10, COLOUR_DARK_TEXT, ALIGN_CENTRE, true, 0};
    Text number = text_of("%u", index + 1);
    double width = canvas_text_width(drawing->canvas, font, number.chars) + 2 * PADDING;
    Box flag = {corner.x - width, corner.y, width, HEIGHT};
    if (drawing->history->frame_count == 1 || flag.x - 2 * PADDING < limit)
        return;
    canvas_fill(drawing->canvas, flag, deadline_colour(is_late(drawing, index)));
    canvas_text(drawing->canvas, box_centre(flag), font, "%s", number.chars);
}

static void draw_deadline_lines(const Drawing *drawing, double number_top, bool of_missed) {
    const History *history = drawing->history;
    Box chart = drawing->scene->chart;
    double last_x = -INFINITY;
    for (guint i = 0; i < history->frames->len; i++) {
        Cycle deadline = history_deadline(history, i);
        bool is_in_span = deadline >= drawing->span.from && deadline <= drawing->span.to;
        bool is_released = history_frame(history, i)->release <= drawing->known_end;
        if (!is_in_span || !is_released || is_late(drawing, i) != of_missed)
            continue;
        double x = timeline_x(drawing->scene, (double)deadline);
        if (x < last_x + LEAST_LINE_PITCH)
            continue;
        draw_deadline_line(drawing, (Box){x, chart.y, 0, chart.height}, of_missed);
        draw_deadline_number(drawing, i, (Point){x, number_top}, fmax(last_x, chart.x));
        last_x = x;
    }
}

void draw_deadlines(const Drawing *drawing, double number_top) {
    if (!drawing->history->has_deadline)
        return;
    // The missed ones go on top.
    draw_deadline_lines(drawing, number_top, false);
    draw_deadline_lines(drawing, number_top, true);
}

double draw_deadline_key(const Drawing *drawing, Point right) {
    const History *history = drawing->history;
    if (!history->has_deadline)
        return 0;
    guint missed = 0, met = 0;
    for (guint i = 0; i < history->frames->len; i++) {
        missed += is_late(drawing, i);
        met += !is_late(drawing, i) && history_frame(history, i)->end <= drawing->known_end;
    }
    Font font = {11.5, missed ? COLOUR_ALARM : COLOUR_DIM_TEXT, ALIGN_RIGHT, missed > 0, 0};
    double width = canvas_text(drawing->canvas, right, font, "deadline %s: %s met, %s missed",
                               text_seconds(history->deadline_seconds).chars, text_count(met).chars,
                               text_count(missed).chars);
    draw_deadline_line(drawing, (Box){right.x - width - 11, right.y - 1, 0, 8}, missed > 0);
    return width + 16;
}
