#include "tests/viz/stand.h"

static Cycle length;

static void work(ts_task *task, const Rig *rig) {
    (void)rig;
    ts_spend(task, length);
}

static Stand *stand_for(Cycle cycles) {
    length = cycles;
    Stand *stand = stand_new(rig_kernel((RigDef){work, 1, 1, false}), "machine: stream");
    recorder_forecast(stand->recorder);
    for (; !stand->scene.history->expected_end; g_usleep(1000))
        player_tick(&stand->player, 0, 0);
    return stand;
}

static double seconds_to_end(Player *player) {
    int frames = 0;
    for (; !player->is_paused; frames++)
        player_tick(player, 1.0 / 40, 0);
    return frames / 40.0;
}

START_TEST(a_run_of_any_length_lasts_about_20_seconds) {
    static const Cycle lengths[] = {30, 5000, 9000000, 5000000000};
    g_autoptr(Stand) stand = stand_for(lengths[_i]);
    ck_assert_double_eq_tol(seconds_to_end(&stand->player), 20, 5);
    ck_assert_int_eq(player_cycle(&stand->player), lengths[_i] - 1);
    player_toggle(&stand->player);
    ck_assert_int_eq(player_cycle(&stand->player), 0);
    player_change_pace(&stand->player, 4);
    ck_assert_double_eq_tol(seconds_to_end(&stand->player), 5, 1.5);
}
END_TEST

static Cycle cycle_after_step(Player *player, int way, bool is_fine) {
    player_step(player, way, is_fine);
    player_tick(player, 1, 0);
    return player_cycle(player);
}

START_TEST(steps_go_both_ways) {
    g_autoptr(Stand) stand = stand_for(1750000);
    Player *player = &stand->player;
    ck_assert_int_eq(cycle_after_step(player, -1, false), 0);
    ck_assert_int_eq(cycle_after_step(player, 1, false), 1);
    stand_draw_at(stand, 1000000);
    ck_assert_int_eq(cycle_after_step(player, 1, true), 1000001);
    ck_assert_int_eq(cycle_after_step(player, -1, true), 1000000);
    ck_assert_int_eq(cycle_after_step(player, 1, false), 1010000);
    // The run is simulated no further than it has been shown.
    ck_assert_int_eq(history_end(stand->scene.history), 1010001);
    ck_assert_int_eq(cycle_after_step(player, -1, false), 1000000);
}
END_TEST

START_TEST(a_zoomed_timeline_plays_more_slowly) {
    g_autoptr(Stand) stand = stand_for(1750000);
    Player *player = &stand->player;
    player->feed->focus(player->feed, (CycleSpan){10000, 27500});
    player_seek(player, 10000);
    player_tick(player, 0, 0);
    ck_assert_double_eq_tol(player_speed(player), 1000, 1e-6);
}
END_TEST

START_TEST(a_run_that_is_behind_shows_what_it_has) {
    g_autoptr(Stand) stand = stand_for(1000);
    player_seek(&stand->player, 500);
    player_tick(&stand->player, 0, 1);
    ck_assert(player_is_behind(&stand->player));
    ck_assert_int_eq(player_cycle(&stand->player), 0);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("player", steps_go_both_ways, a_zoomed_timeline_plays_more_slowly,
                                a_run_that_is_behind_shows_what_it_has),
                          a_run_of_any_length_lasts_about_20_seconds, 4);
}
