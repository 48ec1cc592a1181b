// A team's time goes like that of any strip loop, with all the stages where one kernel would be:
//
//     DMA   get 0 | get 1              | put 0, get 2       |
//     PEs         | fft 0 | multiply 0 | fft 1 | multiply 1 | ...
//
// No PE waits for another cluster. A get from a line buffer starts when its round has been filled,
// and a put when the round that had its room has been read.
#include "study/experiment/fusion/fused_team.h"

#include "models/parts/region.h"
#include "models/plan/graph.h"
#include "study/experiment/fusion/fused_call.h"

typedef struct {
    ts_task *task;
    const FusedMember *member;
    FusedTeam *team;
    const StripTable *table;
    LaunchResults charged; // what the task has done, as far as it has been put down to stages
} Pe;

static bool leads(const Pe *pe) {
    return pe->member->index == 0;
}

static const FusedStep *step_at(const Pe *pe, guint number) {
    return &g_array_index(pe->team->steps, FusedStep, number);
}

// Puts all that the task has done since the last call down to a stage.
static void charge(Pe *pe, int place) {
    LaunchResults since = task_results_since(pe->task, &pe->charged);
    launch_results_add(&pe->team->launch->work[place].counters, &since);
    pe->charged = task_results(pe->task);
    pe->task->matrix_peak = 0;
}

static void note_working(const Pe *pe, int place) {
    StageWork *work = &pe->team->launch->work[place];
    work->start = MIN(work->start, pe->task->core.now);
    work->end = MAX(work->end, pe->task->core.now);
}

static void wait_for_team(const Pe *pe) {
    if (pe->team->barrier)
        ts_barrier_wait(pe->task, pe->team->barrier);
}

static Holding line_buffer_of(const Pe *pe, int place, int64_t round) {
    return room_for_round(pe->table, place, round,
                          &pe->team->launch->line_buffers[place][round].buffer);
}

static Fetch fetch_for(const Pe *pe, int place, int input, const FusedStep *step) {
    ts_patch whole = chain_loop(&pe->table->chain, place)->inputs[input].whole;
    ts_region needed = strip_part(pe->table, place, step->strip)->needs[input];
    Fetch fetch = fetch_of(whole, needed);
    int source = pe->table->chain.stages[place].sources[input];
    if (source != OUTSIDE && fetch.source.buffer) {
        Holding round = line_buffer_of(pe, source, step->round);
        fetch.source = holding_input(&round, whole, region_within(needed, region_of_all(whole)));
    }
    return fetch;
}

static void start_get(const Pe *pe, int place, int input, guint number) {
    const FusedStep *step = step_at(pe, number);
    TeamStage *stage = &pe->team->stages[place];
    Fetch fetch = fetch_for(pe, place, input, step);
    bool is_new = !stage->fetches[input] || !fetches_match(&fetch, &stage->last_fetches[input]);
    stage->fetches[input] += is_new;
    stage->last_fetches[input] = fetch;

    guint slot = number % MOST_ROOM_COPIES;
    ts_buffer *room =
        stage->rooms[ROOM_INPUTS + input][(stage->fetches[input] - 1) % MOST_ROOM_COPIES];
    ts_patch copy = room_for_input(pe->table, place, input, step->strip, room);
    stage->inputs[slot][input] = room;
    stage->gets[slot][input] = is_new ? fetch_start(pe->task, &fetch, copy) : (ts_dma){0};
}

static void start_gets(Pe *pe, guint number) {
    const FusedLoop *loop = step_at(pe, number)->loop;
    for (int place = loop->first; place < loop->end; place++) {
        graph_set_arithmetic(pe->task, pe->table->chain.stages[place].stage->plan);
        for (int input = 0; input < TS_MAX_STRIP_INPUTS; input++)
            if (room_is_fetched(pe->table, place, input))
                start_get(pe, place, input, number);
        charge(pe, place);
    }
}

// Waits for the stage's inputs, and until its next output's room is free.
static void await_rooms(Pe *pe, int place, guint number) {
    TeamStage *stage = &pe->team->stages[place];
    int64_t copy = stage->strips_done % stage->output_copies;
    for (int input = 0; input < TS_MAX_STRIP_INPUTS; input++)
        ts_dma_wait(pe->task, stage->gets[number % MOST_ROOM_COPIES][input]);
    ts_dma_wait(pe->task, stage->puts[copy].to_line_buffer);
    ts_dma_wait(pe->task, stage->puts[copy].to_tensor);
    stage->output = stage->rooms[ROOM_OUTPUT][copy];
    charge(pe, place);
}

static void free_line_buffers(const Pe *pe, const FusedStep *step) {
    task_take_turn(&pe->task->core);
    for (int source = 0; source < step->loop->first; source++)
        if (loop_reads(pe->table, step->loop, source))
            event_count_advance(&pe->team->launch->line_buffers[source][step->round].strips_read,
                                1);
}

static ts_dma start_put(const Pe *pe, ts_patch to, ts_patch from) {
    if (!from.rows || !from.columns)
        return (ts_dma){0};
    return ts_dma_start(pe->task, ts_patch_view(to), ts_patch_view(from));
}

// The host keeps what never leaves the chip, for the checks and for output files. It takes no time.
static void record(const Pe *pe, ts_patch to, ts_patch from) {
    if (!from.rows || !from.columns || pe->task->core.engine->options.skips_values)
        return;
    ts_view target = ts_patch_view(to), source = ts_patch_view(from);
    Region record = region_of_view(&target), room = region_of_view(&source);
    region_copy(&record, &room);
}

static void hand_on(const Pe *pe, int place, const FusedStep *step) {
    TeamStage *stage = &pe->team->stages[place];
    int64_t copy = stage->strips_done++ % stage->output_copies;
    Holding output = room_for_output(pe->table, place, step->strip, stage->output);
    ts_region owned = strip_part(pe->table, place, step->strip)->owned;
    const RoundBuffer *rounds = pe->team->launch->line_buffers[place];
    if (rounds && rounds[step->round].is_needed) {
        Holding round = line_buffer_of(pe, place, step->round);
        stage->puts[copy].to_line_buffer =
            start_put(pe, holding_crop(&round, owned), holding_crop(&output, owned));
    }
    // Rounds overlap by their halos too.
    owned = region_within(owned, round_part(pe->table, place, step->round)->owned);
    ts_patch in_tensor = ts_crop(output.matrix, owned.rows, owned.columns);
    if (pe->table->chain.stages[place].is_exported)
        stage->puts[copy].to_tensor = start_put(pe, in_tensor, holding_crop(&output, owned));
    else
        record(pe, in_tensor, holding_crop(&output, owned));
}

static void clear_border(const Pe *pe, int place, int64_t strip) {
    Holding output = room_for_output(pe->table, place, strip, pe->team->stages[place].output);
    ts_region inside = region_within(output.held, region_of_all(output.matrix));
    if (!region_elements(inside))
        inside = (ts_region){{output.held.rows.first, 0}, {output.held.columns.first, 0}};
    inside.rows.first -= output.held.rows.first;
    inside.columns.first -= output.held.columns.first;
    patch_clear_around(pe->task, output.room, inside);
}

static void run_stage(Pe *pe, int place, guint number) {
    const FusedStep *step = step_at(pe, number);
    const char *name = chain_name(&pe->table->chain, place);
    note_working(pe, place);
    task_show_tracepoint(&pe->task->core, (Tracepoint){TRACEPOINT_ENTER, .name = name});
    fused_call_compute(pe->task, pe->member, place, number);
    if (leads(pe))
        clear_border(pe, place, step->strip);
    task_show_tracepoint(&pe->task->core, (Tracepoint){TRACEPOINT_EXIT, .name = name});
    wait_for_team(pe);
    if (leads(pe))
        hand_on(pe, place, step);
    note_working(pe, place);
    charge(pe, place);
}

static void run_step(Pe *pe, guint number) {
    const FusedStep *step = step_at(pe, number);
    const FusedLoop *loop = step->loop;
    if (leads(pe)) {
        for (int place = loop->first; place < loop->end; place++)
            await_rooms(pe, place, number);
        free_line_buffers(pe, step);
    }
    wait_for_team(pe);
    charge(pe, loop->first);
    if (leads(pe) && number + 1 < pe->team->steps->len)
        start_gets(pe, number + 1);
    for (int place = loop->first; place < loop->end; place++)
        run_stage(pe, place, number);
}

void fused_team_run(ts_task *task, const void *arguments) {
    const FusedMember *member = arguments;
    FusedTeam *team = member->team;
    Pe pe = {task, member, team, .table = team->launch->table};
    charge(&pe, step_at(&pe, 0)->loop->first);
    if (leads(&pe))
        start_gets(&pe, 0);
    for (int place = 0; place < pe.table->chain.count; place++) {
        if (!team->stages[place].output_copies)
            continue;
        fused_call_prepare(task, member, place);
        charge(&pe, place);
    }
    for (guint number = 0; number < team->steps->len; number++)
        run_step(&pe, number);
    ts_dma_fence(task);
    int last = step_at(&pe, team->steps->len - 1)->loop->end - 1;
    note_working(&pe, last);
    charge(&pe, last);
}
