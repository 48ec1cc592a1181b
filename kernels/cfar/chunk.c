#include "kernels/cfar/chunk.h"

#include "kernels/cfar/detector.h"
#include "kernels/common/given_keys.h"
#include "kernels/common/loop_estimate.h"
#include "kernels/common/sizes.h"

#include <math.h>

// How many PEs a cluster's scratchpad has room for, with room to align each buffer.
static int64_t pes_with_room(const ts_machine *machine, const Cfar *cfar, Strips strips,
                             int64_t buffers) {
    int64_t rooms = strips.height * strips.width + SIZE_ALIGNMENT_WORDS;
    for (int i = 0; i < CFAR_SOURCES; i++) {
        int64_t cells = cfar_source_cells(cfar, strips, i);
        rooms += cells ? cells * cfar->parts + SIZE_ALIGNMENT_WORDS : 0;
    }
    int64_t scratch = cfar_detector_words(cfar, strips.height, strips.width) +
                      (int64_t)CFAR_BUFFERS * SIZE_ALIGNMENT_WORDS;
    return machine->scratchpad_words / (buffers * rooms + scratch);
}

int64_t cfar_workers(const ts_machine *machine, const Cfar *cfar, Strips strips, int64_t buffers) {
    int64_t room = ts_larger(pes_with_room(machine, cfar, strips, buffers), 1);
    return ts_smaller(ts_smaller(machine->tiles, machine->clusters * room), strips.count);
}

// A power of two that gives each PE a few strips, each large beside its halo.
static int64_t usual_chunk(const ts_machine *machine, const Cfar *cfar, int64_t buffers) {
    enum { STRIPS_EACH = 4, USUAL = 512, MOST = 4096, REACHES = 16 };
    int64_t reach = cfar->across.reach;
    int64_t share = cfar->across.length * cfar->rows / machine->tiles, chunk = 1;
    while (chunk < ts_smaller(USUAL, share) || (chunk < MOST && 2 * chunk * STRIPS_EACH <= share) ||
           chunk < ts_smaller(REACHES * reach, ts_larger(share, reach)))
        chunk *= 2;
    // Once it is mostly halo, it is better to do with fewer PEs.
    while (chunk > 1 && pes_with_room(machine, cfar, cfar_strips(cfar, chunk), buffers) <
                            (chunk > 4 * reach ? machine->pes_per_cluster : 1))
        chunk /= 2;
    return chunk;
}

// Of the moving sums in two dimensions, with those that add the boxes up.
static double box_passes(const Cfar *cfar) {
    enum { ADDING_UP = 3 };
    const int64_t lengths[] = {cfar->down.window, 2 * cfar->down.guard + 1, cfar->across.window,
                               cfar->across.reach};
    double passes = ADDING_UP;
    for (int i = 0; i < TS_COUNT(lengths); i++)
        passes += floor(log2((double)ts_larger(lengths[i], 1)));
    return passes;
}

// A pass over neighbouring cells has the PE's lanes. One that strides takes a cycle for each
// access.
static double block_cycles(const ts_rates *rates, const Cfar *cfar, int64_t rows, int64_t gates) {
    enum { ACCESSES = 3, WORD_BYTES = 4, LOOPS = 8 };
    double in_pass =
        fmax(0.5 / rates->vector_products, ACCESSES * WORD_BYTES / rates->access_bytes);
    double cells = (double)(rows * gates), pitch = (double)(gates + 2 * cfar->across.reach);
    double powers = (double)(rows + 2 * cfar->down.reach) * pitch;
    double loop = rates->loop_cycles + ACCESSES * rates->chain_cycles;
    double cycles = powers * (cfar->parts == 2 ? 2 : in_pass) + 2 * cells * in_pass + LOOPS * loop;
    if (cfar->method == CFAR_OS)
        return cycles + (double)cfar_training_cells(cfar) * (cells * in_pass + rates->chain_cycles);
    if (!cfar_has_two_axes(cfar))
        return cycles + ACCESSES * powers;
    return cycles + box_passes(cfar) * ((double)(rows + cfar->down.reach) * pitch * in_pass + loop);
}

// Along one axis. What a window wraps round to is fetched too.
static int64_t fetched_length(const CfarAxis *axis, int64_t own) {
    if (own >= axis->length)
        return own;
    int64_t reached = own + 2 * axis->reach;
    return axis->edges == CFAR_WRAP ? reached : ts_smaller(reached, axis->length);
}

static double estimate_cycles(ts_plan *plan, const ts_rates *rates, const Cfar *cfar, Strips strips,
                              int64_t buffers) {
    const ts_machine *machine = ts_machine_of(plan);
    if (!pes_with_room(machine, cfar, strips, buffers))
        return INFINITY;
    int64_t n = cfar->across.length, rows = ts_smaller(strips.height, cfar->down.length);
    int64_t blocks = strips.height / rows;
    int64_t fetched_rows = fetched_length(&cfar->down, strips.height);
    int64_t fetched_gates = fetched_length(&cfar->across, strips.width);
    LoopWork work = {
        .strips = strips.count,
        .pieces = 1,
        .teams = cfar_workers(machine, cfar, strips, buffers),
        .team_size = 1,
        .buffers = buffers,
        .compute_cycles = (double)blocks * block_cycles(rates, cfar, rows, strips.width),
        .gets = 1,
        .get_bytes = loop_estimate_bytes(plan, rates, cfar->type, fetched_rows,
                                         fetched_gates * cfar->parts, n * cfar->parts),
        .put_bytes = loop_estimate_bytes(plan, rates, ts_buffer_type(cfar->detections),
                                         strips.height, strips.width, n),
    };
    return loop_estimate_cycles(plan, rates, work);
}

// The usual one stands unless another seems better by more than the estimate may be wrong. Where
// DDR sets the pace, that is a larger one on fewer PEs, with less halo and longer rows.
int64_t cfar_default_chunk(ts_plan *plan, const Cfar *cfar, int64_t buffers) {
    enum { MOST = 1 << 16, STEPS = 8 };
    static const double least_gain = 0.1;
    ts_rates rates = ts_rates_of(plan);
    int64_t best = usual_chunk(ts_machine_of(plan), cfar, buffers);
    if (placement_is_given(plan))
        return best;
    double least =
        (1 - least_gain) * estimate_cycles(plan, &rates, cfar, cfar_strips(cfar, best), buffers);
    int64_t most = ts_smaller(cfar->rows * cfar->across.length, MOST);
    for (int64_t chunk = ts_larger(cfar->across.window, 1); chunk <= most;
         chunk += ts_divide_up(chunk, STEPS)) {
        double cycles = estimate_cycles(plan, &rates, cfar, cfar_strips(cfar, chunk), buffers);
        if (cycles < least) {
            best = chunk;
            least = cycles;
        }
    }
    return best;
}
