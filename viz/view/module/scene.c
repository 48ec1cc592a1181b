#include "viz/view/module/scene.h"

#include <math.h>

enum { PAGE_WIDTH = 1280, PAGE_HEIGHT = 800, MARGIN = 12, SIDE_WIDTH = 276 };
enum { HEADER_HEIGHT = 56, LEGEND_HEIGHT = 268, KEYS_HEIGHT = 196 };
// The timeline's heading, chart and axes, and what the chart gains if it shows frames.
enum { HEADING_HEIGHT = 34, CHART_HEIGHT = 118, AXES_HEIGHT = 46, FRAMES_HEIGHT = 32 };
// In points to a unit of the floor.
enum { LARGEST_FIT = 110, LARGEST_ZOOM = 220 };

void scene_init(Scene *scene, const History *history, int width, int height) {
    *scene = (Scene){.history = history, .span = WHOLE_RUN, .zoom = 1};
    floor_init(&scene->floor, history);
    scene_resize(scene, width, height);
}

void scene_clear(Scene *scene) {
    floor_clear(&scene->floor);
}

void scene_resize(Scene *scene, int width, int height) {
    scene->width = width;
    scene->height = height;
    scene->scale = fmin((double)width / PAGE_WIDTH, (double)height / PAGE_HEIGHT);
    Box page = scene->page = (Box){0, 0, width / scene->scale, height / scene->scale};
    double side = page.width - MARGIN - SIDE_WIDTH, bottom = page.height - MARGIN;
    double wide = side - 2 * MARGIN;
    scene->header = (Box){MARGIN, 0, page.width - 2 * MARGIN, HEADER_HEIGHT};
    double chart_height = CHART_HEIGHT + (history_has_frames(scene->history) ? FRAMES_HEIGHT : 0);
    double timeline_height = HEADING_HEIGHT + chart_height + AXES_HEIGHT;
    scene->timeline = (Box){MARGIN, bottom - timeline_height, wide, timeline_height};
    scene->chart = (Box){MARGIN + 50, scene->timeline.y + HEADING_HEIGHT, wide - 66, chart_height};
    scene->machine = (Box){MARGIN, HEADER_HEIGHT, wide, scene->timeline.y - HEADER_HEIGHT - 4};
    scene->legend = (Box){side, HEADER_HEIGHT, SIDE_WIDTH, LEGEND_HEIGHT};
    scene->keys = (Box){side, bottom - KEYS_HEIGHT, SIDE_WIDTH, KEYS_HEIGHT};
    double below_legend = HEADER_HEIGHT + LEGEND_HEIGHT + 8;
    scene->inspector = (Box){side, below_legend, SIDE_WIDTH, scene->keys.y - 8 - below_legend};
}

static double fitting_unit(const Scene *scene) {
    const Floor *plan = &scene->floor;
    // Most machines have no links that leave the grid, and need little of the margin round it.
    double spare = plan->is_flat || plan->has_stubs ? 0 : 1.8;
    return fmin(fmin(scene->machine.width / (plan->width - spare),
                     scene->machine.height / (plan->height - spare)),
                LARGEST_FIT);
}

double scene_unit(const Scene *scene) {
    return fitting_unit(scene) * scene->zoom;
}

Point scene_origin(const Scene *scene) {
    Point centre = box_centre(scene->machine);
    double unit = scene_unit(scene);
    return (Point){centre.x - (scene->floor.width / 2 + scene->pan.x) * unit,
                   centre.y - (scene->floor.height / 2 + scene->pan.y) * unit};
}

void scene_pan(Scene *scene, Point by) {
    double unit = scene_unit(scene), wide = scene->floor.width / 2, high = scene->floor.height / 2;
    scene->pan = (Point){CLAMP(scene->pan.x - by.x / unit, -wide, wide),
                         CLAMP(scene->pan.y - by.y / unit, -high, high)};
}

void scene_zoom(Scene *scene, Point at, double factor) {
    double zoom = CLAMP(scene->zoom * factor, 1, LARGEST_ZOOM / fitting_unit(scene));
    double shrink = 1 - zoom / scene->zoom;
    Point centre = box_centre(scene->machine);
    scene->zoom = zoom;
    scene_pan(scene, (Point){(at.x - centre.x) * shrink, (at.y - centre.y) * shrink});
    if (zoom == 1)
        scene->pan = (Point){0};
}

Pick scene_pick(const Scene *scene, Point at) {
    const Floor *plan = &scene->floor;
    Point origin = scene_origin(scene);
    at = (Point){(at.x - origin.x) / scene_unit(scene), (at.y - origin.y) / scene_unit(scene)};
    for (guint i = 0; i < plan->footprints->len; i++)
        for (int j = 0; j < floor_footprint(plan, i)->box_count; j++)
            if (box_holds(floor_footprint(plan, i)->boxes[j], at))
                return (Pick){PICK_PART, (int)i};
    for (int i = 0; i < history_tiles(scene->history); i++)
        if (box_holds(plan->tiles[i], at))
            return (Pick){PICK_TILE, i};
    for (int i = 0; i < scene->history->clusters; i++)
        if (box_holds(plan->scratchpads[i], at))
            return (Pick){PICK_SCRATCHPAD, i};
    return (Pick){PICK_NOTHING, 0};
}

char *scene_pick_name(const Scene *scene, Pick pick) {
    const History *history = scene->history;
    if (pick.kind == PICK_NOTHING)
        return g_strdup("the whole machine");
    if (pick.kind == PICK_SCRATCHPAD)
        return g_strdup_printf("scratchpad of cluster %d", pick.index);
    if (pick.kind == PICK_PART)
        return g_strdup(history_part(history, (guint)pick.index)->name);
    if (history->pes_per_cluster == 1)
        return g_strdup_printf(
            "%s %d (x %d, y %d)", history_is_port(history, pick.index) ? "edge port" : "tile",
            pick.index, history->spots[pick.index].x, history->spots[pick.index].y);
    return g_strdup_printf("cluster %d, PE %d", pick.index / history->pes_per_cluster,
                           pick.index % history->pes_per_cluster);
}
