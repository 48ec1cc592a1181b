// A bar for each frame, coloured by where its time goes.
//
//   release      arrival   start          deadline  end
//      |- landing -|- waits -|---- runs ------v late |
#include "sim/text.h"
#include "viz/view/module/draw.h"

#include <math.h>

enum { LANE_PITCH = 14, MOST_LANES = 3 };
// In points. Frames that are closer together share a bar.
enum { LEAST_BAR_PITCH = 1 };

// As far as the picture knows.
static Cycle end_of(const Drawing *drawing, guint index) {
    return MIN(history_frame(drawing->history, index)->end, drawing->known_end);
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
        bar.width = fmax(bar.width - 1, 2 * LEAST_BAR_PITCH);
        draw_bar(drawing, i, bar);
    }
}

double frames_height(const History *history) {
    return history_has_frames(history) ? count_lanes(history) * LANE_PITCH + 2 : 0;
}

void draw_frames(const Drawing *drawing) {
    if (!history_has_frames(drawing->history))
        return;
    guint lanes = count_lanes(drawing->history);
    draw_row_name(drawing, drawing->scene->chart.y + LANE_PITCH / 2.0, "frames");
    for (guint lane = 0; lane < lanes; lane++)
        draw_lane(drawing, lane, lanes);
}
