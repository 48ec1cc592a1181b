#include "kernels/matmul/estimate.h"

#include "kernels/matmul/product.h"

#include <math.h>

static Traffic traffic_of(ts_plan *plan, ts_patch whole) {
    enum { MANY = 1024 };
    ts_number_type type = ts_buffer_type(whole.buffer);
    double number_bytes = (double)ts_bytes_of(type, MANY) / MANY;
    return (Traffic){whole.columns, number_bytes * (double)whole.parts,
                     number_bytes * (double)ts_ddr_run_numbers(plan, type, whole.pitch)};
}

Estimator matmul_estimator(ts_plan *plan, const Matmul *p) {
    return (Estimator){p,
                       ts_machine_of(plan),
                       ts_rates_of(plan),
                       traffic_of(plan, p->a.whole),
                       traffic_of(plan, p->b.whole),
                       traffic_of(plan, p->c)};
}

// The loads that bring a PE some lines of an operand once.
static double loads_of(const Estimator *estimator, const Operand *operand, int64_t lines,
                       double terms) {
    double elements_each = estimator->rates.access_bytes / estimator->a.element_bytes;
    return operand->terms_are_rows ? terms * ceil((double)lines / elements_each)
                                   : (double)lines * ceil(terms / elements_each);
}

double estimate_block_step(const Estimator *estimator, Extent block, double terms) {
    enum { EDGE_IN_REGISTERS = 8 };
    const Matmul *p = estimator->problem;
    const ts_machine *machine = estimator->machine;
    int64_t a_passes = matmul_passes(p, &p->a, block.rows);
    int64_t b_passes = matmul_passes(p, &p->b, block.columns);
    Extent sums = {block.rows * p->parts / a_passes, block.columns * p->parts / b_passes};
    if (machine->matrix_rows)
        sums = (Extent){size_rounded_up(sums.rows, machine->matrix_rows),
                        size_rounded_up(sums.columns, machine->matrix_columns)};

    const ts_rates *rates = &estimator->rates;
    double products = machine->matrix_rows ? rates->matrix_products : rates->vector_products;
    double each_term = (double)(sums.rows * sums.columns) / products;
    int64_t edge = ts_larger(EDGE_IN_REGISTERS, machine->matrix_rows);
    double loads =
        loads_of(estimator, &p->a, block.rows, terms) * (double)ts_divide_up(sums.columns, edge) +
        loads_of(estimator, &p->b, block.columns, terms) * (double)ts_divide_up(sums.rows, edge);
    // The sums are read and written at every step. Too few of them wait for their own last terms.
    double sum_accesses = 2 * (double)sums.rows *
                          ceil((double)ts_bytes_of(p->sum_type, block.columns * p->parts) /
                               estimator->rates.access_bytes);
    double depth = (double)rates->matrix_depth;
    double arithmetic = machine->matrix_rows
                            ? ceil(terms / depth) * depth * each_term
                            : terms * fmax(each_term, (double)machine->accumulators);
    double pass = fmax(arithmetic + sum_accesses / 2, loads + sum_accesses);
    return (double)(a_passes * b_passes) * (pass + estimator->rates.loop_cycles);
}

double estimate_block_end(const Estimator *estimator, Extent block) {
    if (estimator->problem->parts == 1)
        return 0;
    return estimator->rates.loop_cycles + 2 * (double)(block.rows * block.columns);
}

Load estimate_load(const Estimator *estimator, const Traffic *traffic, Extent piece) {
    double run = (double)piece.columns * traffic->element_bytes, bytes = (double)piece.rows * run;
    if (piece.columns == traffic->row_elements)
        return (Load){bytes, bytes};
    double burst = estimator->rates.burst_bytes;
    return (Load){bytes,
                  (double)piece.rows * fmax(ceil(run / burst) * burst, traffic->least_run_bytes)};
}

Load estimate_operand_load(const Estimator *estimator, const Operand *operand, int64_t lines,
                           int64_t terms) {
    const Traffic *traffic = operand == &estimator->problem->a ? &estimator->a : &estimator->b;
    Extent piece = operand->terms_are_rows ? (Extent){terms, lines} : (Extent){lines, terms};
    return estimate_load(estimator, traffic, piece);
}

double estimate_ddr_cycles(const Estimator *estimator, Load load) {
    double peak = estimator->rates.ddr_bytes;
    return peak > 0 ? load.ddr_bytes / (ESTIMATED_DDR_EFFICIENCY * peak) : 0;
}
