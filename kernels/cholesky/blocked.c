// The data-parallel Cholesky: whole matrices on each PE, or panels of columns over all of them.
#include "kernels/cholesky/cholesky.h"
#include "kernels/cholesky/factor.h"
#include "kernels/common/triangular_panels.h"
#include "kernels/common/triangular_sizes.h"
#include "kernels/common/triangular_whole.h"

// ---- Whole matrices ----

static void factor_strip(ts_task *task, ts_strip *strip) {
    int64_t n = strip->output.columns;
    for (ts_span rows = {0, n}; rows.first < strip->output.rows; rows.first += n)
        factor_matrix(task, strip->scratch, rows_of_patch(strip->inputs[0], rows),
                      rows_of_patch(strip->output, rows));
}

static int64_t room_numbers(const Cholesky *p, int room) {
    return factor_room_sizes(p->n, 0, p->parts).rooms[room].numbers;
}

static int64_t work_numbers(const void *problem, int64_t rows, int64_t columns) {
    (void)rows, (void)columns;
    return room_numbers(problem, FACTOR_WORK);
}

static int64_t form_numbers(const void *problem, int64_t rows, int64_t columns) {
    (void)rows, (void)columns;
    return room_numbers(problem, FACTOR_FORM);
}

static int64_t pivot_numbers(const void *problem, int64_t rows, int64_t columns) {
    (void)rows, (void)columns;
    return room_numbers(problem, FACTOR_PIVOTS);
}

static WholeSizes sizes_of_whole(ts_plan *plan, const Cholesky *p, const ts_rates *rates) {
    ts_number_type type = ts_buffer_type(p->a.buffer);
    int64_t numbers = p->n * p->n * p->parts;
    double bytes = (double)ts_bytes_of(type, numbers);
    WholeWork work = {
        .batch = p->batch,
        .bands = 1,
        .strip_words = 2 * ts_words_of(type, numbers),
        .rooms = factor_room_sizes(p->n, 0, p->parts),
        .each = {.compute_cycles = factor_cycles(rates, p->n, 0, p->parts, p->n),
                 .gets = 1,
                 .get_bytes = bytes,
                 .put_bytes = bytes},
    };
    return whole_sizes(plan, rates, &work);
}

static void plan_whole(ts_plan *plan, const Cholesky *p, WholeSizes sizes) {
    // Its multiplies are all in float32.
    ts_leave_matrix_unit(plan);
    ts_strip_loop loop = {
        .context = p,
        .inputs = {{"a", .whole = p->a}},
        .output = {"l", .whole = p->l},
        .height = p->n,
        .width = p->n,
        .compute = factor_strip,
        .scratch = {[FACTOR_WORK] = {"work", TS_FLOAT32, work_numbers},
                    [FACTOR_FORM] = {"pivot row", TS_FLOAT32, form_numbers},
                    [FACTOR_PIVOTS] = {"pivots", TS_FLOAT32, pivot_numbers}},
    };
    whole_plan(plan, (ts_fusion){loop, .roots = p->a.rows}, p->n, sizes);
}

// ---- Panels ----

// Every PE eliminates in its own copy of the diagonal block, with its own rows beneath that, so it
// waits for no other until they share the roots.
static void finish_panel(ts_task *task, const ts_strip *strip, const PanelTile *tile) {
    ts_span rows = tile->region.rows, pivots = tile->pivots;
    ts_span above = ts_clip(rows, 0, pivots.first);
    ts_span square = ts_clip(rows, pivots.first, ts_end(pivots));
    ts_span own_above = ts_share(above.count, strip->members, strip->member);
    ts_patch_clear(task, rows_of_patch(strip->output, own_above));
    if (above.count == rows.count)
        return;

    ts_span own_square = ts_share(square.count, strip->members, strip->member);
    ts_span own_beneath = ts_share(strip->inputs[0].rows, strip->members, strip->member);
    int64_t parts = strip->output.parts;
    Factor factor =
        factor_in(tile->rooms[strip->member].buffers, pivots.count, own_beneath.count, parts);
    Factor first_pe = factor_in(tile->rooms[0].buffers, pivots.count, 0, parts);
    factor.roots = first_pe.roots;
    factor.scales = first_pe.scales;
    copy_elements(task, rows_of_patch(factor.work, (ts_span){0, pivots.count}), strip->inputs[1]);
    copy_elements(task, rows_of_patch(factor.work, (ts_span){pivots.count, own_beneath.count}),
                  rows_of_patch(strip->inputs[0], own_beneath));
    factor_eliminate(task, &factor);
    ts_span own_roots = ts_share(pivots.count, strip->members, strip->member);
    if (own_roots.count)
        factor_take_roots(task, &factor, own_roots);
    if (strip->barrier)
        ts_barrier_wait(task, strip->barrier);

    ts_span square_of_tile = {above.count, square.count};
    ts_span beneath_of_tile = {ts_end(square_of_tile), strip->inputs[0].rows};
    factor_write(task, &factor, square.first - pivots.first + own_square.first,
                 rows_of_patch(strip->output, ts_within(square_of_tile, own_square)));
    factor_write(task, &factor, pivots.count,
                 rows_of_patch(strip->output, ts_within(beneath_of_tile, own_beneath)));
}

static PanelRoomSizes panel_rooms(const void *problem, int64_t pivots, int64_t rows) {
    return factor_room_sizes(pivots, rows, ((const Cholesky *)problem)->parts);
}

static double panel_cycles(const StepsDef *def, int64_t pivots, int64_t rows, int64_t members) {
    // On average half of a panel is above the diagonal, but its last tile seldom is.
    int64_t beneath = rows * members < def->n ? rows : rows / 2;
    return factor_cycles(&def->rates, pivots, beneath, def->result.parts,
                         ts_divide_up(pivots, members));
}

// ---- The choice ----

void cholesky_plan_blocked(ts_plan *plan) {
    static const char *const whole_keys[] = {"mapping.matrices"};
    Cholesky *p = ts_host_memory(plan, 1, sizeof *p);
    *p = cholesky_of(plan);
    StepsDef def = {
        .problem = p,
        .n = p->n,
        .batch = p->batch,
        .result = p->l,
        .start = {.whole = p->a},
        .left = {.whole = p->l},
        .right = {p->l, .is_transposed = true},
        .conjugation = CONJUGATE_RIGHT,
        .is_factorisation = true,
        .finish_panel = finish_panel,
        .panel_rooms = panel_rooms,
        .panel_cycles = panel_cycles,
        .rates = ts_rates_of(plan),
    };
    WholeSizes whole = sizes_of_whole(plan, p, &def.rates);
    WholeOption option = {whole_keys, TS_COUNT(whole_keys), whole.cycles};
    StepSizes panels;
    if (steps_are_chosen(plan, &def, option, &panels))
        steps_plan(plan, &def, panels);
    else
        plan_whole(plan, p, whole);
}
