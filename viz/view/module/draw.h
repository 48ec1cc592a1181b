// The parts of a picture.
#pragma once

#include "viz/view/module/lettering.h"
#include "viz/view/module/moment.h"
#include "viz/view/module/timeline.h"

typedef struct {
    Canvas *canvas;
    const Scene *scene;
    const History *history;
    Moment moment;
    CycleSpan span;  // that is visible
    Cycle known_end; // the timeline and the inspector show what came before this
    double unit;     // these two put the floor on the page
    Point origin;
} Drawing;

static inline Box on_page(const Drawing *drawing, Box box) {
    double unit = drawing->unit;
    return (Box){drawing->origin.x + box.x * unit, drawing->origin.y + box.y * unit,
                 box.width * unit, box.height * unit};
}

static inline bool is_in_sight(const Drawing *drawing, Box box) {
    return boxes_meet(box, drawing->scene->machine);
}

// Whether the frame has missed its deadline, as far as the picture knows.
static inline bool is_late(const Drawing *drawing, guint frame) {
    return history_frame_is_late(drawing->history, frame, drawing->known_end);
}

void draw_clusters(const Drawing *drawing);
void draw_tiles(const Drawing *drawing);
void draw_parts(const Drawing *drawing);
// What is picked, with its channels to PEs further off, and the waiters of a deadlock.
void draw_marks(const Drawing *drawing);

void draw_timeline(const Drawing *drawing);
void draw_axes(const Drawing *drawing);
// To the left of the chart.
void draw_row_name(const Drawing *drawing, double y, const char *name);
// At the top of the chart, where they take that height.
void draw_frames(const Drawing *drawing);
double frames_height(const History *history);
// Their frames' numbers go just under `number_top`.
void draw_deadlines(const Drawing *drawing, double number_top);
// How many frames have met it and missed it. Returns the width that it takes.
double draw_deadline_key(const Drawing *drawing, Point right);

void draw_legend(const Drawing *drawing);
void draw_keys(const Drawing *drawing);
void draw_inspector(const Drawing *drawing);

// Fills a panel and heads it. Returns the room that is left.
Box draw_panel(const Drawing *drawing, Box box, const char *heading);

// Smaller text is left out, in points.
#define LEAST_FONT_SIZE 7.5
