#include "kernels/common/triangular_whole.h"

#include "models/include/driver.h"

#include <inttypes.h>

static int64_t pes_that_fit(const ts_machine *machine, WholeRoom room, int64_t buffers,
                            int64_t matrices) {
    enum { ALIGNMENT_WORDS = 8, ROOMS = 3 };
    int64_t words = buffers * (matrices * room.matrix_words + ROOMS * ALIGNMENT_WORDS) +
                    room.scratch_words + TS_MAX_STRIP_SCRATCH * ALIGNMENT_WORDS;
    return ts_smaller(machine->pes_per_cluster, machine->scratchpad_words / words);
}

int64_t whole_pes(const ts_machine *machine, WholeRoom room) {
    return pes_that_fit(machine, room, 1, 1);
}

// Enough to be worth a transfer's set-up, while each PE has enough strips to share them out evenly.
static int64_t default_matrices(const ts_machine *machine, WholeRoom room, int64_t buffers,
                                int64_t batch) {
    enum { STRIP_WORDS = 1024, STRIPS_PER_PE = 8 };
    int64_t matrices =
        ts_smaller(STRIP_WORDS / room.matrix_words, batch / (STRIPS_PER_PE * machine->tiles));
    while (matrices > 1 &&
           pes_that_fit(machine, room, buffers, matrices) < machine->pes_per_cluster)
        matrices /= 2;
    return ts_larger(matrices, 1);
}

void whole_plan(ts_plan *plan, ts_fusion fusion, int64_t width, WholeRoom room) {
    static const char *const unfused_keys[] = {"matrices", "width", "buffers", NULL};
    static const char *const panel_keys[] = {"mapping.chunk"};
    const ts_machine *machine = ts_machine_of(plan);
    ts_note_unused(plan, panel_keys, TS_COUNT(panel_keys), "the mapping by panels");
    fusion.unused_keys = unfused_keys;
    ts_offer_fusion(plan, fusion);
    ts_strip_loop loop = fusion.loop;

    // A second buffer is not worth a PE.
    bool has_room_for_two = pes_that_fit(machine, room, 2, 1) == whole_pes(machine, room);
    int64_t buffers = ts_choose(plan, "mapping.buffers", has_room_for_two ? 2 : 1);
    int64_t batch = loop.output.whole.rows / loop.height;
    int64_t matrices = ts_smaller(
        ts_choose(plan, "mapping.matrices", default_matrices(machine, room, buffers, batch)),
        batch);
    loop.height *= matrices;
    loop.width = width;

    int64_t strips =
        ts_divide_up(batch, matrices) * ts_divide_up(loop.output.whole.columns, loop.width);
    int64_t pes = ts_larger(pes_that_fit(machine, room, buffers, matrices), 1);
    for (int64_t cluster = 0; cluster < machine->clusters; cluster++) {
        ts_span own = ts_share(strips, machine->clusters, cluster);
        for (int64_t pe = 0; pe < ts_smaller(pes, own.count); pe++) {
            loop.strips = ts_within(own, ts_share(own.count, pes, pe));
            ts_lone_pe_new(plan, (ts_team_def){&loop, .cluster = cluster, .buffers = buffers},
                           "worker_%" PRId64 "_%" PRId64, cluster, pe);
        }
    }
}
