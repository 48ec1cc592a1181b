// Rough times of the parts of a blocked multiply. They only rank mappings: a run's cycles come from
// its events.
#pragma once

#include "kernels/common/loop_estimate.h"
#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul.h"
#include "models/include/driver.h"

// The transfers of a, of b or of c.
typedef struct {
    int64_t row_elements; // of the tensor
    double element_bytes;
    double least_run_bytes; // DDR takes as long for a shorter run
} Traffic;

typedef struct {
    const Matmul *problem;
    const ts_machine *machine;
    ts_rates rates;
    Traffic a, b, c;
} Estimator;

// Bytes, and as many as DDR could have moved in their time.
typedef struct {
    double bytes, ddr_bytes;
} Load;

Estimator matmul_estimator(ts_plan *plan, const Matmul *p);

// For one PE to add that many terms to a block, and to finish it after its last.
double estimate_block_step(const Estimator *estimator, Extent block, double terms);
double estimate_block_end(const Estimator *estimator, Extent block);

// Of a piece of the tensor as it is stored.
Load estimate_load(const Estimator *estimator, const Traffic *traffic, Extent piece);
Load estimate_operand_load(const Estimator *estimator, const Operand *operand, int64_t lines,
                           int64_t terms);
double estimate_ddr_cycles(const Estimator *estimator, Load load);

static inline Load load_add(Load sum, double times, Load load) {
    return (Load){sum.bytes + times * load.bytes, sum.ddr_bytes + times * load.ddr_bytes};
}

// The estimates are too rough to tell closer times apart.
static inline bool estimate_is_clearly_less(double cycles, double other) {
    return cycles < 0.9 * other;
}
