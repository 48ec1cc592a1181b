// Frames, deadlines, the axes, zooming, and the animation.
#include "tests/viz/stand.h"
#include "viz/view/module/moment.h"
#include "viz/view/module/ticks.h"
#include "viz/view/module/timeline.h"

#define GIGAHERTZ "machine: {base: stream, clock_mhz: 1000, barrier_cycles: 1}"

static void work(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_spend(task, 300);
}

static Stand *stand_with(const char *keys) {
    g_autofree char *text = g_strdup_printf("{" GIGAHERTZ ", %s}", keys);
    return stand_new(rig_kernel((RigDef){work, 1, 1, false}), text);
}

// Frames come every 200 cycles and take 300, with 1 between them, so their latencies are 300, 401,
// 502 and 603. The second meets the deadline to the cycle.
#define FALLS_BEHIND "frames: 4, period: 200 ns, deadline: 401 ns"

START_TEST(frames_have_their_times_and_verdicts) {
    g_autoptr(Stand) stand = stand_with(FALLS_BEHIND);
    const History *history = stand->scene.history;
    stand->player.feed->advance(stand->player.feed, CYCLE_NEVER, 0);
    ck_assert_uint_eq(history->frames->len, 4);
    for (guint i = 0; i < 4; i++) {
        const FrameSpan *frame = history_frame(history, i);
        ck_assert_int_eq(frame->release, 200 * i);
        ck_assert_int_eq(frame->arrival, 200 * i);
        ck_assert_int_eq(frame->start, 301 * i);
        ck_assert_int_eq(frame->end, 301 * i + 300);
        ck_assert_int_eq(history_frame_is_late(history, i, 1203), i >= 2);
    }
    ck_assert(!history_frame_is_late(history, 2, 801));
    ck_assert(history_frame_is_late(history, 2, 802));
}
END_TEST

// 4000 bytes at 2 a cycle, after a release at cycle 5000.
START_TEST(a_deadline_counts_from_the_last_sample) {
    g_autoptr(Stand) stand = stand_new(
        NULL, "{machine: {base: coolidge, clock_mhz: 1000}, kernel: magnitude, problem: {n: 1000, "
              "batch: 1, complex: false}, inputs: {x: {rate: 2 GB/s}}, frames: 2, period: 5 us, "
              "deadline: 1 us}");
    stand->player.feed->advance(stand->player.feed, 5001, 0);
    ck_assert_int_eq(history_frame(stand->scene.history, 1)->release, 5000);
    ck_assert_int_eq(history_deadline(stand->scene.history, 1), 5000 + 2000 + 1000);
}
END_TEST

static int count_in_column(const Stand *stand, double share, Colour colour) {
    Box chart = stand->scene.chart;
    Box column = {chart.x + share * chart.width - 1, chart.y, 3, chart.height};
    return count_pixels(stand, column, colour);
}

START_TEST(missed_deadlines_are_red) {
    g_autoptr(Stand) stand = stand_with(FALLS_BEHIND);
    stand_draw_at(stand, CYCLE_NEVER);
    for (int i = 0; i < 4; i++) {
        double share = (200.0 * i + 401) / 1203;
        ck_assert_int_eq(count_in_column(stand, share, COLOUR_ALARM) > 100, i >= 2);
        ck_assert_int_eq(count_in_column(stand, share, COLOUR_DEADLINE) > 30, i < 2);
    }
    ck_assert_int_gt(count_in_column(stand, 250.0 / 1203, COLOUR_FRAME_WAITING), 0);
    ck_assert_int_eq(count_in_column(stand, 750.0 / 1203, COLOUR_FRAME_LATE), 0);
    ck_assert_int_gt(count_in_column(stand, 850.0 / 1203, COLOUR_FRAME_LATE), 0);

    // An animation does not tell what is still to come.
    stand->scene.is_animated = true;
    stand_draw_at(stand, 790);
    ck_assert_int_eq(count_pixels(stand, stand->scene.timeline, COLOUR_ALARM), 0);
}
END_TEST

START_TEST(the_timeline_reaches_a_deadline_that_is_near) {
    g_autoptr(Stand) stand = stand_with(_i ? "deadline: 601 ns" : "deadline: 500 ns");
    stand->player.feed->advance(stand->player.feed, CYCLE_NEVER, 0);
    ck_assert_int_eq(timeline_span(&stand->scene).to, _i ? 300 : 500);
}
END_TEST

static void assert_span(const Scene *scene, Cycle from, Cycle to) {
    ck_assert_int_eq(timeline_span(scene).from, from);
    ck_assert_int_eq(timeline_span(scene).to, to);
}

START_TEST(zooming_and_panning_stay_within_the_run) {
    g_autoptr(Stand) stand = stand_with("frames: 2, period: 900 ns");
    Scene *scene = &stand->scene;
    stand->player.feed->advance(stand->player.feed, CYCLE_NEVER, 0);
    timeline_zoom(scene, 900, 3);
    assert_span(scene, 600, 1000);
    timeline_pan(scene, 1);
    assert_span(scene, 800, 1200);
    timeline_reveal(scene, 500);
    assert_span(scene, 460, 860);
    timeline_zoom(scene, 460, 1e9);
    assert_span(scene, 460, 460 + TIMELINE_LEAST_CYCLES);
    timeline_zoom(scene, 460, 1e-9);
    assert_span(scene, 0, 1200);
}
END_TEST

// The PE works in cycles 0 to 300 and 1000 to 1300.
START_TEST(the_inspector_counts_over_the_span) {
    g_autoptr(Stand) stand = stand_with("frames: 2, period: 1 us");
    Feed *feed = stand->player.feed;
    CycleSpan span = {251, 1107};
    feed->focus(feed, span);
    feed->advance(feed, CYCLE_NEVER, 0);
    Moment moment = moment_over(feed->history, span);
    Cycle spent[CAUSE_COUNT];
    moment_spent(moment.since, moment.after, 0, spent);
    ck_assert_int_eq(spent[CAUSE_OVERHEAD], 49 + 107);
    ck_assert_int_eq(spent[CAUSE_IDLE], 700);
}
END_TEST

static const struct {
    double from, to;
    const char *labels;
} axes[] = {
    {0, 243.5e-6, "0 us,50 us,100 us,150 us,200 us,"},
    {0, 1.5e-3, "0.0 ms,0.2 ms,0.4 ms,0.6 ms,0.8 ms,1.0 ms,1.2 ms,1.4 ms,"},
    {0.7e-3, 1e-3, "0.70 ms,0.75 ms,0.80 ms,0.85 ms,0.90 ms,0.95 ms,1.00 ms,"},
    {2.000000003, 2.000000021, "2.000000005 s,2.000000010 s,2.000000015 s,2.000000020 s,"},
    {0, 0.9e-9, "0.0 ns,0.2 ns,0.4 ns,0.6 ns,0.8 ns,"},
};

START_TEST(times_are_round) {
    Ticks ticks = ticks_between(axes[_i].from, axes[_i].to, 0);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (int i = 0; i < ticks.count; i++)
        g_string_append_printf(labels, "%s,", ticks_time_label(ticks, i).chars);
    ck_assert_str_eq(labels->str, axes[_i].labels);
}
END_TEST

START_TEST(an_animation_keeps_time_and_ends_on_the_last_cycle) {
    g_autoptr(Outcome) outcome =
        shell("view='tilesim view configs/overlap.yaml --from 10us --to 30us --size 640x400'; "
              "$view --seconds 1 --fps 3 -o %1$s/a.gif && $view -o %1$s/a.png && "
              "/usr/bin/python3 tests/viz/read_gif.py %1$s/a.gif %1$s/a.png",
              scratch_path(""));
    ck_assert_str_eq(outcome->out, "640x400 loop 0 [330, 340, 330, 2000] close\n");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = SUITE(
        "timeline", frames_have_their_times_and_verdicts, a_deadline_counts_from_the_last_sample,
        missed_deadlines_are_red, zooming_and_panning_stay_within_the_run,
        the_inspector_counts_over_the_span, an_animation_keeps_time_and_ends_on_the_last_cycle);
    suite_add_loop(suite, the_timeline_reaches_a_deadline_that_is_near, 2);
    return suite_add_loop(suite, times_are_round, G_N_ELEMENTS(axes));
}
