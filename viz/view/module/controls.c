#include "viz/view/module/controls.h"

#include "viz/view/module/picture.h"
#include "viz/view/module/timeline.h"

#include <inttypes.h>
#include <math.h>

static const double zoom_step = 1.25, least_drag_points = 4;
// A key zooms the timeline by this factor, or pans it by this share.
static const double timeline_zoom_step = 2, timeline_pan_step = 0.25;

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

// About the cursor, if that is in sight.
static void zoom_timeline(Scene *scene, double factor) {
    CycleSpan span = timeline_span(scene);
    double middle = (double)span.from + span_length(span) / 2;
    timeline_zoom(scene, span_holds(span, scene->cycle) ? (double)scene->cycle + 0.5 : middle,
                  factor);
}

static void press_key(Controls *controls, SDL_Keysym key) {
    Scene *scene = controls->scene;
    Player *player = controls->player;
    double cursor = player->cursor;
    switch (key.sym) {
    case SDLK_SPACE:
        player_toggle(player);
        break;
    case SDLK_LEFT:
    case SDLK_RIGHT:
        player_step(player, key.sym == SDLK_RIGHT ? 1 : -1, controls->has_shift);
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
        scene->span = WHOLE_RUN;
        break;
    case SDLK_z:
    case SDLK_x:
        zoom_timeline(scene, key.sym == SDLK_z ? timeline_zoom_step : 1 / timeline_zoom_step);
        break;
    case SDLK_a:
    case SDLK_d:
        timeline_pan(scene, key.sym == SDLK_d ? timeline_pan_step : -timeline_pan_step);
        break;
    case SDLK_s:
        save_picture(controls, controls->has_shift ? "svg" : "png");
        break;
    case SDLK_q:
    case SDLK_ESCAPE:
        controls->wants_to_close = true;
        break;
    default:
        break;
    }
    if (player->cursor != cursor)
        timeline_reveal(scene, (Cycle)fmin(player->cursor, (double)timeline_end(scene)));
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
    if (controls->drag == DRAG_CURSOR) {
        CycleSpan span = timeline_span(scene);
        Cycle cycle = (Cycle)timeline_cycle_at(scene, at.x);
        player_seek(controls->player, CLAMP(cycle, span.from, span.to - 1));
    }
    // From where it began, since a single move may be less than a cycle.
    if (controls->drag == DRAG_TIMELINE) {
        scene->span = controls->pressed_span;
        timeline_pan(scene, (controls->pressed_at.x - at.x) / scene->chart.width);
    }
}

static void turn_wheel(Controls *controls, const SDL_MouseWheelEvent *wheel) {
    Scene *scene = controls->scene;
    Point at = controls->pointer;
    double factor = pow(zoom_step, wheel->y);
    if (box_holds(scene->machine, at))
        scene_zoom(scene, at, factor);
    else if (box_holds(scene->timeline, at) && wheel->y)
        timeline_zoom(scene, timeline_cycle_at(scene, at.x), factor);
    else if (box_holds(scene->timeline, at))
        timeline_pan(scene, wheel->x * timeline_pan_step / 4);
}

static Drag drag_from(const Controls *controls, Point at, Uint8 button) {
    const Scene *scene = controls->scene;
    bool is_left = button == SDL_BUTTON_LEFT;
    if (box_holds(scene->machine, at))
        return is_left ? DRAG_CLICK : DRAG_MACHINE;
    if (!box_holds(scene->timeline, at))
        return DRAG_NOTHING;
    return is_left && !controls->has_shift ? DRAG_CURSOR : DRAG_TIMELINE;
}

static void use_button(Controls *controls, const SDL_MouseButtonEvent *button) {
    Scene *scene = controls->scene;
    Point at = {button->x / scene->scale, button->y / scene->scale};
    if (button->state == SDL_PRESSED) {
        controls->pointer = controls->pressed_at = at;
        controls->pressed_span = scene->span;
        controls->drag = drag_from(controls, at, button->button);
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
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP)
        controls->has_shift = event->key.keysym.mod & KMOD_SHIFT;
    if (event->type == SDL_QUIT)
        controls->wants_to_close = true;
    else if (event->type == SDL_KEYDOWN)
        press_key(controls, event->key.keysym);
    else if (event->type == SDL_MOUSEMOTION)
        move_pointer(controls, event->motion.x, event->motion.y);
    else if (event->type == SDL_MOUSEWHEEL)
        turn_wheel(controls, &event->wheel);
    else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP)
        use_button(controls, &event->button);
}
