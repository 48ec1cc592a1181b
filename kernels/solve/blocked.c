// The data-parallel solve: whole triangles on each PE, or panels of rows over all of them.
#include "kernels/common/triangular_panels.h"
#include "kernels/common/triangular_sizes.h"
#include "kernels/common/triangular_whole.h"
#include "kernels/solve/substitute.h"

#include <math.h>

// ---- Whole matrices ----

// A strip is some columns of some matrices.
static ts_region a_needed(const ts_strip *strip) {
    const Solve *p = strip->context;
    ts_span all = {0, p->n};
    return (ts_region){p->a.is_shared ? all : strip->region.rows, all};
}

static ts_region b_needed(const ts_strip *strip) {
    const Solve *p = strip->context;
    return (ts_region){p->b.is_shared ? (ts_span){0, p->n} : strip->region.rows,
                       strip->region.columns};
}

static void solve_strip(ts_task *task, ts_strip *strip) {
    const Solve *p = strip->context;
    Stack a = p->a, b = p->b, x = {.whole = strip->output};
    a.whole = strip->inputs[0];
    b.whole = strip->inputs[1];
    for (int64_t i = 0; i < strip->output.rows / p->n; i++) {
        ts_patch t = solve_matrix(p, &a, i);
        if (i == 0 || !a.is_shared)
            substitute_invert_pivots(task, strip->scratch, t);
        substitute(task, p, strip->scratch, t, solve_matrix(p, &b, i), solve_matrix(p, &x, i));
    }
}

static PanelRoomSize whole_room_size(const Solve *p, int64_t columns, int room) {
    return substitute_room_sizes(p, p->n, columns).rooms[room];
}

static int64_t work_numbers(const void *problem, int64_t rows, int64_t columns) {
    (void)rows;
    return whole_room_size(problem, columns, SUBSTITUTE_WORK).numbers;
}

static int64_t form_numbers(const void *problem, int64_t rows, int64_t columns) {
    (void)rows;
    return whole_room_size(problem, columns, SUBSTITUTE_FORM).numbers;
}

static int64_t pivot_numbers(const void *problem, int64_t rows, int64_t columns) {
    (void)rows;
    return whole_room_size(problem, columns, SUBSTITUTE_PIVOTS).numbers;
}

static WholeSizes sizes_of_whole(ts_plan *plan, const Solve *p, const ts_rates *rates,
                                 int64_t width) {
    ts_number_type type = ts_buffer_type(p->x.buffer);
    double a_bytes = (double)ts_bytes_of(type, p->n * p->n * p->parts);
    double x_bytes = width < p->columns ? loop_estimate_bytes(plan, rates, type, p->n,
                                                              width * p->parts, p->x.pitch)
                                        : (double)ts_bytes_of(type, p->n * p->x.pitch);
    WholeWork work = {
        .batch = p->batch,
        .bands = ts_divide_up(p->columns, width),
        .strip_words = ts_words_of(type, p->n * (p->n + 2 * width) * p->parts),
        .rooms = substitute_room_sizes(p, p->n, width),
        .each = {.compute_cycles = substitute_cycles(rates, p, p->n, width),
                 .gets = 2,
                 .get_bytes = x_bytes + (p->a.is_shared ? 0 : a_bytes),
                 .kept_bytes = p->a.is_shared ? a_bytes : 0,
                 .put_bytes = x_bytes},
    };
    return whole_sizes(plan, rates, &work);
}

// Narrower strips give more PEs work, but each needs the triangle and its pivots.
static int64_t default_width(ts_plan *plan, const Solve *p, const ts_rates *rates) {
    int64_t best = 1;
    double least = INFINITY;
    for (int64_t bands = 1; bands <= p->columns; bands += ts_divide_up(bands, 64)) {
        int64_t width = ts_divide_up(p->columns, bands);
        double cycles = sizes_of_whole(plan, p, rates, width).cycles;
        if (cycles < least) {
            best = width;
            least = cycles;
        }
    }
    return best;
}

static void plan_whole(ts_plan *plan, const Solve *p, int64_t width, WholeSizes sizes) {
    ts_strip_loop loop = {
        .context = p,
        .inputs = {{"a", p->a.whole, .needs = a_needed}, {"b", p->b.whole, .needs = b_needed}},
        .output = {"x", .whole = p->x},
        .height = p->n,
        .width = 1,
        .compute = solve_strip,
        .scratch = {[SUBSTITUTE_WORK] = {"work", TS_FLOAT32, work_numbers},
                    [SUBSTITUTE_FORM] = {"solved rows", ts_buffer_type(p->x.buffer), form_numbers},
                    [SUBSTITUTE_PIVOTS] = {"pivots", TS_FLOAT32, pivot_numbers}},
    };
    whole_plan(plan, (ts_fusion){.loop = loop}, width, sizes);
}

// ---- Panels ----

static void finish_panel(ts_task *task, const ts_strip *strip, const PanelTile *tile) {
    const Solve *p = tile->problem;
    ts_span rows = {0, tile->pivots.count};
    ts_span columns = ts_share(strip->output.columns, strip->members, strip->member);
    if (!columns.count)
        return;
    ts_buffer *const *rooms = tile->rooms[strip->member].buffers;
    ts_patch t = stack_oriented(&p->a, strip->inputs[1]);
    substitute_invert_pivots(task, rooms, t);
    substitute(task, p, rooms, t, ts_crop(strip->inputs[0], rows, columns),
               ts_crop(strip->output, rows, columns));
}

static PanelRoomSizes panel_rooms(const void *problem, int64_t pivots, int64_t columns) {
    return substitute_room_sizes(problem, pivots, columns);
}

static double panel_cycles(const StepsDef *def, int64_t pivots, int64_t columns, int64_t members) {
    (void)members;
    return substitute_cycles(&def->rates, def->problem, pivots, columns);
}

// ---- The choice ----

void solve_plan_blocked(ts_plan *plan) {
    static const char *const whole_keys[] = {"mapping.matrices", "mapping.width"};
    Solve *p = ts_host_memory(plan, 1, sizeof *p);
    *p = solve_of(plan);
    StepsDef def = {
        .problem = p,
        .n = p->n,
        .batch = p->batch,
        .result = p->x,
        .start = p->b,
        .left = p->a,
        .right = {.whole = p->x},
        .conjugation = solve_conjugation(p),
        .is_backward = p->is_backward,
        .finish_panel = finish_panel,
        .panel_rooms = panel_rooms,
        .panel_cycles = panel_cycles,
        .rates = ts_rates_of(plan),
    };
    int64_t width = ts_given_or(plan, "mapping.width", default_width(plan, p, &def.rates));
    width = ts_smaller(width, p->columns);
    WholeSizes whole = sizes_of_whole(plan, p, &def.rates, width);
    WholeOption option = {whole_keys, TS_COUNT(whole_keys), whole.cycles};
    StepSizes panels;
    if (steps_are_chosen(plan, &def, option, &panels)) {
        steps_plan(plan, &def, panels);
    } else {
        ts_choose(plan, "mapping.width", width);
        plan_whole(plan, p, width, whole);
    }
}
