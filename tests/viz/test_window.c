// The real window, on an X server of the test's own, with real key and mouse events.
#include "sim/data/file.h"
#include "tests/viz/stand.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MATMUL "{machine: stream, kernel: matmul, problem: {n: 64}, mapping: {r: 4, block: 1}}"
#define ENDLESS "{machine: stream, kernel: matmul, problem: {n: 2048}, mapping: {r: 3, block: 1}}"

// Not a test of speed: only so that a hang ends.
enum { PATIENCE_SECONDS = 120 };

static GPid server, program;
static char window[32];

static void die_with_test(void *unused) {
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static GPid start(const char *line, int *output) {
    GPid pid = 0;
    ck_assert(g_spawn_async_with_pipes(
        scratch_path(""), (char *[]){"/bin/sh", "-c", (char *)line, NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD, die_with_test, NULL, &pid, NULL, output, NULL, NULL));
    return pid;
}

static void start_server(void) {
    int output = 0;
    server = start("exec Xvfb -displayfd 1 -noreset -nolisten tcp -fbdir . -screen 0 1280x800x24 "
                   "2>/dev/null",
                   &output);
    char display[16] = ":";
    for (size_t length = 1; !strchr(display, '\n'); length++)
        ck_assert_int_eq(read(output, display + length, 1), 1);
    g_setenv("DISPLAY", g_strchomp(display), true);
    g_setenv("SDL_VIDEODRIVER", "x11", true);
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", true);
    g_setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:", true);
}

static void act(const char *commands) {
    g_autoptr(Outcome) outcome = shell("WINDOW=%s; xdotool %s", window, commands);
    ck_assert_msg(outcome->status == 0, "%s: %s", commands, outcome->err);
}

static void point_at(Point at, const char *then) {
    g_autofree char *commands = g_strdup_printf("mousemove %.0f %.0f %s", at.x, at.y, then);
    act(commands);
}

static void pause_before_retry(gint64 since, const char *what, const char *found) {
    ck_assert_msg(g_get_monotonic_time() - since < PATIENCE_SECONDS * G_USEC_PER_SEC,
                  "waited in vain for %s, and found %s", what, found);
    g_usleep(20000);
}

// Returns the cycle that the title shows.
static Cycle await_title(const char *pattern) {
    for (gint64 since = g_get_monotonic_time();;) {
        g_autoptr(Outcome) title = shell("xdotool getwindowname %s | tr -d ,", window);
        if (g_regex_match_simple(pattern, title->out, 0, 0))
            return g_ascii_strtoll(strstr(title->out, "cycle ") + 6, NULL, 10);
        pause_before_retry(since, pattern, title->out);
    }
}

// The server keeps its screen in a file, whose end is the pixels.
static Colour screen_at(Point at) {
    g_autoptr(GBytes) screen = file_read(scratch_path("Xvfb_screen0"), 1 << 24, NULL);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(screen, &size);
    Colour colour = 0;
    memcpy(&colour, bytes + size - 4 * (size_t)(1280 * (800 - (int)at.y) - (int)at.x), 4);
    return colour & 0xffffff;
}

static void await_colour(Point at, Colour colour) {
    for (gint64 since = g_get_monotonic_time(); screen_at(at) != colour;)
        pause_before_retry(since, "a colour", "another");
}

static void open_window(const char *experiment, const char *arguments) {
    scratch_file("experiment.yaml", experiment);
    start_server();
    g_autofree char *line =
        g_strdup_printf("exec tilesim %s experiment.yaml >out 2>err", arguments);
    program = start(line, NULL);
    g_autoptr(Outcome) found =
        shell("timeout %d xdotool search --sync --name '^tilesim: '", PATIENCE_SECONDS);
    ck_assert_int_eq(found->status, 0);
    g_strlcpy(window, g_strchomp(found->out), sizeof window);
    act("windowfocus --sync $WINDOW");
}

static int await_exit(void) {
    int status = 0;
    for (gint64 since = g_get_monotonic_time(); waitpid(program, &status, WNOHANG) == 0;)
        pause_before_retry(since, "the exit", "a running program");
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

START_TEST(keys_play_pause_step_and_save) {
    open_window(MATMUL, "view --at 3");
    await_title("matmul on stream . cycle 3 . paused");
    act("key Right Right shift+Right Left");
    Cycle stepped = await_title("cycle ([4-9]|\\d\\d+) . paused");
    act("key Home");
    await_title("cycle 0 . paused at 6 cycles/s");
    act("key Up Up Down shift+Right shift+Right shift+Right shift+Left");
    await_title("cycle 2 . paused at 24 cycles/s");
    act("key space");
    ck_assert_int_gt(await_title("cycle \\d\\d+ . playing"), stepped);
    act("key End");
    g_autoptr(json_t) report = report_of(MATMUL);
    ck_assert_int_eq(await_title("plays it again"), integer_at(report, "cycles") - 1);
    act("key Home");
    await_title("cycle 0 ");
    act("key s s shift+s");
    await_title("saved tilesim-0.svg");
    act("key q");
    ck_assert_int_eq(await_exit(), 0);
    g_autoptr(Outcome) files =
        shell("cd %s && cmp tilesim-0.png tilesim-0-2.png", scratch_path(""));
    ck_assert_int_eq(files->status, 0);
}
END_TEST

START_TEST(the_mouse_picks_scrubs_zooms_and_pans) {
    g_autoptr(Stand) stand = stand_new(NULL, MATMUL);
    stand_draw_at(stand, CYCLE_NEVER);
    Box first = stand->scene.floor.tiles[6], last = stand->scene.floor.tiles[24];
    Point corner = stand_point(stand, first, 0.1, 0.1);
    open_window(MATMUL, "view --at 3");
    await_colour(corner, palette_cause(CAUSE_COMPUTE));
    await_colour(stand_point(stand, last, 0.1, 0.1), palette_cause(CAUSE_RECEIVE));
    point_at(corner, "click 1");
    await_title("tile 6 \\(x 1 y 1\\)");
    point_at(stand_point(stand, stand_part(stand, "link6>7"), 0.5, 0.5), "click 1");
    await_title("link6>7");

    act("key End");
    Cycle end = await_title("plays it again");
    Box chart = stand->scene.chart;
    point_at((Point){chart.x + 0.9 * chart.width, chart.y + 9}, "mousedown 1");
    point_at((Point){chart.x + 0.25 * chart.width, chart.y + 9}, "mouseup 1");
    ck_assert_double_eq_tol((double)await_title("cycle \\d{4} . paused") / (double)end, 0.25,
                            0.002);

    // Three turns of the wheel make the tile under the pointer nearly twice as wide.
    Point gap = stand_point(stand, first, 1.3, 0.1);
    await_colour(gap, COLOUR_BACKGROUND);
    point_at(corner, "click 4 click 4 click 4");
    await_colour(gap, palette_cause(CAUSE_COMPUTE));
    point_at(corner, "mousedown 1 mousemove_relative -- -30 0 mouseup 1");
    point_at(stand_point(stand, first, -0.2, 0.5), "click 1");
    await_title("tile 6 ");
    act("key plus minus 0");
    await_colour(gap, COLOUR_BACKGROUND);

    // At half the size, everything is half as far from the corner.
    act("windowsize --sync $WINDOW 640 400 windowmove --sync $WINDOW 0 0");
    await_colour((Point){corner.x / 2, corner.y / 2}, palette_cause(CAUSE_COMPUTE));
    act("key Escape");
    ck_assert_int_eq(await_exit(), 0);
}
END_TEST

START_TEST(the_timeline_zooms_and_pans) {
    g_autoptr(Stand) stand = stand_new(NULL, MATMUL);
    Box chart = stand->scene.chart;
    open_window(MATMUL, "view --from 1000 --to 2000 --at 1500");
    await_title("cycle 1500 . paused.* from 1000 to 2000");
    act("key z a a d");
    await_title("from 1125 to 1625");
    // At the left end, two turns of the wheel leave 500 / 1.25 / 1.25 cycles.
    point_at((Point){chart.x, chart.y + 9}, "click 4 click 4");
    await_title("from 1125 to 1445");
    point_at(box_centre(chart), "mousedown 3");
    point_at((Point){chart.x + chart.width, chart.y}, "mouseup 3");
    await_title("cycle 1500 .* from 965 to 1285");
    point_at(box_centre(chart), "keydown shift mousedown 1");
    point_at((Point){chart.x, chart.y}, "mouseup 1 keyup shift");
    await_title("cycle 1500 .* from 1125 to 1445");
    point_at(box_centre(chart), "click 1");
    await_title("cycle 1285 ");
    act("key Home x");
    await_title("cycle 0 .* from 0 to 640$");
    act("key End 0");
    await_title("plays it again.* from 0 to \\d{5}");
    act("key q");
    ck_assert_int_eq(await_exit(), 0);
}
END_TEST

START_TEST(a_watched_run_gives_the_same_report_and_trace) {
    open_window(MATMUL, "run --view --json --trace watched.json --trace-to 200");
    act("key --repeat 8 Up");
    ck_assert_int_eq(await_exit(), 0);
    g_autoptr(Outcome) same =
        shell("cd %s && tilesim run experiment.yaml --json | cmp - out && "
              "tilesim run experiment.yaml --trace plain.json --trace-to 200 && "
              "sort plain.json >sorted && sort watched.json | cmp - sorted",
              scratch_path(""));
    ck_assert_msg(same->status == 0, "%.500s", same->out);
}
END_TEST

// To its end, this run would take many minutes.
START_TEST(closing_the_window_ends_a_long_run) {
    open_window(ENDLESS, _i == 1 ? "run --view" : "view");
    act("key End");
    await_title("simulating");
    act(_i == 2 ? "windowclose $WINDOW" : "key q");
    ck_assert_int_eq(await_exit(), _i == 1 ? STATUS_HOST_FAULT : STATUS_DONE);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("window", keys_play_pause_step_and_save,
                                the_mouse_picks_scrubs_zooms_and_pans, the_timeline_zooms_and_pans,
                                a_watched_run_gives_the_same_report_and_trace),
                          closing_the_window_ends_a_long_run, 3);
}
