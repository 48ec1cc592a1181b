#include "tests/support/support.h"

#define VIEW "tilesim view $OLDPWD/configs/matmul.yaml --set problem.n=16"
#define RUN "tilesim run $OLDPWD/configs/matmul.yaml --set problem.n=16"
#define NO_DISPLAY "env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER "

// Each runs in a folder of its own, and what it prints on either stream must hold `part`.
static const struct {
    const char *line, *part;
    Status status;
} cases[] = {
    {NO_DISPLAY VIEW " --at 100 -o a.png && head -c4 a.png", "PNG", 0},
    {VIEW " -o a.SVG --size 1920x1080 && head -n2 a.SVG", "width=\"1920px\"", 0},
    {VIEW " --at 1,000 -o a.png && " VIEW " --at 1000 -o b.png && cmp a.png b.png && echo same",
     "same", 0},
    {"v='" VIEW " --set machine.clock_mhz=500'; eval $v --from 0.1us --to 400ns -o a.png && "
     "eval $v --from 50 --to 200 -o b.png && cmp a.png b.png && echo same",
     "same", 0},
    {VIEW " --at 1000000000 -o a.png", "so --at shows its last", 0},
    {VIEW " --set \"machine.name='<script>$(seq -s _ 300)'\" -o a.svg && grep -c script a.svg", "0",
     1},
    {NO_DISPLAY VIEW, "-o frame.png", 4},
    {NO_DISPLAY RUN " --view", "there is no display", 4},
    {"DBUS_SESSION_BUS_ADDRESS=disabled: SDL_VIDEODRIVER=offscreen " VIEW, "there is no display",
     4},
    {"cp $(command -v tilesim) . && PATH=. && " RUN " && " VIEW " -o a.png", "libsdl2-dev", 4},
    {"ldd $(command -v tilesim) | grep -c -e SDL -e cairo -e cgif", "0", 1},
    {VIEW " -o missing/a.png", "missing/a.png: cannot write", 4},
    {"ln -s /dev/full a.png && " VIEW " -o a.png", "No space left", 4},
    {VIEW " -o a.jpg", "must end in .png or .svg", 2},
    {VIEW " -o a.png --at -1", "--at", 2},
    {VIEW " -o a.png --at 3MB", "or the time of one", 2},
    {VIEW " -o a.png --to=-1us", "--to must be a cycle from 0", 2},
    {VIEW " -o a.png --from 5 --to 5", "--to must be later than --from", 2},
    {VIEW " -o a.png --from 5 --at 4", "--at must be at or after --from", 2},
    {VIEW " -o a.gif --from 1s || { ls | grep -c gif; }", "the run takes only", 1},
    {VIEW " -o a.gif --at 5", "an animation takes --from and --to", 2},
    {VIEW " -o a.png --fps 5", "need -o OUT.gif", 2},
    {VIEW " -o a.gif --fps 51", "--fps must be from 1 to 50", 2},
    {VIEW " -o a.gif --seconds 61", "--seconds must be from 0.1 to 60", 2},
    {VIEW " -o a.gif --size 5000x800", "to 4096x4096", 2},
    {"ln -s /dev/full a.gif && " VIEW " -o a.gif --to 50", "No space left", 4},
    {VIEW " -o a.png --size 10x10", "--size must be from 640x400", 2},
    {VIEW " -o a.png --set outputs.c=a.png", "would replace", 2},
    {VIEW " -o a.png --set machine.clusters=1025", "shows up to 16384 tiles", 2},
    {RUN " --trace /dev/full", "No space left", 4},
    {RUN " --trace-to 5", "need --trace", 2},
    {RUN " --trace t.json --trace-from 5 --trace-to 5", "must be later", 2},
    {RUN " --trace t.json --trace-tiles 0,80", "'80' is not a tile", 2},
    {RUN " --trace t.json --trace-tiles 3-2", "has 0-79, 16 to a cluster", 2},
    {"cp $OLDPWD/configs/dot.yaml . && tilesim run dot.yaml --trace ./dot.yaml", "would replace",
     2},
};

START_TEST(behaves_as_documented) {
    g_autoptr(Outcome) outcome = shell("cd %s && { %s; } 2>&1", scratch_path(""), cases[_i].line);
    assert_contains(outcome->out, cases[_i].part);
    ck_assert_int_eq(outcome->status, cases[_i].status);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(suite_create("view"), behaves_as_documented, G_N_ELEMENTS(cases));
}
