// The strip loop, which most data-parallel kernels are:
//
//     for each strip of the output
//         get the regions of the inputs that it needs     DMA, a strip ahead
//         compute it, from scratchpad to scratchpad       the kernel
//         put it                                          DMA, while the next is computed
//
// A kernel says what a strip needs and how to compute one. The loop finds the room, and does the
// transfers, the waits and the barriers. With the same two answers, a pipeline can fuse the kernel
// with its neighbours.
#ifndef TILESIM_STRIPS_H
#define TILESIM_STRIPS_H

#include "tilesim.h"

// ---- Patches ----

// A matrix of elements in some buffer. A pitch or a step of 0 repeats one row or one column.
typedef struct {
    ts_buffer *buffer;
    int64_t offset;
    int64_t rows, columns;
    int64_t pitch, step; // from one row to the next, and from one column to the next
    int64_t parts;       // of an element: 2 if it is complex
} ts_patch;

typedef struct {
    ts_span rows, columns;
} ts_region;

static inline ts_patch ts_dense(ts_buffer *buffer, int64_t rows, int64_t columns, int64_t parts) {
    return (ts_patch){buffer, 0, rows, columns, columns * parts, parts, parts};
}

// An input or output, with its last axis as the columns and all its others as the rows.
ts_patch ts_tensor_patch(ts_plan *plan, const char *name);

static inline ts_patch ts_crop(ts_patch patch, ts_span rows, ts_span columns) {
    patch.offset += rows.first * patch.pitch + columns.first * patch.step;
    patch.rows = rows.count;
    patch.columns = columns.count;
    return patch;
}

// A patch of one row serves for that many. Any other stays as it is.
static inline ts_patch ts_broadcast(ts_patch patch, int64_t rows) {
    if (patch.rows == 1) {
        patch.rows = rows;
        patch.pitch = 0;
    }
    return patch;
}

static inline ts_patch ts_patch_transposed(ts_patch patch) {
    return (ts_patch){patch.buffer, patch.offset, patch.columns, patch.rows,
                      patch.step,   patch.pitch,  patch.parts};
}

// One number of each element, row by row: part 0 is the real one, and part 1 the imaginary.
static inline ts_view ts_patch_part(ts_patch patch, int64_t part) {
    ts_view row = ts_strided(patch.buffer, patch.offset + part, patch.columns, patch.step);
    return ts_repeat(row, patch.rows, patch.pitch);
}

// All its numbers, row by row. It has two axes if a row's elements lie side by side.
static inline ts_view ts_patch_view(ts_patch patch) {
    if (patch.step == patch.parts)
        return ts_matrix(patch.buffer, patch.offset, patch.rows, patch.columns * patch.parts,
                         patch.pitch);
    ts_view row = ts_matrix(patch.buffer, patch.offset, patch.columns, patch.parts, patch.step);
    return ts_repeat(row, patch.rows, patch.pitch);
}

void ts_patch_clear(ts_task *task, ts_patch patch);

static inline int64_t ts_end(ts_span span) {
    return span.first + span.count;
}

// The part of `span` from `first` up to `end`. It may be empty.
static inline ts_span ts_clip(ts_span span, int64_t first, int64_t end) {
    int64_t start = ts_larger(first, span.first);
    return (ts_span){start, ts_larger(ts_smaller(end, ts_end(span)) - start, 0)};
}

// ---- Describing a loop ----

enum { TS_MAX_STRIP_INPUTS = 4, TS_MAX_STRIP_SCRATCH = 4 };

// A strip or, where its terms are cut into pieces, one piece of it.
typedef struct {
    const void *context; // the loop's
    int64_t number;
    ts_region region; // of the output
    ts_span terms;
    bool is_first, is_last; // of its strip's pieces

    // These are for `prepare` and `compute`. Every PE of a team is called, and takes its own share.
    int64_t member, members;
    ts_barrier *barrier; // of the team; NULL for a lone PE
    // These are for `compute`: what the strip needs of each input, and where its result goes. The
    // inputs must be left as they are, unless the output may have the first one's room. A patch may
    // be any part of its buffer, so go by its offset and its pitch.
    ts_patch inputs[TS_MAX_STRIP_INPUTS], output;
    ts_patch sums; // where all pieces but the last leave their sums; it may be the output itself
    ts_buffer *scratch[TS_MAX_STRIP_SCRATCH]; // also for `prepare`
} ts_strip;

typedef struct {
    const char *name; // of its room, for messages
    ts_patch whole;   // with no buffer, there is no such input
    // NULL needs the output's own region. What lies outside the whole reads as zeros. A region that
    // the last piece needed too is not fetched again.
    ts_region (*needs)(const ts_strip *strip);
    int64_t pitch; // of its rows in scratchpad; 0 puts them side by side
} ts_strip_input;

typedef enum {
    TS_OWN_ROOM,
    TS_INPUT_ROOM, // `compute` sets the strip's output to a patch of the first input's room
    TS_EITHER_ROOM // it may do that, or not: the two rooms are then of one size and type
} ts_output_room;

typedef struct {
    const char *name;
    ts_patch whole; // with no buffer, a strip has no output: the kernel keeps its results itself
    ts_output_room room;
} ts_strip_output;

// Working room for a lone PE or a team. It keeps its values from strip to strip.
typedef struct {
    const char *name;
    ts_number_type type;
    // For strips of up to that size. NULL if there is no such room.
    int64_t (*numbers)(const void *context, int64_t rows, int64_t columns);
} ts_strip_scratch;

typedef struct {
    const void *context; // it must last as long as the plan
    ts_strip_input inputs[TS_MAX_STRIP_INPUTS];
    ts_strip_output output;

    // The output is cut into strips of this size, numbered row by row, unless `region` cuts it.
    int64_t height, width;
    ts_region (*region)(const void *context, int64_t number);
    // The strips that this loop takes: so many, from the first on, each `stride` after the last.
    ts_span strips;
    int64_t stride; // 0 means 1

    // For outputs that are long sums: a strip's terms, of which a piece has at most `most_terms`.
    // The output stays in scratchpad from its first piece to its last.
    ts_span (*terms)(const ts_strip *strip);
    int64_t most_terms;

    // Optional. It is called once, while the first strip is on its way, even if there is none.
    void (*prepare)(ts_task *task, const ts_strip *strip);
    void (*compute)(ts_task *task, ts_strip *strip);

    // Of a strip's `sums`. They have a room of their own if the output's type is another.
    ts_number_type sum_type;
    ts_strip_scratch scratch[TS_MAX_STRIP_SCRATCH];
} ts_strip_loop;

// Adds a piece's product to a block of its strip: a's rows by b's columns, in the output's numbers.
void ts_strip_multiply(ts_task *task, const ts_strip *strip, ts_region block, ts_view a, ts_view b);

// The whole mapping, for a kernel's `blocked` or `stream`: it deals the strips evenly over the PEs,
// with double buffers. Without DMA, memory tiles compute them where the tensors lie, and a strip
// may need nothing outside them. `strips` is needed only with `region`. If the plan has no other
// task, and the strips are a grid of one size, the kernel can be fused.
void ts_plan_strips(ts_plan *plan, const ts_strip_loop *loop);

// ---- Mappings of one's own ----

typedef struct ts_team ts_team;

typedef struct {
    const ts_team *team;
    int64_t index;
    const void *context; // of the team's first loop
} ts_member;

typedef struct {
    const ts_strip_loop *loops; // they are copied, and share their room if their types agree
    int loop_count;             // 0 means 1
    int64_t cluster;
    int64_t buffers; // 2 overlaps transfers with arithmetic, and 1 does not
    // What each PE does. NULL runs the loops in order.
    void (*run)(ts_task *task, const ts_member *member);
} ts_team_def;

// PEs of one cluster that work on each strip together, while the first does the transfers. Their
// tasks have the name, and then "_0", "_1" and so on.
ts_team *ts_team_new(ts_plan *plan, ts_team_def def, int64_t size, const char *name_format, ...)
    TS_PRINTF(4, 5);
// A team of one PE, whose task has just the name.
ts_team *ts_lone_pe_new(ts_plan *plan, ts_team_def def, const char *name_format, ...)
    TS_PRINTF(3, 4);
// To own more buffers, or to join more barriers.
ts_task *ts_team_task(const ts_team *team, int64_t member);

// Every PE of the team calls this. It returns when the last put has landed.
void ts_run_strips(ts_task *task, const ts_member *member, int loop);
// The same strips with no transfers, by a task that reaches the tensors itself.
// The loop must have no scratch.
void ts_run_strips_in_place(ts_task *task, const ts_strip_loop *loop);

// ---- Fusion ----

// How to compute any part of a kernel's only output. A fused stage runs this in place of its
// plan's tasks, so it must give the same values, however the output is cut.
typedef struct {
    // A strip is any whole number of cells of the loop's `height` and `width`. Its `region`,
    // `strips` and `stride` are not used.
    ts_strip_loop loop;
    // No strip crosses a multiple of these, which are whole cells. 0 is no limit.
    int64_t run_rows, run_columns;
    bool is_for_team; // the PEs of a cluster all get each strip; otherwise each gets its own
    bool turns;       // the columns of the first input become the rows of the output
    const char *const *unused_keys; // of the mapping, up to a NULL: those that mean nothing then
    const int64_t *numbers;         // of the cells, row by row, if that is not their order
    int64_t roots; // that all the output takes; they are slow, so they bear on what is fused
} ts_fusion;

// For a blocked mapping of one's own, which can then be fused too.
void ts_offer_fusion(ts_plan *plan, ts_fusion fusion);

#endif
