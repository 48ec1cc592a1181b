// Runs a strip loop. With two buffers, a team's time goes like this:
//
//     DMA   get 0 | get 1     | put 0, get 2 | put 1, get 3 |
//     PEs         | compute 0 | compute 1    | compute 2    | ...
//
// A get starts as soon as its room is known to be free. Only the second waits, for a first that is
// long: until that is in, it would only take DDR's time from it.
#include "kernels/common/strip_fetch.h"
#include "kernels/common/strip_walk.h"
#include "kernels/common/team.h"

typedef struct {
    ts_buffer *buffer;
    ts_dma put; // that is reading it
} Room;

typedef struct {
    Room rooms[TEAM_MAX_BUFFERS];
    int64_t fetches; // so far; each takes the next room
    Fetch last;
} InputRooms;

// A piece whose gets have started.
typedef struct {
    ts_strip strip;
    ts_dma gets[TS_MAX_STRIP_INPUTS];
    Room *first_room; // of its first input
} Piece;

// Every PE of the team keeps one of these, and they all agree. Only the first PE transfers.
typedef struct {
    ts_task *task;
    const ts_team *team;
    const ts_strip_loop *loop;
    ts_buffer *sum_room;
    bool leads;
    StripWalk walk;
    int64_t fetched, computed; // pieces
    Piece pieces[TEAM_MAX_BUFFERS];
    InputRooms inputs[TS_MAX_STRIP_INPUTS];
    Room outputs[TEAM_MAX_BUFFERS];
    int64_t strips_put;
} LoopState;

static void fetch_input(LoopState *state, Piece *piece, int index) {
    const ts_strip_input *input = &state->loop->inputs[index];
    InputRooms *held = &state->inputs[index];
    ts_region needed = strip_needs(input, &piece->strip);
    Fetch fetch = fetch_of(input->whole, needed);
    bool is_overwritten = index == 0 && state->loop->output.room != TS_OWN_ROOM;
    bool is_new = !held->fetches || is_overwritten || !fetches_match(&fetch, &held->last);
    held->fetches += is_new;
    held->last = fetch;

    Room *room = &held->rooms[(held->fetches - 1) % state->team->def.buffers];
    ts_patch copy = strip_packed(input->whole, needed, input->pitch, room->buffer);
    piece->strip.inputs[index] = copy;
    if (index == 0)
        piece->first_room = room;
    if (!is_new || !state->leads)
        return;
    ts_dma_wait(state->task, room->put);
    piece->gets[index] = fetch_start(state->task, &fetch, copy);
}

// Starts gets until that many pieces are fetched and not yet computed, or none is left.
static void fetch_ahead(LoopState *state, int64_t pieces) {
    while (state->fetched < state->computed + pieces && strip_walk_next(&state->walk)) {
        Piece *piece = &state->pieces[state->fetched++ % state->team->def.buffers];
        *piece = (Piece){.strip = state->walk.piece};
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            if (state->loop->inputs[i].whole.buffer)
                fetch_input(state, piece, i);
    }
}

// How many pieces may be fetched and not yet computed. Where a put reads the input's room, to fetch
// further ahead would be to wait for that put, while the next one could be under way too.
static int64_t depth_of(const LoopState *state) {
    return state->loop->output.room == TS_INPUT_ROOM ? 1 : state->team->def.buffers;
}

static void wait_for_team(const LoopState *state) {
    if (state->team->barrier)
        ts_barrier_wait(state->task, state->team->barrier);
}

static void put(LoopState *state, Piece *piece, Room *room) {
    const ts_strip_output *output = &state->loop->output;
    const ts_strip *strip = &piece->strip;
    state->strips_put++;
    if (!output->whole.buffer)
        return;
    if (output->room == TS_INPUT_ROOM) {
        room = piece->first_room;
    } else if (output->room == TS_EITHER_ROOM && strip->output.buffer != room->buffer) {
        // The next get can then start at once, into the room that is free.
        piece->first_room->buffer = room->buffer;
        room->buffer = strip->output.buffer;
    }
    ts_patch target = ts_crop(output->whole, strip->region.rows, strip->region.columns);
    if (state->leads)
        room->put = ts_dma_start(state->task, ts_patch_view(target), ts_patch_view(strip->output));
}

static void compute_next(LoopState *state) {
    int64_t buffers = state->team->def.buffers;
    Piece *piece = &state->pieces[state->computed % buffers];
    Room *room = &state->outputs[state->strips_put % buffers];
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
        ts_dma_wait(state->task, piece->gets[i]);
    ts_dma_wait(state->task, room->put);
    wait_for_team(state);
    fetch_ahead(state, depth_of(state));

    // The team's room may be there only for another of its loops.
    ts_patch whole = state->loop->output.whole;
    piece->strip.output =
        strip_packed(whole, piece->strip.region, 0, whole.buffer ? room->buffer : NULL);
    piece->strip.sums = piece->strip.output;
    if (strip_has_sum_room(state->loop))
        piece->strip.sums.buffer = state->sum_room;
    state->loop->compute(state->task, &piece->strip);
    state->computed++;

    // Within a strip, the barrier before the next piece will tell that this one's room is free.
    if (state->team->barrier && !piece->strip.is_last && depth_of(state) > 1)
        return;
    wait_for_team(state);
    if (piece->strip.is_last)
        put(state, piece, room);
    fetch_ahead(state, depth_of(state));
}

// Whether its gets are so short that two can share one wait.
static bool is_mostly_latency(const ts_strip *strip) {
    enum { FEW_NUMBERS = 512 };
    int64_t numbers = 0;
    for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++) {
        ts_patch fetched = patch_without_repeats(strip->inputs[i]);
        numbers += fetched.rows * fetched.columns * fetched.parts;
    }
    return numbers <= FEW_NUMBERS;
}

void ts_run_strips(ts_task *task, const ts_member *member, int loop) {
    const ts_team *team = member->team;
    if (loop < 0 || loop >= team->def.loop_count)
        ts_fault(task, "it runs strip loop %d, but its team has %d", loop, team->def.loop_count);
    const TeamRooms *rooms = &team->rooms[loop];
    LoopState state = {task, team, &team->def.loops[loop], rooms->sums,
                       .leads = member->index == 0};
    state.walk = strip_walk_of(state.loop);
    state.walk.piece.member = member->index;
    state.walk.piece.members = team->size;
    state.walk.piece.barrier = team->barrier;
    for (int i = 0; i < TS_MAX_STRIP_SCRATCH; i++)
        state.walk.piece.scratch[i] = rooms->scratch[i];
    for (int slot = 0; slot < TEAM_MAX_BUFFERS; slot++) {
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            state.inputs[i].rooms[slot].buffer = rooms->inputs[i][slot];
        state.outputs[slot].buffer = rooms->outputs[slot];
    }

    fetch_ahead(&state, 1);
    if (state.fetched > 0 && is_mostly_latency(&state.pieces[0].strip))
        fetch_ahead(&state, depth_of(&state));
    if (state.loop->prepare)
        state.loop->prepare(task, &state.walk.piece);
    while (state.computed < state.fetched)
        compute_next(&state);
    ts_dma_fence(task);
}

static ts_patch input_in_place(ts_task *task, const ts_strip_input *input, const ts_strip *strip) {
    ts_region needed = strip_needs(input, strip);
    ts_patch source = fetch_of(input->whole, needed).source;
    if (source.rows * source.columns != needed.rows.count * needed.columns.count)
        ts_fault(task, "a strip needs more than its input holds, and without DMA there is no copy "
                       "to pad with zeros");
    return ts_crop(input->whole, needed.rows, needed.columns);
}

void strips_run_in_place(ts_task *task, const ts_strip_loop *loop, ts_buffer *const *scratch) {
    if (loop->output.room != TS_OWN_ROOM)
        ts_fault(task, "without DMA, a strip's output cannot have its input's room");
    StripWalk walk = strip_walk_of(loop);
    walk.piece.members = 1;
    for (int i = 0; i < TS_MAX_STRIP_SCRATCH; i++)
        if (loop->scratch[i].numbers && !(walk.piece.scratch[i] = scratch[i]))
            ts_fault(task, "its strip loop has scratch, for which nothing has found room");
    if (loop->prepare)
        loop->prepare(task, &walk.piece);
    while (strip_walk_next(&walk)) {
        ts_strip strip = walk.piece;
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            if (loop->inputs[i].whole.buffer)
                strip.inputs[i] = input_in_place(task, &loop->inputs[i], &strip);
        strip.output = ts_crop(loop->output.whole, strip.region.rows, strip.region.columns);
        strip.sums = strip.output;
        loop->compute(task, &strip);
    }
}

void ts_run_strips_in_place(ts_task *task, const ts_strip_loop *loop) {
    strips_run_in_place(task, loop, (ts_buffer *[TS_MAX_STRIP_SCRATCH]){0});
}

void ts_strip_multiply(ts_task *task, const ts_strip *strip, ts_region block, ts_view a,
                       ts_view b) {
    ts_view sums = ts_patch_view(ts_crop(strip->sums, block.rows, block.columns));
    ts_view output = ts_patch_view(ts_crop(strip->output, block.rows, block.columns));
    ts_block_multiply_add(task, strip->is_last ? output : sums,
                          strip->is_first ? (ts_view){0} : sums, a, b);
}
