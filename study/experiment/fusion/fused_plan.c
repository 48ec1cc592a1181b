#include "study/experiment/fusion/fused_plan.h"

#include "models/plan/build.h"
#include "models/plan/placement.h"
#include "study/experiment/fusion/fused_team.h"

#include <inttypes.h>

// A global buffer of a stage's plan, and the one that takes its room.
typedef struct {
    ts_buffer *own, *launched;
} StageTable;

// The plan's `state`.
typedef struct {
    FusedLaunch launch;
    GPtrArray *steps; // of each team
    GArray *tables;   // of StageTable
    LineBufferSize line_buffers[MAX_STAGES];
    ts_buffer *first_slabs[MAX_STAGES]; // of the line buffers
} FusedState;

static void state_free(void *pointer) {
    FusedState *state = pointer;
    g_ptr_array_unref(state->steps);
    g_array_unref(state->tables);
    g_free(state);
}

static bool is_among(int cluster, Clusters clusters) {
    return clusters_meet((Clusters){cluster, 1}, clusters);
}

static void add_rooms(ts_plan *plan, ts_task *leader, TeamStage *stage, const StageRooms *sizes) {
    for (int kind = 0; kind < ROOM_KINDS; kind++) {
        const RoomSize *size = &sizes->rooms[kind];
        if (size->copies)
            stage->rooms[kind] = ts_host_memory(plan, size->copies, sizeof(ts_buffer *));
        for (int64_t copy = 0; copy < size->copies; copy++)
            stage->rooms[kind][copy] =
                ts_local_new_of(plan, leader, size->name, size->type, size->numbers);
    }
    stage->output_copies = sizes->rooms[ROOM_OUTPUT].copies;
}

// It only takes the room. The values are those of the rounds' buffers.
static void add_slabs(ts_plan *plan, ts_task *leader, int cluster, int place) {
    FusedState *state = plan->state;
    const LineBufferSize *size = &state->line_buffers[place];
    if (!is_among(cluster, size->home))
        return;
    ts_buffer *slabs =
        ts_local_new_of(plan, leader, "line buffer", TS_UINT8, size->copies * size->slab_bytes);
    slabs->holds_no_values = true;
    if (cluster == size->home.first)
        state->first_slabs[place] = slabs;
}

static void add_team(ts_plan *plan, int cluster, const StageRooms *sizes) {
    FusedState *state = plan->state;
    const StripTable *table = state->launch.table;
    GArray *steps = strip_table_steps(table, cluster);
    g_ptr_array_add(state->steps, steps);
    if (!steps->len)
        return;
    int64_t size = plan->machine->pes_per_cluster;
    FusedTeam *team = ts_host_memory(plan, 1, sizeof *team);
    *team =
        (FusedTeam){&state->launch, steps, size, size > 1 ? ts_barrier_new(plan, "strip") : NULL,
                    ts_host_memory(plan, table->chain.count, sizeof(TeamStage))};
    FusedMember *members = ts_host_memory(plan, size, sizeof *members);
    ts_task *leader = NULL;
    for (int64_t i = 0; i < size; i++) {
        members[i] = (FusedMember){team, i};
        ts_task_def def = {fused_team_run, &members[i],
                           .place = ts_in_cluster(cluster - plan->first_cluster)};
        ts_task *task = ts_task_new(plan, def, "worker_%d_%" PRId64, cluster, i);
        leader = leader ? leader : task;
        if (team->barrier)
            ts_barrier_join(team->barrier, task);
    }
    for (int place = 0; place < table->chain.count; place++) {
        if (is_among(cluster, loop_busy_clusters(table, strip_table_loop_of(table, place))))
            add_rooms(plan, leader, &team->stages[place], &sizes[place]);
        add_slabs(plan, leader, cluster, place);
    }
}

static int64_t strips_reading(const StripTable *table, int place, int64_t round) {
    int64_t strips = 0;
    for (const FusedLoop *loop = table->loops; loop < table->loops + table->loop_count; loop++)
        if (loop->first > place && loop_reads(table, loop, place))
            strips += loop_strips_of_round(loop, round).count;
    return strips;
}

// A stage may compute a round just for its own loop.
static bool is_needed_later(const StripTable *table, int place, int64_t round) {
    const Chain *chain = &table->chain;
    for (int reader = strip_table_loop_of(table, place)->end; reader < chain->count; reader++)
        for (int i = 0; i < TS_MAX_STRIP_INPUTS; i++)
            if (chain->stages[reader].sources[i] == place &&
                fetch_of(chain_loop(chain, reader)->inputs[i].whole,
                         round_part(table, reader, round)->needs[i])
                    .source.buffer)
                return true;
    return false;
}

// A round that is needed takes the copy of an earlier one, once that has been read.
static RoundBuffer *line_buffer_new(ts_plan *plan, int place, const LineBufferSize *size) {
    const StripTable *table = ((FusedState *)plan->state)->launch.table;
    ts_patch matrix = chain_output(&table->chain, place);
    ts_number_type type = ts_buffer_type(matrix.buffer);
    int64_t bytes = ts_bytes_of(type, size->numbers);
    char *values = ts_host_memory(plan, size->copies * bytes, 1);
    RoundBuffer *rounds = ts_host_memory(plan, table->round_count, sizeof *rounds);
    Milestone copy_is_free[MAX_STAGES] = {{0}};
    for (int64_t number = 0; number < table->round_count; number++) {
        RoundBuffer *round = &rounds[number];
        int64_t copy = number % size->copies;
        int64_t numbers =
            region_elements(round_part(table, place, number)->computed) * matrix.parts;
        round->buffer = (ts_buffer){.data = values + copy * bytes,
                                    .bytes = bytes,
                                    .type = matrix.buffer->type,
                                    .is_float32 = matrix.buffer->is_float32,
                                    .order = &round->order,
                                    .name = "line buffer"};
        round->order =
            (BufferOrder){.readable = {&round->written_bytes, ts_bytes_of(type, numbers)},
                          .writable = copy_is_free[copy]};
        if ((round->is_needed = is_needed_later(table, place, number)))
            copy_is_free[copy] =
                (Milestone){&round->strips_read, strips_reading(table, place, number)};
    }
    return rounds;
}

static void add_tables(ts_plan *plan, const ts_plan *stage_plan) {
    FusedState *state = plan->state;
    for (guint i = 0; i < stage_plan->buffers->len; i++) {
        ts_buffer *own = stage_plan->buffers->pdata[i];
        if (own->owner || own->is_bound)
            continue;
        StageTable table = {own, buffer_new(own->name, own->type, buffer_elements(own), NULL)};
        g_ptr_array_add(plan->buffers, table.launched);
        g_array_append_val(state->tables, table);
    }
}

static void plan_teams(ts_plan *plan) {
    FusedState *state = plan->state;
    const StripTable *table = state->launch.table;
    StageRooms *sizes = ts_host_memory(plan, table->chain.count, sizeof *sizes);
    for (int place = 0; place < table->chain.count; place++) {
        sizes[place] = rooms_of(table, place);
        state->line_buffers[place] = sizes[place].line_buffer;
        if (sizes[place].line_buffer.copies)
            state->launch.line_buffers[place] =
                line_buffer_new(plan, place, &sizes[place].line_buffer);
        state->launch.work[place].start = CYCLE_NEVER;
        if (!table->chain.stages[place].converted)
            add_tables(plan, table->chain.stages[place].stage->plan);
    }
    for (int i = 0; i < plan->share.clusters; i++)
        add_team(plan, plan->first_cluster + i, sizes);
}

static const ts_kernel fused_kernel = {"fused group", .blocked = plan_teams};

ts_plan *fused_plan_new(const StripTable *table, GError **error) {
    const ts_plan *first = table->chain.stages[0].stage->plan;
    g_autoptr(ts_plan) plan =
        plan_new(&fused_kernel, first->mark, first->machine, NULL, NULL, 0, error);
    if (!plan)
        return NULL;
    Clusters clusters = chain_clusters(&table->chain);
    plan->first_cluster = clusters.first;
    setting_choose(settings_find(plan->mapping, "clusters"), clusters.count);
    FusedState *state = plan->state = g_new0(FusedState, 1);
    plan->free_state = state_free;
    state->launch.table = table;
    state->steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    state->tables = g_array_new(false, false, sizeof(StageTable));
    return plan_build(plan, error) && plan_place(plan, error) ? g_steal_pointer(&plan) : NULL;
}

// Its news crosses the network as a store would.
static void locate_line_buffer(const FusedState *state, int place, const Runtime *runtime) {
    const LineBufferSize *size = &state->line_buffers[place];
    EventCount empty = {runtime->engine,
                        .latency_cycles = runtime->machine->scratchpad.remote_latency_cycles / 2};
    for (int64_t number = 0; number < state->launch.table->round_count; number++) {
        RoundBuffer *round = &state->launch.line_buffers[place][number];
        round->buffer.at = state->first_slabs[place]->at;
        round->buffer.at.address += number % size->copies * size->slab_bytes;
        round->buffer.at.slab_bytes = size->home.count > 1 ? size->slab_bytes : 0;
        round->written_bytes = round->strips_read = empty;
    }
}

Launch *fused_plan_launch(Runtime *runtime, ts_plan *plan, Cycle start, GError **error) {
    const FusedState *state = plan->state;
    Launch *launch = runtime_launch(runtime, plan, start, error);
    for (guint i = 0; launch && i < state->tables->len; i++) {
        const StageTable *table = &g_array_index(state->tables, StageTable, i);
        table->own->at = table->launched->at;
    }
    for (int place = 0; launch && place < state->launch.table->chain.count; place++)
        if (state->launch.line_buffers[place])
            locate_line_buffer(state, place, runtime);
    return launch;
}

const StageWork *fused_plan_work(const ts_plan *plan, int place) {
    return &((const FusedState *)plan->state)->launch.work[place];
}
