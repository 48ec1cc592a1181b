// Each PE searches a run of the cells, and keeps the indices that it finds. A running count then
// passes from PE to PE, and tells each where its rows of the list start.
//
//     lister_0 --count--> lister_1 --count--> lister_2
//
// One that has found more than it can keep searches again, and now writes its rows as it goes.
#include "kernels/common/list_ones.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    OnesList *list;
    ts_span cells;
    ts_strip_loop loop;
    bool has_dma;
    ts_channel *before, *after; // NULL at the ends
    ts_buffer *room;
    int64_t room_rows;
    struct Progress *progress;
} Lister;

typedef struct Progress {
    int64_t found; // and not yet written; only as many as have room are kept
    bool knows_place;
    int64_t next_row; // of the list
} Progress;

static void write_rows(ts_task *task, const Lister *lister) {
    Progress *progress = lister->progress;
    int64_t rank = lister->list->shape.rank, numbers = progress->found * rank;
    if (numbers)
        ts_copy(task, ts_range(lister->list->list, progress->next_row * rank, numbers),
                ts_range(lister->room, 0, numbers));
    progress->next_row += progress->found;
    progress->found = 0;
}

static void add_row(ts_task *task, const Lister *lister, int64_t cell) {
    // A quotient and a remainder by a constant: two multiplies, a shift and a subtraction.
    enum { AXIS_CYCLES = 4 };
    Progress *progress = lister->progress;
    const ts_shape *shape = &lister->list->shape;
    if (progress->knows_place && progress->found == lister->room_rows)
        write_rows(task, lister);
    int64_t row = progress->found++;
    for (int axis = shape->rank - 1; row < lister->room_rows && axis >= 0; axis--) {
        ts_spend(task, AXIS_CYCLES);
        ts_store(task, lister->room, row * shape->rank + axis,
                 ts_constant(task, (double)(cell % shape->sizes[axis])));
        cell /= shape->sizes[axis];
    }
}

static bool has_any(ts_task *task, ts_patch strip, ts_span cells) {
    ts_view view = ts_range(strip.buffer, strip.offset + cells.first, cells.count);
    ts_word ones =
        cells.count > 1 ? ts_dot(task, view, view) : ts_load(task, view.buffer, view.offset);
    return ts_is_greater(task, ones, (ts_word){0});
}

// Ones are rare, and a dot product clears many cells at once. So it looks at pieces, and at finer
// ones only within those that have any.
static void search(ts_task *task, ts_strip *strip) {
    static const int64_t pieces[] = {512, 64, 8, 1};
    const Lister *lister = strip->context;
    ts_patch cells = strip->inputs[0];
    for (int64_t first = 0; first < cells.columns;) {
        bool is_one = true;
        int64_t step = 1;
        for (int level = 0; is_one && level < TS_COUNT(pieces); level++) {
            step = pieces[level];
            if (first % step == 0)
                is_one = has_any(task, cells, ts_piece(cells.columns, step, first / step));
        }
        if (is_one)
            add_row(task, lister, strip->region.columns.first + first);
        first += step;
    }
}

static ts_region strip_at(const void *context, int64_t number) {
    const Lister *lister = context;
    ts_span piece = ts_piece(lister->cells.count, lister->loop.width, number);
    return (ts_region){{0, 1}, ts_within(lister->cells, piece)};
}

static void search_all(ts_task *task, const Lister *lister, const ts_member *member) {
    if (lister->has_dma)
        ts_run_strips(task, member, 0);
    else
        ts_run_strips_in_place(task, &lister->loop);
}

static void list_own_cells(ts_task *task, const Lister *lister, const ts_member *member) {
    Progress *progress = lister->progress;
    search_all(task, lister, member);
    progress->next_row = lister->before ? ts_receive_count(task, lister->before) : 0;
    progress->knows_place = true;
    int64_t end = progress->next_row + progress->found;
    if (lister->after) {
        ts_send_count(task, lister->after, (int32_t)end);
        ts_flush(task, lister->after);
    } else {
        lister->list->rows = end;
    }
    if (progress->found > lister->room_rows) {
        progress->found = 0;
        search_all(task, lister, member);
    }
    write_rows(task, lister);
}

static void run_with_dma(ts_task *task, const ts_member *member) {
    list_own_cells(task, member->context, member);
}

static void run_in_place(ts_task *task, const void *arguments) {
    list_own_cells(task, arguments, NULL);
}

// The count takes a hop for each PE, so the time is least where all the hops take as long as one
// PE's search.
static int64_t lister_count(const ts_machine *machine, int64_t cells) {
    enum { CELLS_IN_A_HOP = 64, MOST_MEMORY_TILES = 8 };
    int64_t count = ts_larger(lround(sqrt((double)cells / CELLS_IN_A_HOP)), 1);
    count = ts_smaller(count, machine->tiles);
    return machine->has_dma ? count : ts_smaller(count, MOST_MEMORY_TILES);
}

// Of each of a PE's two strips, and of its room for rows.
static int64_t room_numbers(const ts_machine *machine) {
    enum { MOST = 2048, ROOMS = 4 }; // the fourth is for the channel, and for alignment
    int64_t fitting = machine->scratchpad_words / machine->pes_per_cluster / ROOMS;
    return machine->scratchpad_words ? ts_larger(ts_smaller(fitting, MOST), TS_MAX_RANK) : MOST;
}

// A register of float32 holds an index only up to 2^24.
static ts_number_type register_type(const OnesList *list) {
    for (int axis = 0; axis < list->shape.rank; axis++)
        if (list->shape.sizes[axis] > 1 << 24)
            return TS_INT32;
    return ts_buffer_type(list->cells);
}

static ts_task *lister_new(ts_plan *plan, Lister *lister, int64_t number, int64_t cluster) {
    if (!lister->has_dma)
        return ts_task_new(plan, (ts_task_def){run_in_place, lister, .role = TS_MEMORY},
                           "lister_%" PRId64, number);
    ts_team_def def = {&lister->loop, .cluster = cluster, .buffers = 2, .run = run_with_dma};
    return ts_team_task(ts_lone_pe_new(plan, def, "lister_%" PRId64, number), 0);
}

void list_ones_plan(ts_plan *plan, OnesList *list) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t cells = ts_buffer_words(list->cells), count = lister_count(machine, cells);
    int64_t room = room_numbers(machine);
    ts_compute_in(plan, register_type(list));
    Lister *listers = ts_host_memory(plan, count, sizeof *listers);
    ts_task *last = NULL;
    for (int64_t i = 0; i < count; i++) {
        Lister *lister = &listers[i];
        *lister = (Lister){list, ts_share(cells, count, i), .has_dma = machine->has_dma,
                           .room_rows = room / list->shape.rank,
                           .progress = ts_host_memory(plan, 1, sizeof(Progress))};
        lister->loop = (ts_strip_loop){
            .context = lister,
            .inputs = {{"cells", .whole = ts_dense(list->cells, 1, cells, 1)}},
            .width = room,
            .region = strip_at,
            .strips = {0, ts_divide_up(lister->cells.count, room)},
            .compute = search,
        };
        ts_task *task = lister_new(plan, lister, i, i * machine->clusters / count);
        lister->room = ts_local_new_of(plan, task, "rows", ts_buffer_type(list->list), room);
        if (last)
            lister->before = lister[-1].after =
                ts_channel_new(plan, (ts_channel_def){"count", last, .to = task});
        last = task;
    }
}
