#include "viz/view/module/picture.h"

#include "sim/data/file.h"
#include "sim/text.h"
#include "viz/view/module/draw.h"

#include <cairo-svg.h>
#include <math.h>

static double draw_outcome(const Drawing *drawing, Point at, Font font) {
    const History *history = drawing->history;
    if (history->state == HISTORY_FAILED) {
        font.colour = COLOUR_ALARM;
        return canvas_text(drawing->canvas, at, font, "%s",
                           history->waiters->len
                               ? "deadlock: each arrow points at whom a task waits for"
                               : "stopped by a fault");
    }
    font.colour = history->has_passed ? palette_cause(CAUSE_COMPUTE) : COLOUR_ALARM;
    return canvas_text(drawing->canvas, at, font,
                       history->efficiency > 0 ? "finished, %s, E = %.1f%%" : "finished, %s",
                       history->verdict, 100 * history->efficiency);
}

static void draw_header(const Drawing *drawing) {
    const Scene *scene = drawing->scene;
    const History *history = drawing->history;
    Canvas *canvas = drawing->canvas;
    Point right = {scene->header.x + scene->header.width, 19};
    Font large = {19, COLOUR_TEXT, ALIGN_RIGHT, true, 0};
    Font small = {12.5, COLOUR_DIM_TEXT, ALIGN_RIGHT, false, scene->header.width / 2};
    g_autofree char *of =
        history->expected_end
            ? g_strdup_printf(" of %s", text_count((double)history->expected_end).chars)
            : g_strdup("");
    double upper =
        canvas_text(canvas, right, large, "cycle %s%s", text_count((double)scene->cycle).chars, of);
    right.y = 42;
    double lower =
        canvas_text(canvas, right, small, "%s%s%s", scene->status, *scene->status ? "   ·   " : "",
                    text_seconds((double)scene->cycle / history_hertz(history)).chars);
    if (history->state != HISTORY_GROWING && drawing->moment.after->cycle == history_end(history))
        lower += 24 + draw_outcome(drawing, (Point){right.x - lower - 24, right.y},
                                   (Font){12.5, 0, ALIGN_RIGHT, true, 0});
    large.alignment = small.alignment = ALIGN_LEFT;
    large.room = scene->header.width - upper - 24;
    small.room = fmax(scene->header.width - lower - 24, 1);
    canvas_text(canvas, (Point){scene->header.x, 19}, large, "%s", history->title);
    canvas_text(canvas, (Point){scene->header.x, 42}, small, "%s", history->subtitle);
}

void picture_draw(Scene *scene, cairo_surface_t *surface) {
    floor_update(&scene->floor);
    Canvas canvas = canvas_open(surface, scene->scale);
    const History *history = scene->history;
    CycleSpan span = timeline_span(scene);
    Drawing drawing = {
        .canvas = &canvas,
        .scene = scene,
        .history = history,
        .moment = moment_at(history, scene->cycle, span),
        .span = span,
        .known_end = MIN(history_end(history), scene->is_animated ? scene->cycle + 1 : CYCLE_NEVER),
        .unit = scene_unit(scene),
        .origin = scene_origin(scene),
    };
    canvas_fill(&canvas, scene->page, COLOUR_BACKGROUND);
    canvas_clip(&canvas, scene->machine);
    draw_clusters(&drawing);
    draw_tiles(&drawing);
    draw_parts(&drawing);
    draw_marks(&drawing);
    canvas_unclip(&canvas);
    draw_header(&drawing);
    draw_timeline(&drawing);
    draw_legend(&drawing);
    draw_inspector(&drawing);
    if (!scene->is_animated)
        draw_keys(&drawing);
    canvas_close(&canvas);
    cairo_surface_flush(surface);
}

// The stream remembers a failure, which output_commit reports.
static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned count) {
    fwrite(bytes, 1, count, stream);
    return CAIRO_STATUS_SUCCESS;
}

bool picture_save(Scene *scene, const char *path, GError **error) {
    g_autoptr(Output) output = output_open(path, error);
    if (!output)
        return false;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    bool is_svg = g_str_has_suffix(lower, ".svg");
    cairo_surface_t *surface =
        is_svg ? cairo_svg_surface_create_for_stream(write_bytes, output->stream, scene->width,
                                                     scene->height)
               : cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width, scene->height);
    if (is_svg)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    picture_draw(scene, surface);
    cairo_status_t status =
        is_svg ? 0 : cairo_surface_write_to_png_stream(surface, write_bytes, output->stream);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return error_set(error, STATUS_HOST_FAULT, "%s: cannot draw: %s", path,
                         cairo_status_to_string(status));
    return output_commit(output, error);
}
