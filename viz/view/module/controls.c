#include "viz/view/module/controls.h"

#include "viz/view/module/picture.h"

#include <inttypes.h>
#include <math.h>

static const double zoom_step = 1.25, least_drag_points = 4;

static void save_picture(Controls *controls, const char *ending) {
    char path[64];
    Cycle cycle = controls->scene->cycle;
    snprintf(path, sizeof path, "tilesim-%" PRId64 ".%s", cycle, ending);
    for (int copy = 2; g_file_test(path, G_FILE_TEST_EXISTS); copy++)
        snprintf(path, sizeof path, "tilesim-%" PRId64 "-%d.%s", cycle, copy, ending);
    Scene still = *controls->scene;
    still.status[0] = '\0';
    g_autoptr(GError) error = NULL;
    if (picture_save(&still, path, &error))
        snprintf(controls->notice, sizeof controls->notice, "saved %s", path);
    else
        g_strlcpy(controls->notice, error->message, sizeof controls->notice);
    fprintf(stderr, "%s\n", error ? error->message : controls->notice);
}

static void press_key(Controls *controls, SDL_Keysym key) {
    Scene *scene = controls->scene;
    Player *player = controls->player;
    bool has_shift = key.mod & KMOD_SHIFT;
    switch (key.sym) {
    case SDLK_SPACE:
        player_toggle(player);
        break;
    case SDLK_LEFT:
    case SDLK_RIGHT:
        player_step(player, key.sym == SDLK_RIGHT ? 1 : -1, has_shift);
        break;
    case SDLK_UP:
    case SDLK_DOWN:
        player_change_pace(player, key.sym == SDLK_UP ? 2 : 0.5);
        break;
    case SDLK_HOME:
    case SDLK_END:
        player_seek(player, key.sym == SDLK_END ? CYCLE_NEVER : 0);
        break;
    case SDLK_PLUS:
    case SDLK_EQUALS:
    case SDLK_KP_PLUS:
        scene_zoom(scene, box_centre(scene->machine), zoom_step);
        break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS:
        scene_zoom(scene, box_centre(scene->machine), 1 / zoom_step);
        break;
    case SDLK_0:
    case SDLK_KP_0:
        scene_zoom(scene, box_centre(scene->machine), 0);
        break;

    case SDLK_s:
        save_picture(controls, has_shift ? "svg" : "png");
        break;
    case SDLK_q:
    case SDLK_ESCAPE:
        controls->wants_to_close = true;
        break;
    default:
        break;
    }
}

static void move_pointer(Controls *controls, int x, int y) {
    Scene *scene = controls->scene;
    Point at = {x / scene->scale, y / scene->scale}, before = controls->pointer;
    controls->pointer = at;
    if (controls->drag == DRAG_CLICK &&
        hypot(at.x - controls->pressed_at.x, at.y - controls->pressed_at.y) > least_drag_points) {
        controls->drag = DRAG_MACHINE;
        before = controls->pressed_at;
    }
    if (controls->drag == DRAG_MACHINE)
        scene_pan(scene, (Point){at.x - before.x, at.y - before.y});
    if (controls->drag == DRAG_TIMELINE) {
        double share = (at.x - scene->chart.x) / scene->chart.width;
        double last = (double)scene_last_cycle(scene);
        player_seek(controls->player, (Cycle)CLAMP(share * last, 0, last - 1));
    }
}

static void use_button(Controls *controls, const SDL_MouseButtonEvent *button) {
    Scene *scene = controls->scene;
    Point at = {button->x / scene->scale, button->y / scene->scale};
    if (button->state == SDL_PRESSED) {
        controls->pressed_at = at;
        controls->drag = box_holds(scene->machine, at)                ? DRAG_CLICK
                         : box_holds(box_grown(scene->chart, 20), at) ? DRAG_TIMELINE
                                                                      : DRAG_NOTHING;
        move_pointer(controls, button->x, button->y);
        return;
    }
    if (controls->drag == DRAG_CLICK)
        scene->pick = scene_pick(scene, at);
    controls->drag = DRAG_NOTHING;
}

void controls_handle(Controls *controls, const SDL_Event *event) {
    if (event->type == SDL_KEYDOWN || event->type == SDL_MOUSEBUTTONDOWN)
        controls->notice[0] = '\0';
    if (event->type == SDL_QUIT)
        controls->wants_to_close = true;
    else if (event->type == SDL_KEYDOWN)
        press_key(controls, event->key.keysym);
    else if (event->type == SDL_MOUSEMOTION)
        move_pointer(controls, event->motion.x, event->motion.y);
    else if (event->type == SDL_MOUSEWHEEL &&
             box_holds(controls->scene->machine, controls->pointer))
        scene_zoom(controls->scene, controls->pointer, pow(zoom_step, event->wheel.y));
    else if ((event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) &&
             event->button.button == SDL_BUTTON_LEFT)
        use_button(controls, &event->button);
}
