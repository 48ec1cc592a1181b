#include "tests/viz/stand.h"

static Colour colour_of_tile(const Stand *stand, int tile) {
    return colour_at(stand, stand_point(stand, stand->scene.floor.tiles[tile], 0.12, 0.12));
}

static int count_tiles(const Stand *stand, Cause cause) {
    int count = 0;
    for (int tile = 0; tile < history_tiles(stand->scene.history); tile++)
        count += colour_of_tile(stand, tile) == palette_cause(cause);
    return count;
}

// A word is loaded in cycle 0 and takes a cycle a hop, so the tile at (x, y) has both its first
// operands in cycle x + y.
START_TEST(the_wavefront_crosses_the_array) {
    g_autoptr(Stand) stand = stand_new(
        NULL, "{machine: stream, kernel: matmul, problem: {n: 256}, mapping: {r: 8, block: 1}}");
    stand_draw_at(stand, 20);
    for (Cycle cycle = 1; cycle <= 16; cycle += 3) {
        stand_draw_at(stand, cycle);
        for (int y = 1; y <= 8; y++)
            for (int x = 1; x <= 8; x++)
                ck_assert_uint_eq(colour_of_tile(stand, 9 * y + x),
                                  palette_cause(x + y <= cycle ? CAUSE_COMPUTE : CAUSE_RECEIVE));
    }
}
END_TEST

START_TEST(bound_by_ddr_looks_unlike_bound_by_compute) {
    g_autoptr(Stand) starved =
        stand_new(NULL, "{machine: coolidge, kernel: dot, problem: {n: 4096, batch: 80}}");
    g_autoptr(Stand) busy = stand_new(
        NULL, "{machine: coolidge, kernel: matmul, problem: {n: 512}, mapping: {style: blocked}}");
    stand_draw_at(starved, 30000);
    stand_draw_at(busy, 300000);
    ck_assert_int_ge(count_tiles(starved, CAUSE_DMA), 70);
    ck_assert_int_ge(count_tiles(busy, CAUSE_COMPUTE), 70);
    Point gauge_end = stand_point(starved, stand_part(starved, "ddr0"), 0.85, 0.75);
    ck_assert_uint_ne(colour_at(starved, gauge_end), COLOUR_EMPTY);
    ck_assert_uint_eq(colour_at(busy, gauge_end), COLOUR_EMPTY);
}
END_TEST

static void receive_first(ts_task *task, const Rig *rig) {
    ts_spend(task, 100);
    ts_send(task, rig->out, ts_receive(task, rig->in));
}

START_TEST(a_deadlock_marks_its_waiters) {
    g_autoptr(Stand) stand =
        stand_new(rig_kernel((RigDef){receive_first, 3, 1, true}), "machine: coolidge");
    stand_draw_at(stand, CYCLE_NEVER);
    ck_assert_int_eq(count_tiles(stand, CAUSE_RECEIVE), 3);
    for (int cluster = 0; cluster < 5; cluster++) {
        Point edge = stand_point(stand, stand->scene.floor.tiles[16 * cluster], 0.2, 0);
        edge.y -= 2;
        ck_assert_int_eq(colour_at(stand, edge) == COLOUR_ALARM, cluster < 3);
    }
    stand_draw_at(stand, 50);
    ck_assert_int_eq(count_pixels(stand, stand->scene.machine, COLOUR_ALARM), 0);
    ck_assert_int_eq(count_tiles(stand, CAUSE_OVERHEAD), 3);
}
END_TEST

static const char *const experiments[] = {
    "{machine: coolidge, kernel: matmul, problem: {n: 32}, mapping: {style: stream, r: 8}}",
    "{machine: {base: coolidge, noc.topology: torus}, kernel: dot, problem: {batch: 80, n: 64}}",
    "{machine: {base: coolidge, noc.topology: ring, ddr.channels: 5, noc.columns: 3, noc.rows: 2}, "
    "kernel: dot, problem: {batch: 80, n: 64}}",
    "{machine: {base: coolidge, noc.topology: crossbar, pes_per_cluster: 3}, kernel: dot}",
    "{machine: {base: coolidge, clusters: 1, pes_per_cluster: 1, noc.columns: 1, noc.rows: 1}, "
    "kernel: dot}",
    "{machine: {base: coolidge, clusters: 6, noc.columns: 3, noc.rows: 2}, kernel: dot}",
    "{machine: {base: stream, noc.columns: 1, noc.rows: 5}, kernel: dot}",
    "{machine: {base: stream, noc.columns: 64, noc.rows: 64}, kernel: matmul, problem: {n: 8}}",
    "{machine: raw, kernel: matmul, problem: {n: 8}, mapping: {r: 4}}",
    "{machine: coolidge, frames: 2, stages: [{name: a, kernel: fft, problem: {n: 64, batch: 4}}, "
    "{name: b, kernel: magnitude, inputs: {x: {from: a.y}}}]}",
    "{machine: wormhole, kernel: traffic, problem: {cycles: 300, load: 0.05}}",
};

static void assert_shown_and_picked(Stand *stand, Box box, Pick pick, bool draws) {
    Scene *scene = &stand->scene;
    ck_assert(box_holds(scene->machine, stand_point(stand, box, 0, 0)));
    ck_assert(box_holds(scene->machine, stand_point(stand, box, 1, 1)));
    scene->pick = scene_pick(scene, stand_point(stand, box, 0.5, 0.5));
    ck_assert(scene->pick.kind == pick.kind && scene->pick.index == pick.index);
    if (draws) {
        picture_draw(scene, stand->picture);
        ck_assert_int_gt(count_pixels(stand, scene->inspector, COLOUR_TEXT), 0);
    }
}

// Nothing is cut off, and nothing hides the middle of anything else.
START_TEST(every_piece_is_in_sight_and_can_be_picked) {
    g_autoptr(Stand) stand = stand_new(NULL, experiments[_i]);
    const Floor *plan = &stand->scene.floor;
    const History *history = stand->scene.history;

    stand_draw_at(stand, CYCLE_NEVER);
    for (int tile = 0; tile < history_tiles(history); tile++)
        if (!floor_hides(plan, tile))
            assert_shown_and_picked(stand, plan->tiles[tile], (Pick){PICK_TILE, tile}, tile < 2);
    if (!plan->is_flat)
        assert_shown_and_picked(stand, plan->scratchpads[0], (Pick){PICK_SCRATCHPAD, 0}, true);
    unsigned drawn = 0;
    for (guint i = 0; i < history->parts->len; i++) {
        unsigned kind = 1U << history_part(history, i)->kind;
        for (int j = 0; j < floor_footprint(plan, i)->box_count; j++, drawn |= kind)
            assert_shown_and_picked(stand, floor_footprint(plan, i)->boxes[j],
                                    (Pick){PICK_PART, (int)i}, !(drawn & kind));
    }
}
END_TEST

START_TEST(zooming_keeps_the_point_under_the_pointer) {
    g_autoptr(Stand) stand = stand_new(NULL, experiments[0]);
    Box tile = stand->scene.floor.tiles[21];
    Point before = stand_point(stand, tile, 0.5, 0.5);
    scene_zoom(&stand->scene, before, 3);
    stand_draw_at(stand, 1000);
    ck_assert_double_eq_tol(stand_point(stand, tile, 0.5, 0.5).x, before.x, 1e-6);
    ck_assert_double_eq_tol(stand_point(stand, tile, 0.5, 0.5).y, before.y, 1e-6);
    ck_assert_uint_eq(colour_at(stand, (Point){5, 300}), COLOUR_BACKGROUND);
}
END_TEST

Suite *test_suite(void) {
    return suite_add_loop(SUITE("picture", the_wavefront_crosses_the_array,
                                bound_by_ddr_looks_unlike_bound_by_compute,
                                a_deadlock_marks_its_waiters,
                                zooming_keeps_the_point_under_the_pointer),
                          every_piece_is_in_sight_and_can_be_picked, G_N_ELEMENTS(experiments));
}
