// Where the factors of each product lie.
#include "kernels/matmul/matmul.h"
#include "kernels/matmul/shapes.h"

static Operand operand_of(ts_plan *plan, const Matmul *p, bool is_b) {
    const char *name = is_b ? "b" : "a";
    int64_t op = ts_integer(plan, is_b ? "problem.op_b" : "problem.op_a");
    bool is_transposed = op != OP_NONE && ts_tensor_shape(plan, name).rank > 1;
    Operand operand = {
        .matrices = 1,
        .terms_are_rows = is_b != is_transposed,
        .is_conjugate = op == OP_ADJOINT,
        .batch_axes = matmul_batch_axes(plan),
    };
    ts_shape own = matmul_leading_axes(plan, name);
    for (int back = 1; back <= ts_smaller(own.rank, operand.batch_axes.rank); back++) {
        int64_t size = own.sizes[own.rank - back];
        operand.strides[operand.batch_axes.rank - back] = size > 1 ? operand.matrices : 0;
        operand.matrices *= size;
    }
    int64_t lines = is_b ? p->n : p->m;
    int64_t rows = operand.terms_are_rows ? p->k : lines;
    int64_t columns = operand.terms_are_rows ? lines : p->k;
    operand.whole =
        ts_dense(ts_tensor_buffer(plan, name), operand.matrices * rows, columns, p->parts);
    return operand;
}

Matmul matmul_of(ts_plan *plan) {
    Matmul p = {
        .batch = ts_integer(plan, "problem.batch"),
        .m = ts_integer(plan, "problem.m"),
        .n = ts_integer(plan, "problem.n"),
        .k = ts_integer(plan, "problem.k"),
        .parts = 1 + ts_integer(plan, "problem.complex"),
        .type = ts_type_of(plan, "problem.type"),
        .output_type = ts_type_of(plan, "problem.output_type"),
    };
    p.sum_type =
        ts_is_integer(p.type) ? ts_sum_type(p.type, p.k, 2) : ts_type_of(plan, "problem.sum_type");
    p.a = operand_of(plan, &p, false);
    p.b = operand_of(plan, &p, true);
    p.c = ts_dense(ts_tensor_buffer(plan, "c"), p.batch * p.m, p.n, p.parts);
    if (p.b.matrices == 1 && !p.a.terms_are_rows) {
        p.m *= p.batch;
        p.batch = p.a.matrices = 1;
    }
    return p;
}

int64_t operand_matrix(const Operand *operand, int64_t product) {
    int64_t matrix = 0;
    for (int axis = operand->batch_axes.rank; axis-- > 0;) {
        matrix += product % operand->batch_axes.sizes[axis] * operand->strides[axis];
        product /= operand->batch_axes.sizes[axis];
    }
    return matrix;
}

ts_region operand_region(const Operand *operand, int64_t matrix, ts_span lines, ts_span terms) {
    ts_region region =
        operand->terms_are_rows ? (ts_region){terms, lines} : (ts_region){lines, terms};
    region.rows.first += matrix * (operand->whole.rows / operand->matrices);
    return region;
}
