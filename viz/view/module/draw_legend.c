// The legend and the keys.
#include "viz/view/module/draw.h"

enum { PADDING = 12, HEADING_HEIGHT = 30 };

Box draw_panel(const Drawing *drawing, Box box, const char *heading) {
    Box room = {box.x + PADDING, box.y + HEADING_HEIGHT, box.width - 2 * PADDING,
                box.height - HEADING_HEIGHT - 6};
    canvas_fill(drawing->canvas, box, COLOUR_PANEL);
    canvas_text(drawing->canvas, (Point){room.x, box.y + 16},
                (Font){13, COLOUR_TEXT, ALIGN_LEFT, true, room.width}, "%s", heading);
    return room;
}

static void draw_load_scale(const Drawing *drawing, Box row) {
    enum { STEPS = 24 };
    Font font = {11, COLOUR_DIM_TEXT, ALIGN_LEFT, false, 0};
    double y = box_centre(row).y;
    double left =
        row.x + 5 + canvas_text(drawing->canvas, (Point){row.x, y}, font, "link, DMA, DDR load  0");
    font.alignment = ALIGN_RIGHT;
    double right = row.x + row.width;
    right -= 5 + canvas_text(drawing->canvas, (Point){right, y}, font, "100%%");
    double step = (right - left) / STEPS;
    for (int i = 0; i < STEPS; i++)
        canvas_fill(drawing->canvas, (Box){left + i * step, y - 4, step, 8},
                    palette_load((i + 0.5) / STEPS));
}

void draw_legend(const Drawing *drawing) {
    enum { PITCH = 18 };
    Canvas *canvas = drawing->canvas;
    const Moment *moment = &drawing->moment;
    Box room = draw_panel(drawing, drawing->scene->legend, "PEs");
    double right = room.x + room.width, y = room.y + PITCH / 2.0, left = 1;
    canvas_text(canvas, (Point){right, room.y - 14},
                (Font){11, COLOUR_DIM_TEXT, ALIGN_RIGHT, false, 0}, "recent share of those in use");
    double whole = moment_length(moment) * MAX(drawing->history->used_tiles, 1);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++, y += PITCH) {
        double share =
            cause == CAUSE_IDLE
                ? left
                : (moment->after->sums.spent[cause] - moment->since->sums.spent[cause]) / whole;
        left -= share;
        Font font = {12.5, share >= 0.005 ? COLOUR_TEXT : COLOUR_DIM_TEXT, ALIGN_LEFT, false, 0};
        canvas_fill(canvas, (Box){room.x, y - 6.5, 13, 13}, palette_cause(cause));
        canvas_text(canvas, (Point){room.x + 21, y}, font, "%s", palette_cause_label(cause));
        font.alignment = ALIGN_RIGHT;
        if (share < 0.005)
            continue;
        canvas_gauge(canvas, (Box){right - 104, y - 3.5, 62, 7}, share, palette_cause(cause));
        canvas_text(canvas, (Point){right, y}, font, "%.0f%%", 100 * share);
    }
    Font font = {11, COLOUR_DIM_TEXT, ALIGN_LEFT, false, room.width};
    canvas_text(canvas, (Point){room.x, y + 3}, font, "C compute tile, M memory tile, IO I/O tile");
    canvas_text(canvas, (Point){room.x, y + 19}, font, "A tile's strip shows its recent shares.");
    draw_load_scale(drawing, (Box){room.x, y + 28, room.width, 16});
}

void draw_keys(const Drawing *drawing) {
    static const char *const keys[][2] = {
        {"Space", "pause, play"},
        {"← →", "step; with Shift, one cycle"},
        {"↑ ↓", "faster, slower"},
        {"Home End", "first, last cycle"},
        {"timeline", "drag scrubs; with Shift, pans"},
        {"Z X, A D", "zoom, pan the timeline"},
        {"+ −, drag", "zoom, pan the machine"},
        {"wheel, 0", "zoom either; fit both"},
        {"click", "counters of a PE or link"},
        {"S", "save PNG; with Shift, SVG"},
        {"Q Esc", "close"},
    };
    enum { ROWS = G_N_ELEMENTS(keys) };
    Box room = draw_panel(drawing, drawing->scene->keys, "Keys");
    for (int i = 0; i < ROWS; i++) {
        double y = room.y + (i + 0.4) * room.height / ROWS;
        Font font = {11.5, COLOUR_TEXT, ALIGN_LEFT, false, 0};
        canvas_text(drawing->canvas, (Point){room.x, y}, font, "%s", keys[i][0]);
        font.colour = COLOUR_DIM_TEXT;
        canvas_text(drawing->canvas, (Point){room.x + 78, y}, font, "%s", keys[i][1]);
    }
}
