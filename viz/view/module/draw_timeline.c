// What the PEs in use have done over time, stacked by cause, under a line for their efficiency and
// above strips for the load on DDR and the links. The frames and the stages lie over it all.
#include "viz/view/module/draw.h"

#include <math.h>

enum { COLUMN_POINTS = 3, MOST_COLUMNS = 1024, STAGE_HEIGHT = 14, MOST_LANES = 3 };
enum { STRIP_PITCH = 13, STRIP_HEIGHT = 10 };

static void draw_column(const Drawing *drawing, Box column, const Sums *from, const Sums *to,
                        double cycles) {
    double per_cycle = column.height / (cycles * MAX(drawing->history->used_tiles, 1));
    double top = column.y, bottom = column.y + column.height;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        double height =
            cause == CAUSE_IDLE ? INFINITY : (to->spent[cause] - from->spent[cause]) * per_cycle;
        column.height = CLAMP(height, 0, bottom - top);
        column.y = bottom -= column.height;
        canvas_fill(drawing->canvas, column, palette_dim_cause(cause));
    }
}

static bool has_efficiency(const History *history) {
    return history_record(history, history->records->len - 1)->sums.operations > 0;
}

// Strips are counted from the foot of the chart.
static Box strip_at(const Drawing *drawing, int row, Box column) {
    Box chart = drawing->scene->chart;
    return (Box){column.x, chart.y + chart.height - row * STRIP_PITCH - STRIP_HEIGHT, column.width,
                 STRIP_HEIGHT};
}

static void draw_loads(const Drawing *drawing, Box column, const Sums *from, const Sums *to,
                       double cycles) {
    const History *history = drawing->history;
    if (history->links)
        canvas_fill(drawing->canvas, strip_at(drawing, 0, column),
                    palette_load((to->link_busy_cycles - from->link_busy_cycles) / cycles /
                                 history->links));
    if (history->ddr_channels)
        canvas_fill(drawing->canvas, strip_at(drawing, 1, column),
                    palette_load((to->ddr_busy_cycles - from->ddr_busy_cycles) / cycles /
                                 history->ddr_channels));
}

static void draw_activity(const Drawing *drawing, Box stack) {
    const History *history = drawing->history;
    double start = (double)drawing->span.from, whole = span_length(drawing->span);
    double end = (double)MIN(drawing->span.to, drawing->known_end);
    double step = fmax(whole / fmin(floor(stack.width / COLUMN_POINTS), MOST_COLUMNS - 1), 1);
    Point line[MOST_COLUMNS];
    int count = 0;
    for (Sums before = history_sums_at(history, start); count * step < end - start - 1e-6 * step;
         count++) {
        double from = start + count * step, to = fmin(from + step, end);
        Sums after = history_sums_at(history, to);
        double left = timeline_x(drawing->scene, from);
        Box column = {left, stack.y, timeline_x(drawing->scene, to) - left, stack.height};
        draw_column(drawing, column, &before, &after, to - from);
        draw_loads(drawing, column, &before, &after, to - from);
        double efficiency = moment_efficiency(history, after.operations, to);
        line[count] = (Point){box_centre(column).x, stack.y + stack.height * (1 - efficiency)};
        before = after;
    }
    if (has_efficiency(history))
        canvas_line(drawing->canvas, line, count, 2.2, COLOUR_TEXT);
}

// Returns the height that they take.
static double draw_strips(const Drawing *drawing) {
    static const char *const labels[] = {"links", "DDR"};
    int rows = drawing->history->ddr_channels ? 2 : 1;
    for (int row = 0; row < rows; row++) {
        Box strip = strip_at(drawing, row, drawing->scene->chart);
        canvas_fill(drawing->canvas, strip, COLOUR_BACKGROUND);
        draw_row_name(drawing, box_centre(strip).y, labels[row]);
    }
    return rows * STRIP_PITCH;
}

// Each stage once, in the order in which they first start.
static GPtrArray *stage_names(const GArray *spans) {
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < spans->len; i++)
        if (!g_ptr_array_find(names, g_array_index(spans, StageSpan, i).name, NULL))
            g_ptr_array_add(names, (char *)g_array_index(spans, StageSpan, i).name);
    return names;
}

static int free_lane(const History *history, const Cycle *free_from, Cycle start) {
    int lane = 0;
    // A record's stretch may hold both the end of one stage and the start of the next.
    while (lane + 1 < MOST_LANES &&
           free_from[lane] > start + 1 + 16 * start / history_room(history))
        lane++;
    return lane;
}

// Stages that overlap get lanes of their own, and those that come again keep theirs. Returns the
// height that they take.
static double draw_stages(const Drawing *drawing, double top) {
    const GArray *stages = drawing->history->stages;
    g_autoptr(GPtrArray) names = stage_names(stages);
    Cycle free_from[MOST_LANES] = {0};
    int lanes = 0;
    for (guint i = 0; stages->len > 1 && i < stages->len; i++) {
        StageSpan span = g_array_index(stages, StageSpan, i);
        guint rank = 0;
        g_ptr_array_find(names, span.name, &rank);
        int lane = names->len < stages->len ? (int)rank % MOST_LANES
                                            : free_lane(drawing->history, free_from, span.start);
        CycleSpan cycles = {MAX(span.start, free_from[lane]), MIN(span.end, drawing->known_end)};
        Box box = timeline_box(drawing->scene, cycles, top + lane * STAGE_HEIGHT, STAGE_HEIGHT - 1);
        box.width -= 1;
        Font font = {10, COLOUR_TEXT, ALIGN_CENTRE, false, box.width - 2};
        canvas_fill(drawing->canvas, box, palette_cause(CAUSE_IDLE));
        if (box.width > 24)
            canvas_text(drawing->canvas, box_centre(box), font, "%s", span.name);
        free_from[lane] = MAX(free_from[lane], span.end);
        lanes = MAX(lanes, lane + 1);
    }
    return lanes ? lanes * STAGE_HEIGHT + 2 : 0;
}

static void draw_shares(const Drawing *drawing, Box stack) {
    draw_row_name(drawing, stack.y + 4, "100%");
    draw_row_name(drawing, box_centre(stack).y - 1, "50%");
    draw_row_name(drawing, stack.y + stack.height - 6, "0%");
}

static void draw_efficiency_key(const Drawing *drawing, Point at) {
    Font font = {11.5, COLOUR_DIM_TEXT, ALIGN_RIGHT, false, 0};
    const Record *now = drawing->moment.after;
    at.x -= canvas_text(
        drawing->canvas, at, font, "running efficiency, by operations executed: %.1f%%",
        100 * moment_efficiency(drawing->history, now->sums.operations, (double)now->cycle));
    canvas_fill(drawing->canvas, (Box){at.x - 26, at.y - 1, 18, 2.5}, COLOUR_TEXT);
}

static void draw_heading(const Drawing *drawing) {
    enum { KEY_GAP = 20 };
    Box panel = drawing->scene->timeline;
    draw_panel(drawing, panel, "PEs in use, and mean load");
    Point right = {panel.x + panel.width - 16, panel.y + 16};
    double taken = draw_deadline_key(drawing, right);
    right.x -= taken > 0 ? taken + KEY_GAP : 0;
    if (has_efficiency(drawing->history))
        draw_efficiency_key(drawing, right);
}

static void draw_cursor(const Drawing *drawing) {
    if (!span_holds(drawing->span, drawing->scene->cycle))
        return;
    Box chart = drawing->scene->chart;
    double x = timeline_x(drawing->scene, (double)drawing->scene->cycle + 0.5);
    Box cursor = {x - 1, chart.y - 5, 2, chart.height + 8};
    canvas_fill(drawing->canvas, box_grown(cursor, 1), COLOUR_DARK_TEXT);
    canvas_fill(drawing->canvas, cursor, COLOUR_TEXT);
    canvas_arrow(drawing->canvas, (Box){x - 5, cursor.y - 3, 10, 7}, (Point){0, 1}, COLOUR_TEXT);
}

void draw_timeline(const Drawing *drawing) {
    Box chart = drawing->scene->chart, stack = chart;
    draw_heading(drawing);
    stack.y += frames_height(drawing->history);
    stack.y += draw_stages(drawing, stack.y);
    stack.height = chart.y + chart.height - draw_strips(drawing) - stack.y;
    canvas_fill(drawing->canvas, stack, COLOUR_BACKGROUND);
    draw_activity(drawing, stack);
    draw_shares(drawing, stack);
    draw_axes(drawing);
    draw_deadlines(drawing, stack.y);
    draw_frames(drawing);
    draw_cursor(drawing);
}
