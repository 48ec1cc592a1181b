// Lays a launch out on the machine: teams, their PEs, and their memory.
#include "frontends/opencl/device/native.h"

#include <inttypes.h>
#include <math.h>

static void lay_out_objects(Dispatch *dispatch) {
    for (int i = 1; i < dispatch->object_count; i++) {
        Object *object = &dispatch->objects[i];
        if (object->buffer || object->storage != STORAGE_FIXED)
            continue;
        int64_t *used =
            object->space == SPACE_LOCAL ? &dispatch->local_bytes : &dispatch->private_bytes;
        object->offset = *used;
        *used += ts_divide_up(object->bytes, OBJECT_ALIGNMENT_BYTES) * OBJECT_ALIGNMENT_BYTES;
    }
}

static int64_t team_size(const Dispatch *dispatch, const ts_machine *machine) {
    return dispatch->mode == MODE_SPMD       ? group_items(dispatch)
           : dispatch->native.starts_threads ? machine->pes_per_cluster
                                             : 1;
}

// Items that never meet run one after another, and share their private memory.
static int64_t private_copies(const Dispatch *dispatch) {
    return dispatch->mode == MODE_SPMD || dispatch->frame_bytes ? group_items(dispatch) : 1;
}

static int64_t free_bytes(const Dispatch *dispatch, const ts_machine *machine) {
    int64_t fullest = 0;
    for (int i = 1; i < dispatch->object_count; i++) {
        int64_t cluster = dispatch->objects[i].cluster, bytes = 0;
        for (int j = 1; cluster >= 0 && j < dispatch->object_count; j++)
            if (dispatch->objects[j].cluster == cluster)
                bytes += dispatch->objects[j].bytes + OBJECT_ALIGNMENT_BYTES;
        fullest = ts_larger(fullest, bytes);
    }
    int64_t cache_bytes = dispatch->cache_gives_way ? 0 : dispatch->shared_cache_bytes;
    return machine->scratchpad_words * WORD - cache_bytes - fullest;
}

// A cache that gives way is halved until it fits beside a cluster's teams.
static void fit_cache(ts_plan *plan, Dispatch *dispatch, int64_t teams, int64_t team_bytes) {
    int64_t aligned_bytes = ts_divide_up(team_bytes, dispatch->bank_bytes) * dispatch->bank_bytes;
    int64_t spare_bytes = free_bytes(dispatch, ts_machine_of(plan)) - teams * aligned_bytes;
    for (int i = 1; i < dispatch->object_count; i++)
        if (dispatch->objects[i].cluster >= 0)
            spare_bytes -= dispatch->bank_bytes;
    int64_t sets = dispatch->shared_cache_bytes / dispatch->cache_set_bytes;
    while (dispatch->cache_gives_way && sets && sets * dispatch->cache_set_bytes > spare_bytes)
        sets /= 2;
    dispatch->shared_cache_bytes = sets * dispatch->cache_set_bytes;
    ts_choose(plan, "mapping.cache_bytes", dispatch->shared_cache_bytes);
}

_Noreturn static void refuse_memory(ts_plan *plan, const Dispatch *dispatch) {
    const ts_machine *machine = ts_machine_of(plan);
    const Object *largest = &dispatch->objects[0];
    for (int i = 1; i < dispatch->object_count; i++)
        if ((!dispatch->objects[i].buffer || dispatch->objects[i].cluster >= 0) &&
            dispatch->objects[i].bytes > largest->bytes)
            largest = &dispatch->objects[i];
    ts_refuse(plan, "problem.args",
              "too much local memory: a work-group needs %" PRId64 " bytes of it and %" PRId64
              " of private memory, but a scratchpad of %" PRId64 " has %" PRId64
              " left by its cache and global buffers (the largest object is '%s', of %" PRId64 ")",
              dispatch->local_bytes,
              dispatch->private_bytes * private_copies(dispatch) +
                  dispatch->stack_count * dispatch->stack_bytes,
              machine->scratchpad_words * WORD, ts_larger(free_bytes(dispatch, machine), 0),
              largest->name, largest->bytes);
}

static void add_team(ts_plan *plan, Dispatch *dispatch, TeamSet *set, int64_t index,
                     int64_t bytes) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t cluster = index % machine->clusters, size = team_size(dispatch, machine);
    int64_t frames = dispatch->mode == MODE_NATIVE ? 1 : group_items(dispatch), windows = 1;
    while (windows < dispatch->object_count)
        windows *= 2;
    Team *team = &set->teams[index];
    *team = (Team){
        .set = set,
        .index = index,
        .members = ts_host_memory(plan, size, sizeof(Member)),
        .size = (int)size,
        .barrier = ts_barrier_new(plan, "work-group"),
        .frames = ts_host_memory(plan, frames, (size_t)dispatch->frame_bytes),
        .last_miss = ts_host_memory(plan, dispatch->site_count, sizeof(uint64_t)),
    };
    for (int rank = 0; rank < size; rank++) {
        Member *member = &team->members[rank];
        member->core.windows = ts_host_memory(plan, windows, sizeof(Window));
        member->core.window_mask = (uint64_t)windows - 1;
        member->last_access = ts_host_memory(plan, dispatch->site_count, sizeof(uint64_t));
        member->dispatch = dispatch;
        member->team = team;
        member->rank = rank;
        member->task =
            ts_task_new(plan, (ts_task_def){member_run, member, .place = ts_in_cluster(cluster)},
                        "unit%" PRId64 "_%" PRId64, cluster, index / machine->clusters + rank);
        ts_barrier_join(team->barrier, member->task);
        ts_barrier_join(set->between_launches, member->task);
    }
    set->unfinished += size;
    team->memory = ts_local_new(plan, team->members->task, "local memory", bytes / WORD);
    native_add_team(plan, team, bytes);
    team->owns_cache = index == cluster && dispatch->shared_cache_bytes;
    team->cache = team->owns_cache
                      ? shared_cache_new(plan, team->members->task, dispatch->shared_cache_bytes)
                      : set->teams[cluster].cache;
}

static void place_in_scratchpad(ts_plan *plan, const TeamSet *set, Object *object) {
    int64_t used = ts_smaller(set->team_count, ts_machine_of(plan)->clusters);
    if (object->cluster >= used)
        ts_refuse(plan, "mapping.in_scratchpad",
                  "buffer '%s' is placed in cluster %" PRId64 ", but the launch uses 0 to %" PRId64,
                  object->name, object->cluster, used - 1);
    object->home = object->buffer;
    object->buffer = ts_local_new(plan, set->teams[object->cluster].members->task, object->name,
                                  ts_divide_up(object->bytes, WORD));
}

void dispatch_plan(ts_plan *plan, Dispatch *dispatch) {
    const ts_machine *machine = ts_machine_of(plan);
    native_place_variables(dispatch);
    lay_out_objects(dispatch);
    double needed = (double)dispatch->local_bytes +
                    (double)dispatch->private_bytes * (double)private_copies(dispatch);
    needed += (double)native_size_stacks(
        dispatch, machine, team_size(dispatch, machine),
        (int64_t)fmax((double)free_bytes(dispatch, machine) - needed, 0));
    if (needed > (double)free_bytes(dispatch, machine))
        refuse_memory(plan, dispatch);
    int64_t bytes = (int64_t)needed;
    // In linearized mode as many of a cluster's PEs run a group as there is memory for.
    int64_t teams = dispatch->mode == MODE_LINEARIZED ? machine->pes_per_cluster : 1;
    if (bytes)
        teams = ts_smaller(teams, free_bytes(dispatch, machine) / bytes);
    TeamSet *set = ts_host_memory(plan, 1, sizeof *set);
    *set = (TeamSet){.plan = plan,
                     .team_count = ts_smaller(group_count(dispatch), teams * machine->clusters),
                     .between_launches = ts_barrier_new(plan, "launch")};
    fit_cache(plan, dispatch, ts_divide_up(set->team_count, machine->clusters), bytes);
    set->teams = ts_host_memory(plan, set->team_count, sizeof(Team));
    dispatch->printed = ts_host_memory(plan, PRINTED_BYTES, 1);
    for (int64_t i = 0; i < set->team_count; i++)
        add_team(plan, dispatch, set, i, bytes);
    for (int i = 1; i < dispatch->object_count; i++)
        if (dispatch->objects[i].cluster >= 0)
            place_in_scratchpad(plan, set, &dispatch->objects[i]);
}
