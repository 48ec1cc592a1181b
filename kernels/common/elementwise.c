// Which elements of its operands a strip of an element-wise kernel takes.
#include "kernels/common/elementwise.h"

// The output's columns that have an element of the operand.
static ts_span filled_columns(const Elementwise *work, const Operand *operand) {
    if (!operand->step)
        return (ts_span){0, work->output.columns};
    int64_t skipped = ts_larger(operand->first, 0);
    return (ts_span){ts_larger(-operand->first, 0),
                     ts_divide_up(operand->whole.columns - skipped, operand->step)};
}

// Just the elements for those columns.
static ts_patch used_part(const Elementwise *work, const Operand *operand) {
    ts_patch patch = operand->whole;
    patch.offset = ts_larger(operand->first, 0) * patch.step;
    patch.step *= operand->step;
    patch.columns = filled_columns(work, operand).count;
    return patch;
}

static ts_region needs(const void *context, int index, ts_region region) {
    const Elementwise *work = context;
    const Operand *operand = &work->operands[index];
    ts_span rows = region.rows, filled = filled_columns(work, operand);
    ts_span columns = ts_clip(region.columns, filled.first, ts_end(filled));
    columns.first -= filled.first;
    if (operand->rows) {
        const int64_t *taken = &operand->rows[rows.first];
        bool are_alike = rows.count > 1 && taken[0] == taken[1];
        rows = (ts_span){taken[0], are_alike ? 1 : rows.count};
    }
    return (ts_region){rows, columns};
}

static void compute(ts_task *task, const void *context, const ts_strip *strip) {
    const Elementwise *work = context;
    ts_patch result = strip->output;
    ts_span rows = {0, result.rows};
    int64_t before = filled_columns(work, &work->operands[0]).first - strip->region.columns.first;
    ts_span filled = {ts_smaller(ts_larger(before, 0), result.columns), strip->inputs[0].columns};
    ts_patch_clear(task, ts_crop(result, rows, (ts_span){0, filled.first}));
    ts_patch_clear(
        task, ts_crop(result, rows, (ts_span){ts_end(filled), result.columns - ts_end(filled)}));
    const ts_patch operands[] = {ts_broadcast(strip->inputs[0], rows.count),
                                 ts_broadcast(strip->inputs[1], rows.count)};
    if (filled.count)
        work->compute(task, work, ts_crop(result, rows, filled), operands);
}

void elementwise_plan(ts_plan *plan, Elementwise work) {
    Elementwise *kept = ts_host_memory(plan, 1, sizeof *kept);
    *kept = work;
    BandWork bands = {kept,
                      .output = work.output,
                      .run = work.run,
                      .products = work.products,
                      .takes_root = work.takes_root,
                      .needs = needs,
                      .compute = compute};
    for (int i = 0; i < work.operand_count; i++) {
        const int64_t *rows = work.operands[i].rows;
        bands.inputs[i] = used_part(&work, &work.operands[i]);
        bands.repeats_rows[i] = rows && work.run > 1 && rows[0] == rows[1];
    }
    bands_plan(plan, bands);
}
