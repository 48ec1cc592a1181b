#include "viz/view/module/window.h"

#include "sim/text.h"
#include "viz/view/module/controls.h"
#include "viz/view/module/picture.h"
#include "viz/view/module/timeline.h"

#include <SDL.h>
#include <dlfcn.h>
#include <math.h>

// A run that cannot keep up may hold a picture back, so that it gets most of the time.
enum { PICTURE_MICROSECONDS = 25000, SIMULATION_MICROSECONDS = 60000, REST_MILLISECONDS = 250 };

static bool refuse(const char *cause, GError **error) {
    return error_set(error, STATUS_HOST_FAULT,
                     "cannot open a window: %s\nTo draw a picture without one: tilesim view FILE "
                     "--at CYCLE -o frame.png",
                     cause);
}

static int ask_to_quit(void *display, void *problem) {
    (void)display, (void)problem;
    SDL_PushEvent(&(SDL_Event){.type = SDL_QUIT});
    return 0;
}

// Xlib would end the process with a status of its own if another program destroyed the window, or
// if one of SDL's messages arrived after it had closed. SDL keeps a handler that was set before it.
static void take_x11_errors_as_closing(void) {
    void *library = dlopen("libX11.so.6", RTLD_LAZY);
    void *(*set_handler)(int (*)(void *, void *)) =
        library ? dlsym(library, "XSetErrorHandler") : NULL;
    if (set_handler)
        set_handler(ask_to_quit);
}

static bool open_display(GError **error) {
    static const char *const unseen[] = {"offscreen", "dummy", "evdev", NULL};
    // Left to itself, SDL would take over the host's console, which a remote user cannot see.
    if (!g_getenv("DISPLAY") && !g_getenv("WAYLAND_DISPLAY") && !g_getenv("SDL_VIDEODRIVER"))
        return refuse("there is no display", error);
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    take_x11_errors_as_closing();
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return refuse(SDL_GetError(), error);
    if (g_strv_contains(unseen, SDL_GetCurrentVideoDriver()))
        return refuse("there is no display", error);
    // X11 takes pixels as they are, so OpenGL would only add its start-up time.
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0)
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return true;
}

static void describe_player(const Controls *controls, char *status, size_t size) {
    const Player *player = controls->player;
    double speed = player_speed(player);
    if (*controls->notice)
        g_strlcpy(status, controls->notice, size);
    else if (player_is_behind(player))
        g_strlcpy(status, "simulating at full speed", size);
    else if (player_is_at_end(player))
        g_strlcpy(status, "Space plays it again", size);
    else
        snprintf(status, size, "%s %s cycles/s", player->is_paused ? "paused at" : "playing at",
                 (speed < 100 ? text_real(rint(speed * 100) / 100) : text_count(speed)).chars);
}

// The title follows the picture, for task bars and screen readers.
static void set_title(SDL_Window *window, const Scene *scene) {
    g_autofree char *pick = scene_pick_name(scene, scene->pick);
    CycleSpan span = timeline_span(scene);
    g_autofree char *title =
        g_strdup_printf("tilesim: %s | cycle %s | %s | %s | from %s to %s", scene->history->title,
                        text_count((double)scene->cycle).chars, scene->status, pick,
                        text_count((double)span.from).chars, text_count((double)span.to).chars);
    g_autofree char *valid = g_utf8_make_valid(title, -1);
    SDL_SetWindowTitle(window, valid);
}

static bool present(SDL_Window *window, Scene *scene, SDL_Surface **picture) {
    SDL_Surface *screen = SDL_GetWindowSurface(window);
    if (!screen)
        return false;
    if (!*picture || (*picture)->w != screen->w || (*picture)->h != screen->h) {
        SDL_FreeSurface(*picture);
        *picture =
            SDL_CreateRGBSurfaceWithFormat(0, screen->w, screen->h, 32, SDL_PIXELFORMAT_RGB888);
        scene_resize(scene, screen->w, screen->h);
    }
    if (!*picture)
        return false;
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (*picture)->pixels, CAIRO_FORMAT_RGB24, screen->w, screen->h, (*picture)->pitch);
    picture_draw(scene, surface);
    cairo_surface_destroy(surface);
    SDL_BlitSurface(*picture, NULL, screen, NULL);
    // It fails if the window has just been resized, and the next picture puts that right.
    SDL_UpdateWindowSurface(window);
    set_title(window, scene);
    return true;
}

// Waits for events until the next picture is due or, at rest, for one event. Returns whether any
// came.
static bool take_events(Controls *controls, gint64 due) {
    const Player *player = controls->player;
    bool is_resting = player->is_paused && !player_is_behind(player), any = false;
    gint64 wait = player_is_behind(player) ? 0 : MAX(due - g_get_monotonic_time(), 0) / 1000;
    SDL_Event event;
    for (int timeout = is_resting ? REST_MILLISECONDS : (int)wait;
         SDL_WaitEventTimeout(&event, timeout); timeout = 0) {
        controls_handle(controls, &event);
        any |= event.type != SDL_MOUSEMOTION || controls->drag != DRAG_NOTHING;
        // Each step starts from where the last one ended, so the run must get there first.
        if (event.type == SDL_KEYDOWN)
            break;
    }
    return any || !is_resting;
}

// A cursor that was in sight stays in sight.
static void tick(Scene *scene, Player *player, double seconds, gint64 deadline) {
    bool is_followed = !player->is_paused && span_holds(scene->span, scene->cycle);
    player->feed->focus(player->feed, scene->span);
    player_tick(player, seconds, deadline);
    scene->cycle = player_cycle(player);
    if (is_followed)
        timeline_reveal(scene, scene->cycle);
}

static bool play(SDL_Window *window, Controls *controls, bool closes_at_end) {
    Player *player = controls->player;
    Scene *scene = controls->scene;
    SDL_Surface *picture = NULL;
    bool is_shown = true, has_changed = true;
    for (gint64 last = g_get_monotonic_time(); is_shown && !controls->wants_to_close;) {
        gint64 now = g_get_monotonic_time();
        Cycle expected_end = scene->history->expected_end;
        tick(scene, player, fmin((double)(now - last) / 1e6, 0.25), now + SIMULATION_MICROSECONDS);
        last = now;
        describe_player(controls, scene->status, sizeof scene->status);
        if (has_changed || expected_end != scene->history->expected_end)
            is_shown = present(window, scene, &picture);
        if (closes_at_end && player_is_at_end(player) && !player->was_paused &&
            scene->history->state == HISTORY_FINISHED)
            break;
        bool was_paused = player->is_paused;
        has_changed = take_events(controls, now + PICTURE_MICROSECONDS);
        if (was_paused)
            last = g_get_monotonic_time();
    }
    SDL_FreeSurface(picture);
    return is_shown;
}

static bool show_on_display(Feed *feed, ViewOptions options, GError **error) {
    SDL_Window *window = SDL_CreateWindow("tilesim", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          options.width, options.height, SDL_WINDOW_RESIZABLE);
    if (!window)
        return refuse(SDL_GetError(), error);
    SDL_SetWindowMinimumSize(window, VIEW_LEAST_WIDTH, VIEW_LEAST_HEIGHT);
    SDL_StopTextInput();
    Scene scene;
    scene_init(&scene, feed->history, options.width, options.height);
    Player player = player_new(feed);
    scene.span = options.span;
    if (options.at >= 0 || options.span.from > 0)
        player_seek(&player, MAX(options.at, options.span.from));
    bool is_shown =
        play(window, &(Controls){.scene = &scene, .player = &player}, options.closes_at_end) ||
        refuse(SDL_GetError(), error);
    scene_clear(&scene);
    // SDL must have heard of it if the window has already gone.
    SDL_PumpEvents();
    SDL_DestroyWindow(window);
    return is_shown;
}

bool window_show(Feed *feed, ViewOptions options, GError **error) {
    bool is_shown = open_display(error) && show_on_display(feed, options, error);
    SDL_Quit();
    return is_shown;
}
