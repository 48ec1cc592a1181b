#include "kernels/qr/householder.h"
#include "models/include/tilesim_complex.h"

ts_view householder_project(ts_task *task, const Member *member, ts_view right, ts_view c) {
    int64_t reflections = right.count[0] / member->team->qr.width;
    ts_view products = ts_matrix(member->products, 0, reflections, c.count[0], c.count[0]);
    reflection_multiply_adjoint(task, member->team->qr.width, products, right, c,
                                ts_range(member->parts, 0, 0));
    return products;
}

void householder_subtract(ts_task *task, const Member *member, ts_view c, ts_view left,
                          ts_view products) {
    int64_t width = member->team->qr.width;
    ts_patch right = ts_dense(products.buffer, products.count[1], products.count[0] / width, width);
    ts_block_multiply(task, c, TS_SUBTRACT, left, ts_real_form(task, right, member->parts));
}

static Sharer sharer_of(const Member *member) {
    const Team *team = member->team;
    return (Sharer){
        .shares = team->members,
        .own = {member->index, 1},
        .barrier = team->barrier,
        .one = ts_range(team->one, 0, 1),
        .squares = ts_range(team->squares, 0, team->members),
        .partials = ts_dense(team->partials, team->members, team->panel, team->qr.width),
        .sums = ts_dense(member->row, 1, team->panel, team->qr.width),
        .parts = ts_range(member->parts, 0, 0),
    };
}

// The columns to the right are what is left to factor, and those to the left are y so far: both
// take the same reflection. This column becomes k v, as it would from 0 and a product of -1.
static void reflect_panel(ts_task *task, const Reflection *reflection, ts_patch panel) {
    ts_patch products = reflection_project(task, reflection, panel);
    for (int64_t part = 0; part < panel.parts; part++)
        ts_store(task, products.buffer, products.offset + reflection->diagonal * panel.parts + part,
                 ts_constant(task, part ? 0 : -1));
    ts_patch_clear(task, reflection_own_rows(reflection, reflection->x));
    reflection_subtract(task, reflection, panel, products);
}

// The diagonal's row is now a row of r. In y, the later columns are zero there.
static void finish_row(ts_task *task, const Team *team, int64_t j, int64_t columns, ts_word beta) {
    int64_t width = team->qr.width, words = (columns - j - 1) * width;
    int64_t diagonal = j * (team->panel + 1) * width;
    ts_operand rest = ts_in(ts_range(team->y, diagonal + width, words));
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_in(ts_range(team->triangle, diagonal + width, words)), rest),
        TS_STEP(TS_MOVE, rest, ts_each((ts_word){0})),
    };
    ts_stream(task, words, steps, TS_COUNT(steps));
    ts_store(task, team->triangle, diagonal, beta);
}

void householder_factor(ts_task *task, const Member *member, int64_t rows, int64_t columns) {
    const Team *team = member->team;
    Sharer sharer = sharer_of(member);
    ts_span all_rows = {0, rows};
    ts_patch y = ts_dense(team->y, rows, team->panel, team->qr.width);
    ts_patch v = ts_dense(team->v, rows, team->panel, team->qr.width);
    for (int64_t j = 0; j < columns; j++) {
        ts_span column = {j, 1};
        Reflection reflection = {&sharer, j, all_rows, ts_crop(y, all_rows, column),
                                 .v = ts_crop(v, all_rows, column)};
        ts_word beta = reflection_form(task, &reflection);
        reflect_panel(task, &reflection, ts_crop(y, all_rows, (ts_span){0, columns}));
        if (reflection_has_diagonal(&reflection))
            finish_row(task, team, j, columns, beta);
    }
}
