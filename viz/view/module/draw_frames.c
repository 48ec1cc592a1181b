// A bar for each frame, and a mark at its deadline.
//
//   release      arrival   start          deadline  end
//      |- landing -|- waits -|---- runs ------v late |
#include "sim/text.h"
#include "viz/view/module/draw.h"

#include <math.h>

enum { LANE_PITCH = 14, MOST_LANES = 3 };
// In points. Frames that are closer together share a bar, and deadlines a line.
enum { LEAST_BAR_PITCH = 1, LEAST_LINE_PITCH = 12 };

// As far as the picture knows.
static Cycle end_of(const Drawing *drawing, guint index) {
    return MIN(history_frame(drawing->history, index)->end, drawing->known_end);
}

static bool is_late(const Drawing *drawing, guint index) {
    return history_frame_is_late(drawing->history, index, drawing->known_end);
}

// Enough for the frames that are under way at once, so far as there is room.
static guint count_lanes(const History *history) {
    guint lanes = 1;
    for (guint i = 1; i < history->frames->len; i++)
        while (lanes < MOST_LANES && lanes <= i &&
               history_frame(history, i - lanes)->end > history_frame(history, i)->release)
            lanes++;
    return lanes;
}

static Text time_of(const Drawing *drawing, Cycle cycles) {
    return text_seconds((double)cycles / history_hertz(drawing->history));
}

// The longest label that fits.
static void label_bar(const Drawing *drawing, guint index, Box bar) {
    const FrameSpan *frame = history_frame(drawing->history, index);
    Text number = text_of("%u", index + 1), name = text_of("frame %s", number.chars), full = name;
    if (frame->end <= drawing->known_end)
        full = text_of("%s: latency %s", name.chars,
                       time_of(drawing, MAX(frame->end - frame->arrival, 0)).chars);
    const char *labels[] = {full.chars, name.chars, number.chars};
    Font font = {10, COLOUR_TEXT, ALIGN_LEFT, false, 0};
    for (size_t i = 0; bar.width > 12 && i < G_N_ELEMENTS(labels); i++)
        if (canvas_text_width(drawing->canvas, font, labels[i]) + 6 < bar.width) {
            canvas_text(drawing->canvas, (Point){bar.x + 4, box_centre(bar).y}, font, "%s",
                        labels[i]);
            return;
        }
}

static void fill_from(const Drawing *drawing, Box bar, Cycle cycle, Colour colour) {
    double left = fmax(timeline_x(drawing->scene, (double)cycle), bar.x);
    canvas_fill(drawing->canvas, (Box){left, bar.y, bar.x + bar.width - left, bar.height}, colour);
}

static void draw_bar(const Drawing *drawing, guint index, Box bar) {
    const FrameSpan *frame = history_frame(drawing->history, index);
    bool late = is_late(drawing, index);
    canvas_fill(drawing->canvas, bar, COLOUR_FRAME_LANDING);
    fill_from(drawing, bar, frame->arrival, COLOUR_FRAME_WAITING);
    fill_from(drawing, bar, MAX(frame->start, frame->arrival), COLOUR_FRAME_RUNNING);
    if (late)
        fill_from(drawing, bar, history_deadline(drawing->history, index), COLOUR_FRAME_LATE);
    // A miss by less than a pixel must still show.
    if (late)
        canvas_outline(drawing->canvas, bar, 1, COLOUR_ALARM);
    label_bar(drawing, index, bar);
}

// Where a backlog needs more lanes than there are, a bar starts where the last in its lane ends.
static void draw_lane(const Drawing *drawing, guint lane, guint lanes) {
    const History *history = drawing->history;
    double top = drawing->scene->chart.y + lane * LANE_PITCH, last_right = -INFINITY;
    bool was_late = false;
    for (guint i = lane; i < history->frames->len; i += lanes) {
        CycleSpan cycles = {history_frame(history, i)->release, end_of(drawing, i)};
        if (i >= lanes)
            cycles.from = MAX(cycles.from, end_of(drawing, i - lanes));
        Box bar = timeline_box(drawing->scene, cycles, top, LANE_PITCH - 1);
        double right = bar.x + bar.width;
        bool is_hidden = right < last_right + LEAST_BAR_PITCH && is_late(drawing, i) <= was_late;
        if (bar.width == 0 || is_hidden)
            continue;
        last_right = right;
        was_late = is_late(drawing, i);
        bar.width = fmax(bar.width - 1, 1);
        draw_bar(drawing, i, bar);
    }
}

double draw_frames(const Drawing *drawing) {
    if (!history_has_frames(drawing->history))
        return 0;
    guint lanes = count_lanes(drawing->history);
    draw_row_name(drawing, drawing->scene->chart.y + LANE_PITCH / 2.0, "frames");
    for (guint lane = 0; lane < lanes; lane++)
        draw_lane(drawing, lane, lanes);
    return lanes * LANE_PITCH + 2;
}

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
    guint lanes = count_lanes(history);
    Box chart = drawing->scene->chart;
    double last_x = -INFINITY;
    for (guint i = 0; i < history->frames->len; i++) {
        Cycle deadline = history_deadline(history, i);
        bool is_in_span = deadline >= drawing->span.from && deadline <= drawing->span.to;
        if (!is_in_span || is_late(drawing, i) != of_missed ||
            history_frame(history, i)->release > drawing->known_end)
            continue;
        double x = timeline_x(drawing->scene, (double)deadline);
        if (x < last_x + LEAST_LINE_PITCH)
            continue;
        // It starts at its own frame's lane.
        double drop = i % lanes * LANE_PITCH;
        draw_deadline_line(drawing, (Box){x, chart.y + drop, 0, chart.height - drop}, of_missed);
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
