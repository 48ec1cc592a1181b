#include "kernels/qr/householder.h"
#include "models/include/tilesim_complex.h"

static const ts_operand zero = {.kind = TS_WORD};

// Word `column` of row `row` of each element of a dense matrix, whose elements are `height` x 2.
static ts_operand corner_of(ts_view matrix, int64_t height, int64_t row, int64_t column) {
    int64_t pitch = matrix.stride[1];
    ts_view across =
        ts_strided(matrix.buffer, matrix.offset + row * pitch + column, matrix.count[0] / 2, 2);
    return ts_in(ts_repeat(across, matrix.count[1] / height, height * pitch));
}

// Room for 2 x 2 words in place of each element of a complex matrix.
static ts_view parts_for(const Member *member, ts_view matrix) {
    return ts_matrix(member->parts, 0, 2 * matrix.count[1], matrix.count[0], matrix.count[0]);
}

// result = left* right. Of complex numbers, a real multiply gives all four products of the parts.
static void multiply_adjoint(ts_task *task, const Member *member, ts_view result, ts_view left,
                             ts_view right) {
    bool is_complex = member->team->qr.width == 2;
    ts_view parts = is_complex ? parts_for(member, result) : result;
    ts_block_multiply(task, parts, TS_SET, ts_transposed(left), right);
    if (!is_complex)
        return;
    const ts_step steps[] = {
        TS_STEP(TS_ADD, corner_of(result, 1, 0, 0), corner_of(parts, 2, 0, 0),
                corner_of(parts, 2, 1, 1)),
        TS_STEP(TS_SUB, corner_of(result, 1, 0, 1), corner_of(parts, 2, 0, 1),
                corner_of(parts, 2, 1, 0)),
    };
    ts_stream(task, result.count[0] / 2 * result.count[1], steps, TS_COUNT(steps));
}

ts_view householder_project(ts_task *task, const Member *member, ts_view right, ts_view c) {
    int64_t reflections = right.count[0] / member->team->qr.width;
    ts_view products = ts_matrix(member->products, 0, reflections, c.count[0], c.count[0]);
    multiply_adjoint(task, member, products, right, c);
    return products;
}

void householder_subtract(ts_task *task, const Member *member, ts_view c, ts_view left,
                          ts_view products) {
    int64_t width = member->team->qr.width;
    ts_patch right = ts_dense(products.buffer, products.count[1], products.count[0] / width, width);
    ts_block_multiply(task, c, TS_SUBTRACT, left, ts_real_form(task, right, member->parts));
}

// One column of a panel, as one PE sees it.
typedef struct {
    const Team *team;
    int64_t number, columns;
    ts_span rows;     // its own, from the diagonal down
    int64_t diagonal; // the offset of that element
    bool has_diagonal;
} Column;

static ts_view rows_of(const Column *column, ts_buffer *matrix, ts_span columns) {
    return qr_patch(&column->team->qr, matrix, column->team->panel, column->rows, columns);
}

static ts_view column_of(const Column *column, ts_buffer *matrix) {
    return rows_of(column, matrix, (ts_span){column->number, 1});
}

static int64_t words_of(const Column *column) {
    return column->rows.count * column->team->qr.width;
}

static ts_view ones(const Team *team) {
    return ts_repeat(ts_strided(team->one, 0, team->members, 0), 1, 0);
}

// A column's norm, after it has been multiplied by `factor`, `times` times.
typedef struct {
    ts_word value;
    bool is_zero;
    float factor;
    int times;
} Norm;

// Squares that would overflow or lose their digits are taken again, of the column scaled.
static Norm norm_of(ts_task *task, const Member *member, const Column *column) {
    enum { MOST_TIMES = 3 };
    const Team *team = member->team;
    ts_view x = column_of(column, team->y);
    for (Norm norm = {0};; norm.times++) {
        ts_store(task, team->squares, member->index, ts_dot(task, x, x));
        ts_barrier_wait(task, team->barrier);
        ts_word sum = ts_dot(task, ts_range(team->squares, 0, team->members), ones(team));
        norm.is_zero = ts_is_greater(task, ts_constant(task, 0x1p-50F), sum);
        bool is_huge = ts_is_greater(task, sum, ts_constant(task, 0x1p50F));
        if ((!norm.is_zero && !is_huge) || norm.times == MOST_TIMES) {
            norm.value = ts_sqrt(task, sum);
            return norm;
        }
        norm.factor = is_huge ? 0x1p-45F : 0x1p45F;
        TS_APPLY(task, words_of(column), TS_MUL, ts_in(x), ts_in(x),
                 ts_each(ts_constant(task, norm.factor)));
        ts_barrier_wait(task, team->barrier);
    }
}

// v = x / beta - e, with LAPACK's sign of beta, which never cancels. Returns beta.
static ts_word form_v(ts_task *task, const Column *column, Norm norm) {
    const Team *team = column->team;
    ts_word beta = norm.value;
    if (!ts_is_greater(task, (ts_word){0}, ts_load(task, team->y, column->diagonal)))
        beta = ts_neg(task, beta);
    // The column has been scaled, so the reciprocal is in range.
    ts_word reciprocal = ts_div(task, ts_constant(task, 1), beta);
    TS_APPLY(task, words_of(column), TS_MUL, ts_in(column_of(column, team->v)),
             ts_in(column_of(column, team->y)), ts_each(reciprocal));
    if (column->has_diagonal)
        ts_store(task, team->v, column->diagonal,
                 ts_sub(task, ts_load(task, team->v, column->diagonal), ts_constant(task, 1)));
    for (int i = 0; i < norm.times; i++)
        beta = ts_mul(task, beta, ts_constant(task, 1 / norm.factor));
    return beta;
}

// The reflection is I - k v v*, where k = -1 / v[0]. Stores the conjugate of k.
static void store_factor(ts_task *task, const Column *column, ts_view to) {
    int64_t width = column->team->qr.width;
    ts_word top[2], divisor = {0};
    for (int64_t part = 0; part < width; part++) {
        top[part] = ts_load(task, column->team->v, column->diagonal + part);
        divisor = ts_fms(task, top[part], top[part], divisor);
    }
    for (int64_t part = 0; part < width; part++)
        ts_store(task, to.buffer, to.offset + part, ts_div(task, top[part], divisor));
}

// The columns to the right are what is left to factor, and those to the left are y so far: both
// take the same reflection. This column becomes k v, as it would from 0 and a product of -1.
static void reflect_panel(ts_task *task, const Member *member, const Column *column) {
    const Team *team = member->team;
    int64_t width = team->qr.width, words = column->columns * width;
    ts_view v = column_of(column, team->v);
    ts_view panel = rows_of(column, team->y, (ts_span){0, column->columns});
    multiply_adjoint(task, member,
                     ts_matrix(team->partials, member->index * words, 1, words, words), v, panel);
    ts_barrier_wait(task, team->barrier);

    ts_view sums = ts_matrix(member->row, 0, 1, words, words);
    ts_view factor = ts_matrix(member->row, words, 1, width, width);
    ts_block_multiply(task, sums, TS_SET, ones(team),
                      ts_matrix(team->partials, 0, team->members, words, words));
    for (int64_t part = 0; part < width; part++)
        ts_store(task, member->row, column->number * width + part,
                 ts_constant(task, part ? 0 : -1));
    TS_APPLY(task, words_of(column), TS_MOVE, ts_in(column_of(column, team->y)), zero);
    store_factor(task, column, factor);
    householder_subtract(task, member, panel, v, householder_project(task, member, factor, sums));
}

// The diagonal's row is now a row of r. In y, the later columns are zero there.
static void finish_row(ts_task *task, const Column *column, ts_word beta) {
    const Team *team = column->team;
    int64_t width = team->qr.width, words = (column->columns - column->number - 1) * width;
    ts_operand rest = ts_in(ts_range(team->y, column->diagonal + width, words));
    const ts_step steps[] = {
        TS_STEP(TS_MOVE, ts_in(ts_range(team->triangle, column->diagonal + width, words)), rest),
        TS_STEP(TS_MOVE, rest, zero),
    };
    ts_stream(task, words, steps, TS_COUNT(steps));
    ts_store(task, team->triangle, column->diagonal, beta);
}

void householder_factor(ts_task *task, const Member *member, int64_t rows, int64_t columns) {
    const Team *team = member->team;
    ts_span share = ts_share(rows, team->members, member->index);
    for (int64_t j = 0; j < columns; j++) {
        Column column = {team,
                         j,
                         columns,
                         qr_between(ts_larger(share.first, j), ts_end(share)),
                         j * (team->panel + 1) * team->qr.width,
                         j >= share.first && j < ts_end(share)};
        Norm norm = norm_of(task, member, &column);
        ts_word beta = {0};
        if (norm.is_zero) {
            TS_APPLY(task, words_of(&column), TS_MOVE, ts_in(column_of(&column, team->v)), zero);
            ts_barrier_wait(task, team->barrier);
        } else {
            beta = form_v(task, &column, norm);
            reflect_panel(task, member, &column);
        }
        if (column.has_diagonal)
            finish_row(task, &column, beta);
    }
}
