#include "viz/view/module/picture.h"
#include "viz/view/module/player.h"
#include "viz/view/module/window.h"

static bool save_picture(Feed *feed, ViewOptions options, GError **error) {
    Player player = player_new(feed);
    player_seek(&player, options.at >= 0 ? options.at : CYCLE_NEVER);
    player_tick(&player, 0, 0);
    Scene scene;
    scene_init(&scene, feed->history, options.width, options.height);
    scene.cycle = player_cycle(&player);
    bool is_saved = picture_save(&scene, options.path, error);
    scene_clear(&scene);
    return is_saved;
}

static bool show(Feed *feed, ViewOptions options, GError **error) {
    if (options.path)
        return save_picture(feed, options, error);
    return window_show(feed, options, error);
}

__attribute__((visibility("default"))) const ViewModule tilesim_module = {TILESIM_VERSION, show};
