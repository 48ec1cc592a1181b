// The transpose by strided DMA. A block comes in by rows and leaves by columns, so DDR sees long
// runs both ways, and only the scratchpad's banks see single elements.
#include "kernels/transpose/transpose.h"

#include "models/include/driver.h"
#include "models/include/tilesim_strips.h"

#include <inttypes.h>

// Each row of a block starts one bank further on, so that a column spreads over the banks.
enum { SKEW_WORDS = 16, SKEW_BYTES = 4 * SKEW_WORDS };

typedef struct {
    Transpose problem;
    int64_t rows, columns; // of a block of x
    int64_t pitch;         // of its rows in scratchpad
} Blocking;

// The blocks go down each matrix of x, and so along the rows of y.
static ts_region block_of_y(const void *context, int64_t number) {
    const Blocking *blocking = context;
    const Transpose *p = &blocking->problem;
    int64_t down = ts_divide_up(p->m, blocking->rows),
            across = ts_divide_up(p->n, blocking->columns);
    ts_span matrix = {number / down / across * p->n, p->n};
    return (ts_region){ts_within(matrix, ts_piece(p->n, blocking->columns, number / down % across)),
                       ts_piece(p->m, blocking->rows, number % down)};
}

static ts_region block_of_x(const ts_strip *strip) {
    const Transpose *p = &((const Blocking *)strip->context)->problem;
    ts_region y = strip->region;
    ts_span matrix = {y.rows.first / p->n * p->m, p->m};
    return (ts_region){ts_within(matrix, y.columns), {y.rows.first % p->n, y.rows.count}};
}

// The put does the work.
static void turn(ts_task *task, ts_strip *strip) {
    (void)task;
    strip->output = ts_patch_transposed(strip->inputs[0]);
}

// For where there is no put, or the type changes, which DMA cannot do.
static void turn_on_pe(ts_task *task, ts_strip *strip) {
    ts_copy(task, ts_patch_view(strip->output),
            ts_patch_view(ts_patch_transposed(strip->inputs[0])));
}

static bool converts(const Transpose *p) {
    return ts_buffer_type(p->x) != ts_buffer_type(p->y);
}

// A matrix that is narrower than the edge gets blocks that are longer the other way.
static Blocking blocking_of(Transpose p, int64_t edge) {
    int64_t rows = ts_smaller(p.m, edge * edge / ts_smaller(p.n, edge));
    int64_t columns = ts_smaller(p.n, edge * edge / ts_smaller(p.m, edge));
    int64_t words = columns * p.element_words;
    int64_t skew = SKEW_BYTES / ts_bytes_of(ts_buffer_type(p.x), 1);
    return (Blocking){p, rows, columns, words + (words % (2 * skew) ? 0 : skew)};
}

// The rows of a long matrix each lie in a row of DRAM of their own, which a short run would open
// for too few bursts.
static bool suits_ddr(ts_plan *plan, Blocking blocking) {
    int64_t words = blocking.problem.element_words;
    int64_t m = blocking.problem.m, n = blocking.problem.n;
    ts_number_type x_type = ts_buffer_type(blocking.problem.x);
    ts_number_type y_type = ts_buffer_type(blocking.problem.y);
    return (blocking.columns == n ||
            blocking.columns * words >= ts_ddr_run_numbers(plan, x_type, n * words)) &&
           (blocking.rows == m ||
            blocking.rows * words >= ts_ddr_run_numbers(plan, y_type, m * words));
}

static int64_t default_edge(ts_plan *plan, Transpose p, int64_t rooms) {
    // Past the larger, the first get and the last put take too much of the time.
    enum { USUAL_EDGE = 64, LARGE_EDGE = 128 };
    const ts_machine *machine = ts_machine_of(plan);
    int64_t edge = suits_ddr(plan, blocking_of(p, USUAL_EDGE)) ? USUAL_EDGE : LARGE_EDGE;
    for (; edge > 1; edge /= 2) {
        Blocking blocking = blocking_of(p, edge);
        if (rooms * (blocking.rows * blocking.pitch + SKEW_WORDS) <= machine->scratchpad_words)
            break;
    }
    return edge;
}

static void offer_fusion(ts_plan *plan, ts_strip_loop loop, int64_t matrix_rows) {
    static const char *const unused_keys[] = {"block", "buffers", NULL};
    loop.inputs[0].pitch = 0;
    loop.output.room = TS_OWN_ROOM;
    loop.height = loop.width = 1;
    loop.compute = turn_on_pe;
    ts_offer_fusion(plan,
                    (ts_fusion){loop, matrix_rows, .turns = true, .unused_keys = unused_keys});
}

void transpose_plan_blocked(ts_plan *plan) {
    // More PEs than this only queue at the DMA engine.
    enum { MOST_PER_CLUSTER = 4 };
    const ts_machine *machine = ts_machine_of(plan);
    Transpose p = transpose_of(plan);
    int64_t buffers = ts_integer(plan, "mapping.buffers");
    int64_t per_cluster = ts_smaller(machine->pes_per_cluster, MOST_PER_CLUSTER);
    Blocking *blocking = ts_host_memory(plan, 1, sizeof *blocking);
    *blocking = blocking_of(
        p, ts_choose(plan, "mapping.block",
                     default_edge(plan, p, per_cluster * buffers * (1 + converts(&p)))));

    ts_strip_loop loop = {
        .context = blocking,
        .inputs = {{"block", ts_tensor_patch(plan, "x"), block_of_x, blocking->pitch}},
        .output = {.whole = ts_tensor_patch(plan, "y"),
                   .room = converts(&p) ? TS_OWN_ROOM : TS_INPUT_ROOM},
        .region = block_of_y,
        .compute = converts(&p) ? turn_on_pe : turn,
    };
    int64_t blocks =
        p.batch * ts_divide_up(p.m, blocking->rows) * ts_divide_up(p.n, blocking->columns);
    int64_t count = ts_smaller(blocks, ts_smaller(per_cluster * machine->clusters, machine->tiles));
    for (int64_t i = 0; i < count; i++) {
        loop.strips = ts_share(blocks, count, i);
        ts_team_def def = {&loop, .cluster = i * machine->clusters / count, .buffers = buffers};
        ts_lone_pe_new(plan, def, "worker_%" PRId64, i);
    }
    offer_fusion(plan, loop, p.n);
}
