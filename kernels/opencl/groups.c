// What each PE does: its team's work-groups, in turn, in the launch's mode.
#include "kernels/opencl/team.h"

#include <inttypes.h>
#include <string.h>

static void split_index(int64_t index, const uint64_t *sizes, uint64_t *ids) {
    ids[0] = (uint64_t)index % sizes[0];
    ids[1] = (uint64_t)index / sizes[0] % sizes[1];
    ids[2] = (uint64_t)index / sizes[0] / sizes[1];
}

static void set_global_id(Core *core) {
    uint64_t(*answers)[4] = core->answers;
    for (int axis = 0; axis < 3; axis++)
        answers[QUERY_GLOBAL_ID][axis] =
            answers[QUERY_OFFSET][axis] + answers[QUERY_LOCAL_ID][axis] +
            answers[QUERY_GROUP_ID][axis] * answers[QUERY_LOCAL_SIZE][axis];
}

static void next_item(Core *core) {
    uint64_t *ids = core->answers[QUERY_LOCAL_ID];
    for (int axis = 0; axis < 3 && ++ids[axis] == core->answers[QUERY_LOCAL_SIZE][axis]; axis++)
        ids[axis] = 0;
    set_global_id(core);
}

static int64_t run_region(Worker *worker, int64_t item, int64_t from) {
    Launch *launch = worker->launch;
    // The turn of the loop over items, or the call of the kernel.
    worker->core.tally.cycles++;
    launch->item_regions++;
    int64_t site =
        launch->steps[0](&worker->core, worker->team->frames + item * launch->frame_bytes, from);
    if (!site && worker->team->transfers)
        opencl_await(&worker->core, site, EVERY_EVENT, false);
    return site;
}

// Returns whether it was the last of its group.
static bool arrive(Worker *worker, int64_t item, int64_t site) {
    Team *team = worker->team;
    const Site *sites = worker->launch->sites;
    if (!team->arrivals) {
        team->meeting = site;
        team->first = item;
    } else if (site && team->meeting && site != team->meeting) {
        worker_fault(worker, site,
                     "divergent barrier: it waits here, but item %" PRId64
                     " of its group waits at line %d",
                     team->first, sites[team->meeting].line);
    } else if (site != team->meeting) {
        worker_fault(
            worker, site ? site : team->meeting,
            site ? "divergent barrier: it waits here, but item %" PRId64 " of its group has ended"
                 : "divergent barrier: it has ended, but item %" PRId64 " of its group waits here",
            team->first);
    }
    team->arrivals = team->arrivals + 1 < group_items(worker->launch) ? team->arrivals + 1 : 0;
    return !team->arrivals;
}

static void await_copies(Worker *worker, int64_t site) {
    if (!site)
        opencl_await(&worker->core, site, EVERY_EVENT, true);
    copies_await_issued(worker, site);
}

// The end of a group is a barrier too, because the next takes over its local memory.
static void run_as_one_item(Worker *worker) {
    int64_t site = 0;
    do {
        site = run_region(worker, worker->rank, site);
        if (worker->launch->sites[site].bytes == MEETING_COPY)
            continue;
        // Most barriers need no turn of their own, which saves a third of the changes of stack.
        if (worker->team->transfers || worker->team->size == 1 ||
            !worker->core.tally.piece_cycles) {
            opencl_pause(&worker->core, site);
            await_copies(worker, site);
        }
        if (arrive(worker, worker->rank, site))
            copies_release(worker);
        if (worker->team->size > 1)
            device_barrier(worker->device, worker->team->barrier, stalls_at(worker, site));
    } while (site);
}

static void run_all_items(Worker *worker) {
    const Launch *launch = worker->launch;
    Core *core = &worker->core;
    int64_t items = group_items(launch), site = 0;
    do {
        int64_t from = site, copies_passed = worker->copies_passed;
        for (int64_t item = 0; item < items; item++, next_item(core)) {
            worker->copies_passed = copies_passed;
            core->private_offset =
                launch->frame_bytes ? (uint64_t)(item * launch->private_bytes) : 0;
            site = run_region(worker, item, from);
            arrive(worker, item, site);
            if (core->tally.cycles >= core->tally.piece_cycles)
                opencl_pause(core, site);
        }
        if (worker->team->transfers) {
            await_copies(worker, site);
            copies_release(worker);
        }
    } while (site);
}

static void run_groups(Worker *worker) {
    const Launch *launch = worker->launch;
    uint64_t(*answers)[4] = worker->core.answers;
    for (int64_t group = worker->team->index; group < group_count(launch);
         group += worker->team->crew->team_count) {
        split_index(group, answers[QUERY_GROUPS], answers[QUERY_GROUP_ID]);
        set_global_id(&worker->core);
        worker->deadline = device_now(worker->device) + GROUP_CYCLE_LIMIT;
        device_set_alarm(worker->device, worker->deadline);
        (launch->mode == MODE_SPMD ? run_as_one_item : run_all_items)(worker);
    }
    device_set_alarm(worker->device, INT64_MAX);
    if (launch->mode == MODE_NATIVE && worker->team->size > 1)
        forks_dismiss(worker);
}

static void move_placed_buffers(const Launch *launch, bool back) {
    for (int i = 1; i < launch->object_count; i++) {
        const Object *object = &launch->objects[i];
        if (object->home)
            memcpy(device_bytes(back ? object->home : object->buffer),
                   device_bytes(back ? object->buffer : object->home), (size_t)object->bytes);
    }
}

static void begin(Worker *worker) {
    Launch *launch = worker->launch;
    Core *core = &worker->core;
    worker->device = device_new(worker->task, &core->tally, worker->team->cache);
    core->blocks = launch->blocks;
    core->arguments = launch->arguments;
    for (int axis = 0; axis < 4; axis++) {
        int64_t global = axis < 3 ? launch->global[axis] : 1,
                local = axis < 3 ? launch->local[axis] : 1;
        core->answers[QUERY_GLOBAL_SIZE][axis] = (uint64_t)global;
        core->answers[QUERY_LOCAL_SIZE][axis] = (uint64_t)local;
        core->answers[QUERY_GROUPS][axis] = (uint64_t)(global / local);
        core->answers[QUERY_OFFSET][axis] = axis < 3 ? (uint64_t)launch->offset[axis] : 0;
    }
    core->answers[QUERY_DIMENSIONS][0] = (uint64_t)launch->dimensions;
    if (launch->mode == MODE_SPMD)
        split_index(worker->rank, core->answers[QUERY_LOCAL_SIZE], core->answers[QUERY_LOCAL_ID]);
    for (int i = 1; i < launch->object_count; i++)
        memory_set_window(worker, i, true);
    if (!worker->team->crew->started++) {
        launch->start = device_now(worker->device);
        move_placed_buffers(launch, false);
    }
}

void worker_run(ts_task *task, const void *argument) {
    (void)task;
    Worker *worker = (Worker *)argument;
    Launch *launch = worker->launch;
    Crew *crew = worker->team->crew;
    DeviceStalls *stalls = stalls_at(worker, 0);
    begin(worker);
    for (int64_t i = 0; i < launch->launches; i++) {
        if (i)
            device_barrier(worker->device, crew->between_launches, stalls);
        if (launch->invalidates)
            device_invalidate(worker->device, worker->team->owns_cache && !worker->rank, stalls);
        (launch->mode == MODE_NATIVE && worker->rank ? forks_help : run_groups)(worker);
        if (launch->flushes)
            device_flush(worker->device, stalls);
    }
    device_settle(worker->device, stalls);
    if (--crew->unfinished)
        return;
    launch->end = device_now(worker->device);
    move_placed_buffers(launch, true);
    launch->on_end(launch);
}
