// A run with a scene and a player on it, for tests that use the view's code directly.
#pragma once

#include "tests/support/rig.h"
#include "viz/recorder/recorder.h"
#include "viz/view/module/picture.h"
#include "viz/view/module/player.h"

typedef struct {
    Run *run;
    Recorder *recorder;
    Player player;
    Scene scene;
    cairo_surface_t *picture;
} Stand;

static inline Stand *stand_new(const ts_kernel *kernel, const char *text) {
    g_autoptr(Node) experiment = experiment_of("%s", text);
    GError *error = NULL;
    Stand *stand = g_new(Stand, 1);
    stand->run = run_new(experiment, (RunOptions){.kernel = kernel}, &error);
    ck_assert_msg(stand->run != NULL, "%s", error->message);
    stand->recorder = recorder_new(stand->run, NULL);
    stand->player = player_new(recorder_feed(stand->recorder));
    scene_init(&stand->scene, stand->player.feed->history, 1280, 800);
    stand->picture = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1280, 800);
    return stand;
}

static inline void stand_free(Stand *stand) {
    cairo_surface_destroy(stand->picture);
    scene_clear(&stand->scene);
    recorder_free(stand->recorder);
    run_free(stand->run);
    g_free(stand);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stand, stand_free)

static inline void stand_draw_at(Stand *stand, Cycle cycle) {
    player_seek(&stand->player, cycle);
    player_tick(&stand->player, 0, 0);
    stand->scene.cycle = player_cycle(&stand->player);
    picture_draw(&stand->scene, stand->picture);
}

// The pixel that lies these shares of the way across and down a box of the floor.
static inline Point stand_point(const Stand *stand, Box box, double across, double down) {
    Point origin = scene_origin(&stand->scene);
    double unit = scene_unit(&stand->scene);
    return (Point){origin.x + (box.x + across * box.width) * unit,
                   origin.y + (box.y + down * box.height) * unit};
}

static inline Box stand_part(const Stand *stand, const char *name) {
    const History *history = stand->scene.history;
    for (guint i = 0; i < history->parts->len; i++)
        if (g_str_equal(history_part(history, i)->name, name))
            return floor_footprint(&stand->scene.floor, i)->boxes[0];
    ck_abort_msg("there is no part %s", name);
    return (Box){0};
}

static inline Colour colour_at(const Stand *stand, Point at) {
    const uint32_t *pixels = (void *)cairo_image_surface_get_data(stand->picture);
    return pixels[(int)at.y * 1280 + (int)at.x] & 0xffffff;
}

static inline int count_pixels(const Stand *stand, Box box, Colour colour) {
    int count = 0;
    for (int y = (int)box.y; y < box.y + box.height; y++)
        for (int x = (int)box.x; x < box.x + box.width; x++)
            count += colour_at(stand, (Point){x, y}) == colour;
    return count;
}
