// The data-parallel solve: whole triangles on each PE, or panels of rows over all of them.
#include "kernels/common/triangular_estimate.h"
#include "kernels/common/triangular_panels.h"
#include "kernels/common/triangular_whole.h"
#include "kernels/solve/substitute.h"
#include "models/include/driver.h"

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

static WholeRoom whole_room(const Solve *p, int64_t width) {
    ts_number_type type = ts_buffer_type(p->x.buffer);
    WholeRoom room = {.matrix_words = ts_words_of(type, p->n * (p->n + 2 * width) * p->parts)};
    for (int i = 0; i < PANEL_ROOMS; i++) {
        PanelRoomSize size = whole_room_size(p, width, i);
        room.scratch_words += ts_words_of(size.type, size.numbers);
    }
    return room;
}

// A rough time for one PE.
static double substitute_cycles(const ts_machine *machine, const Solve *p, int64_t rows,
                                int64_t columns) {
    enum { ROW_CYCLES = 80, DIVIDE_CYCLES = 60 };
    int64_t multiply_adds = rows * (rows / 2 + 2) * columns * p->parts * p->parts;
    return (double)(multiply_adds + rows * p->parts * DIVIDE_CYCLES) / (double)machine->lanes +
           (double)(rows * ROW_CYCLES);
}

static double whole_cycles(const ts_machine *machine, const Solve *p, int64_t width) {
    int64_t pes = machine->clusters * whole_pes(machine, whole_room(p, width));
    if (!pes)
        return INFINITY;
    int64_t strips = p->batch * ts_divide_up(p->columns, width);
    int64_t triangles = ts_larger(ts_smaller(strips, pes), p->a.is_shared ? 1 : p->batch);
    int64_t row_words = ts_larger(width * p->parts, width < p->columns ? BURST_WORDS : 1);
    double moving = ddr_cycles_for(p->n * (triangles * p->n * p->parts + 2 * strips * row_words));
    double computing = substitute_cycles(machine, p, p->n, width);
    return overlapped_cycles(computing, moving, ts_divide_up(strips, pes));
}

// Narrower strips give more PEs work, but each needs the triangle and its pivots.
static int64_t default_width(const ts_machine *machine, const Solve *p) {
    int64_t best = 1;
    for (int64_t bands = 1; bands < p->columns; bands += ts_divide_up(bands, machine->tiles)) {
        int64_t width = ts_divide_up(p->columns, bands);
        if (whole_cycles(machine, p, width) < whole_cycles(machine, p, best))
            best = width;
    }
    return best;
}

static void plan_whole(ts_plan *plan, const Solve *p, int64_t width) {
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
    whole_plan(plan, (ts_fusion){.loop = loop}, width, whole_room(p, width));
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

// ---- The choice ----

static bool prefers_whole(ts_plan *plan, const Solve *p, const StepsDef *def, StepSizes sizes,
                          int64_t width) {
    const ts_machine *machine = ts_machine_of(plan);
    double whole = whole_cycles(machine, p, width);
    int64_t columns = steps_panel_share(machine, def, sizes);
    return isfinite(whole) &&
           steps_lose_to(plan, def, sizes, substitute_cycles(machine, p, sizes.block, columns),
                         whole);
}

void solve_plan_blocked(ts_plan *plan) {
    // Each cluster fetches a panel's triangle before it can start, so a larger one gains little.
    enum { PANEL_ROWS = 64 };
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
    };
    StepSizes sizes = steps_sizes(plan, &def, PANEL_ROWS);
    int64_t width = default_width(ts_machine_of(plan), p);
    int64_t block = prefers_whole(plan, p, &def, sizes, width) ? p->n : sizes.block;
    if (ts_choose(plan, "mapping.block", block) >= p->n) {
        plan_whole(plan, p, ts_smaller(ts_choose(plan, "mapping.width", width), p->columns));
    } else {
        ts_note_unused(plan, whole_keys, TS_COUNT(whole_keys), "the mapping by whole matrices");
        steps_plan(plan, &def, sizes);
    }
}
