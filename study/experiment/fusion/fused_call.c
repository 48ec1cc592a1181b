#include "study/experiment/fusion/fused_call.h"

#include "kernels/common/strip_walk.h"
#include "models/plan/graph.h"

typedef struct {
    ts_task *task;
    const FusedMember *member;
    const StripTable *table;
    int place;
    guint step;
} Call;

static const ts_fusion *fusion_of(const Call *call) {
    return chain_fusion(&call->table->chain, call->place);
}

// The PE's own copy of a room, or its team's. NULL if there is none.
static ts_buffer *own_room(const Call *call, int kind) {
    ts_buffer **copies = call->member->team->stages[call->place].rooms[kind];
    return copies ? copies[fusion_of(call)->is_for_team ? 0 : call->member->index] : NULL;
}

static StripWalk walk_of(const Call *call, ts_region region) {
    const FusedTeam *team = call->member->team;
    StripWalk walk = strip_walk_within(fusion_of(call), region);
    walk.piece.members = 1;
    if (fusion_of(call)->is_for_team) {
        walk.piece.member = call->member->index;
        walk.piece.members = team->size;
        walk.piece.barrier = team->barrier;
    }
    for (int i = 0; i < TS_MAX_STRIP_SCRATCH; i++)
        walk.piece.scratch[i] = own_room(call, ROOM_SCRATCH + i);
    return walk;
}

static int64_t strip_of(const Call *call) {
    return g_array_index(call->member->team->steps, FusedStep, call->step).strip;
}

static Holding output_of(const Call *call, int place) {
    return room_for_output(call->table, place, strip_of(call),
                           call->member->team->stages[place].output);
}

static ts_patch input_of(const Call *call, int input, const ts_strip *piece) {
    const ts_strip_input *wanted = &fusion_of(call)->loop.inputs[input];
    ts_region needed = strip_needs(wanted, piece);
    if (!room_is_fetched(call->table, call->place, input)) {
        Holding written = output_of(call, call->table->chain.stages[call->place].sources[input]);
        return holding_input(&written, wanted->whole, needed);
    }
    const TeamStage *stage = &call->member->team->stages[call->place];
    Holding fetched = {
        .room = room_for_input(call->table, call->place, input, strip_of(call),
                               stage->inputs[call->step % MOST_ROOM_COPIES][input]),
        .held = strip_part(call->table, call->place, strip_of(call))->needs[input],
    };
    return holding_crop(&fetched, needed);
}

static void copy_patch(ts_task *task, ts_patch to, ts_patch from) {
    ts_copy(task, ts_patch_view(patch_without_repeats(to)),
            ts_patch_view(patch_without_repeats(from)));
}

// Other stages may read the same input, so a kernel that may spoil it works on a copy.
static void compute_in_spare_rooms(const Call *call, ts_strip *piece) {
    const ts_strip_loop *loop = &fusion_of(call)->loop;
    ts_patch input = piece->inputs[0], output = piece->output;
    piece->inputs[0] = strip_packed(loop->inputs[0].whole, region_of_all(input),
                                    loop->inputs[0].pitch, own_room(call, ROOM_SPARE_INPUT));
    copy_patch(call->task, piece->inputs[0], input);
    piece->output =
        strip_packed(output, region_of_all(output), 0, own_room(call, ROOM_SPARE_OUTPUT));
    loop->compute(call->task, piece);
    if (piece->is_last)
        copy_patch(call->task, output, piece->output);
}

static void compute(void *argument) {
    const Call *call = argument;
    const ts_fusion *fusion = fusion_of(call);
    const ts_strip_loop *loop = &fusion->loop;
    ts_region strip = strip_part(call->table, call->place, strip_of(call))->computed;
    ts_region share = cut_share(fusion, strip, call->member->team->size, call->member->index);
    Holding output = output_of(call, call->place);
    for (StripWalk walk = walk_of(call, share); strip_walk_next(&walk);) {
        ts_strip piece = walk.piece;
        // The team's scratch must be free again.
        if (piece.barrier && (walk.done > 1 || !piece.is_first))
            ts_barrier_wait(call->task, piece.barrier);
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            if (loop->inputs[i].whole.buffer)
                piece.inputs[i] = input_of(call, i, &piece);
        piece.sums = piece.output = holding_crop(&output, piece.region);
        if (own_room(call, ROOM_SUMS))
            piece.sums = strip_packed(output.matrix, piece.region, 0, own_room(call, ROOM_SUMS));
        if (loop->output.room == TS_OWN_ROOM)
            loop->compute(call->task, &piece);
        else
            compute_in_spare_rooms(call, &piece);
    }
}

static void prepare(void *argument) {
    const Call *call = argument;
    StripWalk walk = walk_of(call, (ts_region){0});
    fusion_of(call)->loop.prepare(call->task, &walk.piece);
}

// The PE computes as the stage's own tasks would.
static void call_kernel(Call call, void (*function)(void *call)) {
    ts_plan *plan = call.table->chain.stages[call.place].stage->plan;
    graph_set_arithmetic(call.task, plan);
    if (plan->offer.guard)
        plan->offer.guard(plan, call.task, function, &call);
    else
        function(&call);
}

void fused_call_prepare(ts_task *task, const FusedMember *member, int place) {
    const StripTable *table = member->team->launch->table;
    if (chain_loop(&table->chain, place)->prepare)
        call_kernel((Call){task, member, table, .place = place}, prepare);
}

void fused_call_compute(ts_task *task, const FusedMember *member, int place, guint step) {
    call_kernel((Call){task, member, member->team->launch->table, place, step}, compute);
}
