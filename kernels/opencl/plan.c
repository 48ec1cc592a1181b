// Lays a launch out on the machine: teams, their PEs, and their memory.
#include "kernels/opencl/team.h"

#include <inttypes.h>

enum { ALIGNMENT_BYTES = 32, WORD = 4 };

static void lay_out_objects(Launch *launch) {
    for (int i = 1; i < launch->object_count; i++) {
        Object *object = &launch->objects[i];
        if (object->buffer)
            continue;
        int64_t *used =
            object->space == SPACE_LOCAL ? &launch->local_bytes : &launch->private_bytes;
        object->offset = *used;
        *used += ts_divide_up(object->bytes, ALIGNMENT_BYTES) * ALIGNMENT_BYTES;
    }
}

static int64_t team_size(const Launch *launch, const ts_machine *machine) {
    return launch->mode == MODE_SPMD                               ? group_items(launch)
           : launch->mode == MODE_NATIVE && launch->step_count > 1 ? machine->pes_per_cluster
                                                                   : 1;
}

// Items that never meet run one after another, and share their private memory.
static int64_t private_copies(const Launch *launch, const ts_machine *machine) {
    return launch->mode == MODE_LINEARIZED && launch->frame_bytes ? group_items(launch)
                                                                  : team_size(launch, machine);
}

static int64_t free_bytes(const Launch *launch, const ts_machine *machine) {
    int64_t fullest = 0;
    for (int i = 1; i < launch->object_count; i++) {
        int64_t cluster = launch->objects[i].cluster, bytes = 0;
        for (int j = 1; cluster >= 0 && j < launch->object_count; j++)
            if (launch->objects[j].cluster == cluster)
                bytes += launch->objects[j].bytes + ALIGNMENT_BYTES;
        fullest = ts_larger(fullest, bytes);
    }
    return machine->scratchpad_words * WORD - launch->shared_cache_bytes - fullest;
}

_Noreturn static void refuse_memory(ts_plan *plan, const Launch *launch) {
    const ts_machine *machine = ts_machine_of(plan);
    const Object *largest = &launch->objects[0];
    for (int i = 1; i < launch->object_count; i++)
        if ((!launch->objects[i].buffer || launch->objects[i].cluster >= 0) &&
            launch->objects[i].bytes > largest->bytes)
            largest = &launch->objects[i];
    ts_refuse(plan, "problem.args",
              "too much local memory: a work-group needs %" PRId64 " bytes of it and %" PRId64
              " of private memory, but a scratchpad of %" PRId64 " has %" PRId64
              " left by its cache and global buffers (the largest object is '%s', of %" PRId64 ")",
              launch->local_bytes, launch->private_bytes * private_copies(launch, machine),
              machine->scratchpad_words * WORD, ts_larger(free_bytes(launch, machine), 0),
              largest->name, largest->bytes);
}

static void add_team(ts_plan *plan, Launch *launch, Crew *crew, int64_t index, int64_t bytes) {
    const ts_machine *machine = ts_machine_of(plan);
    int64_t cluster = index % machine->clusters, size = team_size(launch, machine);
    int64_t frames = launch->mode == MODE_NATIVE ? 1 : group_items(launch), windows = 1;
    while (windows < launch->object_count)
        windows *= 2;
    Team *team = &crew->teams[index];
    *team = (Team){
        .crew = crew,
        .index = index,
        .workers = ts_host_memory(plan, size, sizeof(Worker)),
        .size = (int)size,
        .barrier = ts_barrier_new(plan, "work-group"),
        .frames = ts_host_memory(plan, frames, (size_t)launch->frame_bytes),
        .last_miss = ts_host_memory(plan, launch->site_count, sizeof(uint64_t)),
    };
    for (int rank = 0; rank < size; rank++) {
        Worker *worker = &team->workers[rank];
        worker->core.windows = ts_host_memory(plan, windows, sizeof(Window));
        worker->core.window_mask = (uint64_t)windows - 1;
        worker->last_access = ts_host_memory(plan, launch->site_count, sizeof(uint64_t));
        worker->launch = launch;
        worker->team = team;
        worker->rank = rank;
        worker->task =
            ts_task_new(plan, (ts_task_def){worker_run, worker, .place = ts_in_cluster(cluster)},
                        "unit%" PRId64 "_%" PRId64, cluster, index / machine->clusters + rank);
        ts_barrier_join(team->barrier, worker->task);
        ts_barrier_join(crew->between_launches, worker->task);
    }
    crew->unfinished += size;
    team->memory = ts_local_new(plan, team->workers->task, "local memory", bytes / WORD);
    team->owns_cache = index == cluster && launch->shared_cache_bytes;
    team->cache = team->owns_cache
                      ? shared_cache_new(plan, team->workers->task, launch->shared_cache_bytes)
                      : crew->teams[cluster].cache;
}

static void place_in_scratchpad(ts_plan *plan, const Crew *crew, Object *object) {
    int64_t used = ts_smaller(crew->team_count, ts_machine_of(plan)->clusters);
    if (object->cluster >= used)
        ts_refuse(plan, "mapping.in_scratchpad",
                  "buffer '%s' is placed in cluster %" PRId64 ", but the launch uses 0 to %" PRId64,
                  object->name, object->cluster, used - 1);
    object->home = object->buffer;
    object->buffer = ts_local_new(plan, crew->teams[object->cluster].workers->task, object->name,
                                  ts_divide_up(object->bytes, WORD));
}

void launch_plan(ts_plan *plan, Launch *launch) {
    const ts_machine *machine = ts_machine_of(plan);
    lay_out_objects(launch);
    double needed = (double)launch->local_bytes +
                    (double)launch->private_bytes * (double)private_copies(launch, machine);
    if (needed > (double)free_bytes(launch, machine))
        refuse_memory(plan, launch);
    int64_t bytes = (int64_t)needed;
    // In linearized mode as many of a cluster's PEs run a group as there is memory for.
    int64_t teams = launch->mode == MODE_LINEARIZED ? machine->pes_per_cluster : 1;
    if (bytes)
        teams = ts_smaller(teams, free_bytes(launch, machine) / bytes);
    Crew *crew = ts_host_memory(plan, 1, sizeof *crew);
    *crew = (Crew){.plan = plan,
                   .team_count = ts_smaller(group_count(launch), teams * machine->clusters),
                   .between_launches = ts_barrier_new(plan, "launch")};
    crew->teams = ts_host_memory(plan, crew->team_count, sizeof(Team));
    launch->printed = ts_host_memory(plan, PRINTED_BYTES, 1);
    for (int64_t i = 0; i < crew->team_count; i++)
        add_team(plan, launch, crew, i, bytes);
    for (int i = 1; i < launch->object_count; i++)
        if (launch->objects[i].cluster >= 0)
            place_in_scratchpad(plan, crew, &launch->objects[i]);
}
