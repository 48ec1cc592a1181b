// The timeline's scales: of time and of cycles, and a bar for where the visible span lies.
#include "viz/view/module/draw.h"
#include "viz/view/module/ticks.h"

#include <math.h>

enum { ROW_PITCH = 19, TICK_HEIGHT = 4, LABEL_DROP = 11 };

void draw_row_name(const Drawing *drawing, double y, const char *name) {
    canvas_text(drawing->canvas, (Point){drawing->scene->chart.x - 6, y},
                (Font){10.5, COLOUR_DIM_TEXT, ALIGN_RIGHT, false, 0}, "%s", name);
}

static void draw_tick(const Drawing *drawing, double top, double cycle, Text label) {
    Box chart = drawing->scene->chart;
    Font font = {10.5, COLOUR_DIM_TEXT, ALIGN_CENTRE, false, 0};
    double x = timeline_x(drawing->scene, cycle);
    double half = canvas_text_width(drawing->canvas, font, label.chars) / 2;
    Point at = {CLAMP(x, chart.x + half, chart.x + chart.width + 10 - half), top + LABEL_DROP};
    canvas_fill(drawing->canvas, (Box){x - 0.5, top, 1, TICK_HEIGHT}, COLOUR_DIM_TEXT);
    canvas_text(drawing->canvas, at, font, "%s", label.chars);
}

static void draw_time_axis(const Drawing *drawing, double top) {
    double hertz = history_hertz(drawing->history);
    CycleSpan span = drawing->span;
    Ticks ticks = ticks_between((double)span.from / hertz, (double)span.to / hertz, 0);
    draw_row_name(drawing, top + LABEL_DROP, "time");
    for (int i = 0; i < ticks.count; i++)
        draw_tick(drawing, top, ticks_at(ticks, i) * hertz, ticks_time_label(ticks, i));
}

static void draw_cycle_axis(const Drawing *drawing, double top) {
    Box chart = drawing->scene->chart;
    Ticks ticks = ticks_between((double)drawing->span.from, (double)drawing->span.to, 1);
    canvas_fill(drawing->canvas, (Box){chart.x, top, chart.width, 1}, COLOUR_TRACK);
    draw_row_name(drawing, top + LABEL_DROP, "cycles");
    for (int i = 0; i < ticks.count; i++)
        draw_tick(drawing, top, ticks_at(ticks, i), text_count(ticks_at(ticks, i)));
}

// As a scroll bar does.
static void draw_position(const Drawing *drawing, double top) {
    enum { HEIGHT = 4, LEAST_WIDTH = 3 };
    CycleSpan span = drawing->span;
    Cycle end = MAX(timeline_end(drawing->scene), span.to);
    if (!drawing->history->expected_end || (span.from == 0 && span.to == end))
        return;
    Box bar = {drawing->scene->chart.x, top, drawing->scene->chart.width, HEIGHT};
    canvas_fill(drawing->canvas, bar, COLOUR_TRACK);
    double per_cycle = bar.width / (double)end;
    bar.x += (double)span.from * per_cycle;
    bar.width = fmax(span_length(span) * per_cycle, LEAST_WIDTH);
    canvas_fill(drawing->canvas, bar, COLOUR_DIM_TEXT);
}

void draw_axes(const Drawing *drawing) {
    double top = drawing->scene->chart.y + drawing->scene->chart.height;
    draw_time_axis(drawing, top);
    draw_cycle_axis(drawing, top + ROW_PITCH);
    draw_position(drawing, top + 2 * ROW_PITCH);
}
