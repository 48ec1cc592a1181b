#include "kernels/matmul/stream_array.h"

#include "kernels/common/systolic_array.h"
#include "models/include/driver.h"

#include <inttypes.h>
#include <math.h>

// ---- Copies ----

// How many arrays fit across and down, each with its memory tiles on the grid.
static Grid room_for_copies(ts_plan *plan, int64_t r) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t most = machine->tiles / (r * (r + 2));
    if (machine->has_dma || !machine->clusters)
        return (Grid){ts_larger(most, 1), 1};
    Grid room = {1, 1};
    while (room.across < most && ts_fits(plan, 1, (room.across + 1) * (r + 1), r + 1))
        room.across++;
    while ((room.down + 1) * room.across <= most &&
           ts_fits(plan, 1, r + 1, (room.down + 1) * (r + 1)))
        room.down++;
    return room;
}

// A machine of no fixed size gets about as many tiles as one array of the usual edge has.
static int64_t default_copies(ts_plan *plan, const Matmul *p, int64_t r) {
    enum { USUAL_TILES = 80 };
    Grid room = room_for_copies(plan, r);
    int64_t most = room.down * room.across;
    if (!ts_machine_of(plan)->clusters)
        most = ts_larger(USUAL_TILES / (r * (r + 2)), 1);
    return ts_smaller(most, p->batch);
}

// ---- The block ----

// A rough time for each term of a product. A tile waits for each element of a block, and then
// multiplies and adds. A memory tile misses in its cache whenever it starts on new lines.
static int64_t cycles_of_term(const Matmul *p, int64_t r, int64_t block) {
    enum { ELEMENT_CYCLES = 4, MISS_CYCLES = 24 };
    int64_t down = ts_divide_up(p->m, r * block), across = ts_divide_up(p->n, r * block);
    int64_t rows = ts_smaller(block, p->m), columns = ts_smaller(block, p->n);
    int64_t phase =
        ELEMENT_CYCLES * ts_larger(rows, columns) + 2 * p->parts * p->parts * rows * columns;
    return down * across * phase + MISS_CYCLES * ts_larger(down, across);
}

// Blocks read the factors less often, which only matters if they come from DDR. A plain square
// product is the paper's case, and keeps the paper's single words.
static int64_t block_in_registers(ts_plan *plan, const Matmul *p, int64_t r) {
    bool is_square = p->batch == 1 && p->m == p->n && p->k == p->n;
    if ((is_square && matmul_is_plain(p)) || !(ts_rates_of(plan).ddr_bytes > 0))
        return 1;
    int64_t best = 1;
    for (int64_t block = 2;; block++) {
        int64_t numbers = block * block * p->parts;
        int64_t words =
            2 * ts_words_of(p->type, numbers) + ts_words_of(p->sum_type, numbers * p->parts);
        if (p->parts == 2)
            words += ts_words_of(p->output_type, numbers);
        if (words > ts_machine_of(plan)->register_words)
            return best;
        if (cycles_of_term(p, r, block) < cycles_of_term(p, r, best))
            best = block;
    }
}

static int64_t block_in_scratchpad(const ts_machine *machine, const Matmul *p, int64_t r,
                                   int64_t copies) {
    // No PE has more blocks than this in its rings.
    int64_t pes = ts_smaller(machine->pes_per_cluster, copies * r * (r + 2));
    int64_t blocks = (ts_larger(15, 2 * r + 3) + 2 * (p->parts - 1)) * p->parts * pes;
    int64_t block = ts_smaller(32, ts_divide_up(ts_larger(p->m, p->n), r));
    while (block > 1 &&
           blocks * (ts_words_of(p->sum_type, block * block) + 8) > machine->scratchpad_words)
        block /= 2;
    return block;
}

// ---- The edge ----

// Roughly. On wires, every phase takes as long. With DMA, a west tile waits for a transfer for each
// block that it sends or stores, so blocks must be large.
static double cycles_of_busiest(ts_plan *plan, const Matmul *p, int64_t r) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t copies = ts_given_or(plan, "mapping.arrays", default_copies(plan, p, r));
    int64_t block = machine->has_dma ? block_in_scratchpad(machine, p, r, copies) : 1;
    double phases = (double)(ts_divide_up(p->batch, copies) * ts_divide_up(p->m, r * block) *
                             ts_divide_up(p->n, r * block));
    if (!machine->has_dma)
        return phases;
    ts_rates rates = ts_rates_of(plan);
    int64_t sums = p->parts * p->parts * ts_smaller(block, p->m) * ts_smaller(block, p->n);
    double compute = (double)(sums * p->k) / fmax(rates.vector_products, rates.matrix_products);
    double transfers = (double)(ts_divide_up(p->k, block) + r) * rates.transfer_cycles;
    return phases * fmax(compute, transfers);
}

// The largest array that fits, unless several smaller ones waste fewer tiles on a batch.
static int64_t default_r(ts_plan *plan, const Matmul *p) {
    int64_t best = ts_smaller(ts_larger(p->m, p->n), ts_machine_of(plan)->clusters ? 128 : 8);
    int64_t copies = ts_given_or(plan, "mapping.arrays", 1);
    for (; best > 1; best--) {
        Grid room = room_for_copies(plan, best);
        if (systolic_array_fits(plan, best, best) && room.down * room.across >= copies)
            break;
    }
    for (int64_t r = best - 1; p->batch > 1 && r > 0; r--)
        if (cycles_of_busiest(plan, p, r) < cycles_of_busiest(plan, p, best))
            best = r;
    return best;
}

// ---- The array ----

static void expect_types(ts_plan *plan, const Matmul *p) {
    if (ts_block_of(p->type) > 1 || ts_block_of(p->output_type) > 1)
        ts_refuse(plan, ts_block_of(p->type) > 1 ? "problem.type" : "problem.output_type",
                  "block floating point needs the blocked style, on a machine with DMA: the stream "
                  "style has float32, float16, bfloat16, int32, int16, int8 and uint8");
    if (matmul_narrows_sums(p))
        ts_refuse(plan, "problem.sum_type", "the stream style keeps its sums in float32");
}

static void choose_copies(ts_plan *plan, Array *array) {
    const Matmul *p = &array->problem;
    Grid room = room_for_copies(plan, array->r);
    int64_t copies = ts_choose(plan, "mapping.arrays", default_copies(plan, p, array->r));
    if (copies > room.down * room.across)
        ts_refuse(plan, "mapping.arrays",
                  "mapping.arrays is %" PRId64 ", but there is room for %" PRId64
                  " with r = %" PRId64,
                  copies, room.down * room.across, array->r);
    if (copies > p->batch)
        ts_refuse(plan, "mapping.arrays",
                  "mapping.arrays is %" PRId64
                  ", but each needs a product of its own, so it must be at most %" PRId64
                  " (matrices of a that share one b make one product)",
                  copies, p->batch);
    array->copies = copies;
    array->copies_across = room.across;
}

const Array *matmul_array_new(ts_plan *plan) {
    Array *array = ts_host_memory(plan, 1, sizeof *array);
    const Matmul *p = &array->problem;
    array->problem = matmul_of(plan);
    expect_types(plan, p);
    int64_t r = array->r = ts_choose(plan, "mapping.r", default_r(plan, p));
    systolic_array_expect_tiles(plan, r * r, 2 * r);
    choose_copies(plan, array);
    const ts_machine *machine = ts_machine_of(plan);
    array->block = ts_choose(plan, "mapping.block",
                             machine->has_dma ? block_in_scratchpad(machine, p, r, array->copies)
                                              : block_in_registers(plan, p, r));
    array->phases =
        (Grid){ts_divide_up(p->m, r * array->block), ts_divide_up(p->n, r * array->block)};
    array->steps = ts_divide_up(p->k, array->block);
    array->overlaps = array->block == 1 || machine->has_dma;
    return array;
}
