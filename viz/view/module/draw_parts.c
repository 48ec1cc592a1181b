// Links, channels, DMA threads and DDR, and the marks that go over them.
#include "viz/view/module/draw.h"

#include <math.h>

static void draw_ddr(const Drawing *drawing, guint index, Box box) {
    Canvas *canvas = drawing->canvas;
    double load = moment_load(&drawing->moment, index), margin = 0.1 * fmin(box.height, box.width);
    int number = history_part(drawing->history, index)->to;
    Box inner = box_grown(box, -margin);
    canvas_fill(canvas, box, COLOUR_TRACK);
    Font font = {fmin(0.24 * box.height, 18), COLOUR_TEXT, ALIGN_LEFT, true, 0};
    bool is_wide = box.width > 2.2 * box.height && font.size >= LEAST_FONT_SIZE;
    if (!is_wide)
        font = (Font){fmin(box.width / 3.2, fmin(0.36 * box.height, 14)), COLOUR_TEXT, ALIGN_CENTRE,
                      false, 0};
    if (font.size >= LEAST_FONT_SIZE) {
        double y = inner.y + 0.24 * inner.height;
        bool has_number = is_wide || box.width > 4.6 * font.size;
        canvas_text(canvas, (Point){is_wide ? inner.x : box_centre(box).x, y}, font,
                    has_number ? "DDR %d" : "DDR", number);
        font.alignment = ALIGN_RIGHT;
        if (is_wide)
            canvas_text(canvas, (Point){inner.x + inner.width, y}, font, "%.0f%%", 100 * load);
        inner.y += 0.55 * inner.height;
        inner.height *= 0.45;
    }
    canvas_gauge(canvas, inner, load, palette_load(load));
}

static double busiest_channel(const Drawing *drawing) {
    double most = 0;
    for (guint i = 0; i < drawing->history->parts->len; i++)
        if (history_part(drawing->history, i)->kind == PART_CHANNEL)
            most = fmax(most, moment_bytes_per_cycle(&drawing->moment, i));
    return most;
}

// A channel through a scratchpad has no capacity of its own, so it is as bright as its share of
// the busiest one's traffic.
static Colour channel_colour(const Drawing *drawing, guint index, double busiest) {
    double rate = moment_bytes_per_cycle(&drawing->moment, index);
    return palette_mix(COLOUR_TRACK, COLOUR_TEXT, rate > 0 ? 0.3 + 0.7 * rate / busiest : 0.1);
}

void draw_parts(const Drawing *drawing) {
    const Floor *plan = &drawing->scene->floor;
    double busiest = busiest_channel(drawing);
    for (guint i = 0; i < plan->footprints->len; i++) {
        const Footprint *footprint = floor_footprint(plan, i);
        PartKind kind = history_part(drawing->history, i)->kind;
        for (int j = 0; j < footprint->box_count; j++) {
            Box box = on_page(drawing, footprint->boxes[j]);
            if (!is_in_sight(drawing, box))
                continue;
            double load = moment_load(&drawing->moment, i);
            if (kind == PART_DDR)
                draw_ddr(drawing, i, box);
            else if (kind == PART_DMA)
                canvas_gauge(drawing->canvas, box, load, palette_load(load));
            else
                canvas_arrow(drawing->canvas, box, footprint->way,
                             kind == PART_LINK ? palette_load(load)
                                               : channel_colour(drawing, i, busiest));
        }
    }
}

static void join_tiles(const Drawing *drawing, int from, int to, double width, Colour colour) {
    const Box *tiles = drawing->scene->floor.tiles;
    Box first = on_page(drawing, tiles[from]);
    Point start = box_centre(first), end = box_centre(on_page(drawing, tiles[to]));
    // Clear of the letters in the middle of both.
    double share = 0.3 * first.width / fmax(hypot(end.x - start.x, end.y - start.y), 1);
    Point step = {(end.x - start.x) * share, (end.y - start.y) * share};
    canvas_curved_arrow(drawing->canvas, (Point){start.x + step.x, start.y + step.y},
                        (Point){end.x - step.x, end.y - step.y}, width, colour);
}

static void draw_channels_of(const Drawing *drawing, int tile) {
    for (guint i = 0; i < drawing->history->parts->len; i++) {
        const Part *part = history_part(drawing->history, i);
        if (part->kind == PART_CHANNEL && (part->from == tile || part->to == tile) &&
            !floor_footprint(&drawing->scene->floor, i)->box_count)
            join_tiles(drawing, part->from, part->to, 2, COLOUR_TEXT);
    }
}

static void ring(const Drawing *drawing, Box box, Colour colour) {
    canvas_outline(drawing->canvas, box_grown(on_page(drawing, box), 3), 2.5, colour);
}

static void draw_waiters(const Drawing *drawing) {
    const GArray *waiters = drawing->history->waiters;
    const int *tiles = (const int *)(const void *)waiters->data;
    for (guint i = 0; i < waiters->len; i++)
        ring(drawing, drawing->scene->floor.tiles[tiles[i]], COLOUR_ALARM);
    for (guint i = 1; i < waiters->len; i++)
        join_tiles(drawing, tiles[i - 1], tiles[i], 2.5, COLOUR_ALARM);
}

void draw_marks(const Drawing *drawing) {
    const Floor *plan = &drawing->scene->floor;
    Pick pick = drawing->scene->pick;
    if (pick.kind == PICK_TILE)
        draw_channels_of(drawing, pick.index);
    if (drawing->moment.after->cycle == history_end(drawing->history))
        draw_waiters(drawing);
    if (pick.kind == PICK_PART)
        for (int i = 0; i < floor_footprint(plan, (guint)pick.index)->box_count; i++)
            ring(drawing, floor_footprint(plan, (guint)pick.index)->boxes[i], COLOUR_TEXT);
    else if (pick.kind != PICK_NOTHING)
        ring(drawing, (pick.kind == PICK_TILE ? plan->tiles : plan->scratchpads)[pick.index],
             COLOUR_TEXT);
}
