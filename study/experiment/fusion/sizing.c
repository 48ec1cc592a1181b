#include "study/experiment/fusion/sizing.h"

#include "study/experiment/fusion/estimate.h"
#include "study/experiment/fusion/rooms.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const Chain *chain;
    int64_t free_bytes;
    bool is_thorough; // it shrinks even what seems never to fit
    StripTable *best;
    double least_cycles;
    // Of those that did not fit, the one that came nearest.
    GError *misfit;
    int64_t least_bytes;
} Sizer;

typedef struct {
    double cycles; // infinite if it does not fit
    Footprint footprint;
} Outcome;

static uint64_t bit(int place) {
    return UINT64_C(1) << place;
}

// Adds the ends that these make necessary: every other stage must have a reader in its own loop.
static uint64_t with_forced_ends(const Chain *chain, uint64_t ends) {
    uint64_t loop = 0;
    for (int place = chain->count; place-- > 0;) {
        bool is_last = place + 1 == chain->count;
        Clusters own = clusters_of(chain->stages[place].stage);
        Clusters next = is_last ? own : clusters_of(chain->stages[place + 1].stage);
        if (!(chain->stages[place].readers & loop) || own.first != next.first ||
            own.count != next.count)
            ends |= bit(place);
        loop = (ends & bit(place) ? 0 : loop) | bit(place);
    }
    return ends;
}

// Where a line buffer may do better than a shared room. A conversion stays with its reader.
static uint64_t optional_ends(const Chain *chain) {
    uint64_t ends = 0;
    for (int place = 0; place < chain->count; place++)
        if (chain_is_turned(chain, place) || chain_is_reshaped(chain, place))
            ends |= bit(chain->stages[place].converted ? chain->stages[place].sources[0] : place);
    return ends;
}

static void describe_misfit(const StripTable *table, Footprint footprint, int64_t free_bytes,
                            GError **error) {
    int place = footprint.largest;
    ts_patch whole = chain_output(&table->chain, place);
    bool is_line_buffer =
        2 * footprint.line_buffer_bytes > footprint.bytes && strip_table_last_reader(table, place);
    ts_region part =
        (is_line_buffer ? round_part(table, place, 0) : strip_part(table, place, 0))->computed;
    bool has_whole_rows = part.columns.count == whole.columns;
    error_set(error, STATUS_BAD_INPUT,
              "stage '%s' must hold %" PRId64 " of its %" PRId64 " rows at once, with %s%" PRId64
              " elements of its last axis, and so the group needs %" PRId64
              " bytes of a scratchpad that has %" PRId64 " free",
              chain_name(&table->chain, place), part.rows.count, whole.rows,
              has_whole_rows ? "all " : "", part.columns.count, footprint.bytes, free_bytes);
}

static Outcome try_cuts(Sizer *sizer, Cuts cuts) {
    g_autoptr(StripTable) table =
        strip_table_new(sizer->chain, cuts, sizer->misfit ? NULL : &sizer->misfit);
    if (!table)
        return (Outcome){INFINITY, {.bytes = INT64_MAX}};
    Outcome outcome = {INFINITY, rooms_footprint(table)};
    if (outcome.footprint.bytes <= sizer->free_bytes) {
        outcome.cycles = estimate_fused_cycles(table);
    } else if (outcome.footprint.bytes < sizer->least_bytes) {
        sizer->least_bytes = outcome.footprint.bytes;
        g_clear_error(&sizer->misfit);
        describe_misfit(table, outcome.footprint, sizer->free_bytes, &sizer->misfit);
    }
    if (outcome.cycles < sizer->least_cycles) {
        g_clear_pointer(&sizer->best, strip_table_free);
        sizer->best = g_steal_pointer(&table);
        sizer->least_cycles = outcome.cycles;
    }
    return outcome;
}

// All further halvings together save about as much as the last one did.
static bool seems_never_to_fit(const Sizer *sizer, Footprint before, Footprint after) {
    enum { MARGIN = 4 };
    int64_t saved = before.bytes - after.bytes;
    return !sizer->is_thorough && !after.line_buffer_bytes && saved > 0 &&
           before.bytes < INT64_MAX && after.bytes - MARGIN * saved > sizer->free_bytes;
}

// Halves one size, if that saves room. It may take two halvings, since one round needs only one
// copy of a line buffer.
static bool shrink(Sizer *sizer, Cuts *cuts, int64_t *size, Outcome *outcome) {
    static const double least_saving = 0.03;
    int64_t before = *size;
    for (int64_t divisor = 2; divisor <= 4 && *size > 1; divisor *= 2) {
        *size = MAX(before / divisor, 1);
        Outcome smaller = try_cuts(sizer, *cuts);
        if (seems_never_to_fit(sizer, outcome->footprint, smaller.footprint))
            break;
        double saving = 1 - (double)smaller.footprint.bytes / (double)outcome->footprint.bytes;
        if (saving >= least_saving || isfinite(smaller.cycles)) {
            *outcome = smaller;
            return true;
        }
    }
    *size = before;
    return false;
}

// Returns the time of the first sizes that fit. What takes the most room shrinks first.
static double shrink_to_fit(Sizer *sizer, Cuts *cuts) {
    Outcome outcome = try_cuts(sizer, *cuts);
    for (bool has_shrunk = true; has_shrunk && isinf(outcome.cycles);) {
        Footprint needed = outcome.footprint;
        bool rounds_first = needed.line_buffer_bytes > needed.bytes / 2;
        has_shrunk = (rounds_first && shrink(sizer, cuts, &cuts->round_elements, &outcome)) ||
                     shrink(sizer, cuts, &cuts->strip_elements, &outcome) ||
                     (!rounds_first && needed.line_buffer_bytes &&
                      shrink(sizer, cuts, &cuts->round_elements, &outcome));
    }
    return outcome.cycles;
}

// Doubles one size while that pays, or else halves it.
static double climb(Sizer *sizer, Cuts *cuts, int64_t *size, double cycles) {
    static const double least_gain = 0.005;
    int64_t start = *size, largest = strip_table_largest_tensor(sizer->chain);
    double first_cycles = cycles;
    for (int grows = 1; grows >= 0 && cycles == first_cycles; grows--) {
        *size = start;
        for (int64_t before = *size; grows ? before < largest : before > 1; before = *size) {
            *size = grows ? 2 * before : before / 2;
            double next = try_cuts(sizer, *cuts).cycles;
            // A size below one cell of some stage, such as a matrix, gives the same strips.
            if (grows && next == cycles)
                continue;
            if (next > (1 - least_gain) * cycles) {
                *size = before;
                break;
            }
            cycles = next;
        }
    }
    return cycles;
}

// With several strips for each cluster, and enough in each for all its PEs.
static int64_t first_strip_elements(const Chain *chain) {
    enum { STRIPS_EACH = 8, LEAST_FOR_A_PE = 64, MOST_FOR_A_PE = 1024 };
    int64_t pes = chain_machine(chain)->pes_per_cluster;
    int64_t share =
        strip_table_largest_tensor(chain) / (STRIPS_EACH * (int64_t)chain_clusters(chain).count);
    int64_t elements = CLAMP(share, LEAST_FOR_A_PE * pes, MOST_FOR_A_PE * pes);
    return (int64_t)exp2(floor(log2((double)elements)));
}

// A corner turn needs a matrix whole.
static int64_t first_round_elements(const Chain *chain, int64_t strip_elements) {
    int64_t elements = strip_elements * chain_clusters(chain).count;
    for (int place = 0; place < chain->count; place++) {
        const ts_fusion *fusion = chain_fusion(chain, place);
        ts_patch output = chain_output(chain, place);
        if (fusion->turns && fusion->run_rows && chain->stages[place].sources[0] != OUTSIDE)
            elements = round_up(elements, divide_up(strip_table_largest_tensor(chain),
                                                    divide_up(output.rows, fusion->run_rows)));
    }
    return elements;
}

static void search(Sizer *sizer, uint64_t ends, StripShape shape) {
    Cuts cuts = {ends, shape, .strip_elements = first_strip_elements(sizer->chain)};
    cuts.round_elements = first_round_elements(sizer->chain, cuts.strip_elements);
    double cycles = shrink_to_fit(sizer, &cuts);
    if (isinf(cycles))
        return;
    cycles = climb(sizer, &cuts, &cuts.strip_elements, cycles);
    if (__builtin_popcountll(ends) == 1)
        return;
    // Other rounds may want other strips.
    double with_rounds = climb(sizer, &cuts, &cuts.round_elements, cycles);
    if (with_rounds < cycles)
        climb(sizer, &cuts, &cuts.strip_elements, with_rounds);
}

static void search_all(Sizer *sizer) {
    const Chain *chain = sizer->chain;
    uint64_t fewest = with_forced_ends(chain, 0),
             most = with_forced_ends(chain, optional_ends(chain));
    StripShape last_shape = STRIPS_OF_ROWS;
    for (int place = 0; place < chain->count; place++)
        last_shape = chain_fusion(chain, place)->turns ? STRIPS_OF_COLUMNS : last_shape;
    for (StripShape shape = STRIPS_OF_ROWS; shape <= last_shape; shape++) {
        search(sizer, fewest, shape);
        if (most != fewest && shape != STRIPS_OF_COLUMNS)
            search(sizer, most, shape);
    }
}

StripTable *sizing_choose(const Chain *chain, int64_t free_bytes, double *cycles, GError **error) {
    Sizer sizer = {chain, free_bytes, .least_cycles = INFINITY, .least_bytes = INT64_MAX};
    search_all(&sizer);
    // Small strips make large tables, which are slow. So they are tried only if nothing else fits.
    if (!sizer.best) {
        sizer.is_thorough = true;
        search_all(&sizer);
    }
    *cycles = sizer.least_cycles;
    if (!sizer.best)
        g_propagate_error(error, g_steal_pointer(&sizer.misfit));
    g_clear_error(&sizer.misfit);
    return sizer.best;
}
