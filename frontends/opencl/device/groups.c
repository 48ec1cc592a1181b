// What each PE does: its team's work-groups, in turn, in the launch's mode.
#include "frontends/opencl/device/native.h"
#include "frontends/opencl/device/threads.h"

#include <inttypes.h>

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

static int64_t run_region(Member *member, int64_t item, int64_t from) {
    Dispatch *dispatch = member->dispatch;
    // The turn of the loop over items, or the call of the kernel.
    member->core.tally.cycles++;
    dispatch->item_regions++;
    int64_t site = dispatch->steps[0](&member->core,
                                      member->team->frames + item * dispatch->frame_bytes, from);
    if (!site && member->team->copies_under_way)
        copies_finish_own(member, site);
    return site;
}

// Returns whether it was the last of its group.
static bool arrive(Member *member, int64_t item, int64_t site) {
    Team *team = member->team;
    const Site *sites = member->dispatch->sites;
    if (!team->arrivals) {
        team->sync_point = site;
        team->first = item;
    } else if (site && team->sync_point && site != team->sync_point) {
        member_fault(member, site,
                     "divergent barrier: it waits here, but item %" PRId64
                     " of its group waits at line %d",
                     team->first, sites[team->sync_point].line);
    } else if (site != team->sync_point) {
        member_fault(
            member, site ? site : team->sync_point,
            site ? "divergent barrier: it waits here, but item %" PRId64 " of its group has ended"
                 : "divergent barrier: it has ended, but item %" PRId64 " of its group waits here",
            team->first);
    }
    team->arrivals = team->arrivals + 1 < group_items(member->dispatch) ? team->arrivals + 1 : 0;
    return !team->arrivals;
}

static void await_copies(Member *member, int64_t site) {
    if (!site)
        copies_finish_group(member);
    copies_await_issued(member, site);
}

// The end of a group is a barrier too, because the next takes over its local memory.
static void run_as_one_item(Member *member) {
    int64_t site = 0;
    do {
        site = run_region(member, member->rank, site);
        if (member->dispatch->sites[site].bytes == SYNC_COPY)
            continue;
        // Most barriers need no turn of their own, which saves a third of the changes of stack.
        if (member->team->copies_under_way || member->team->size == 1 ||
            !member->core.tally.piece_cycles) {
            opencl_pause(&member->core, site);
            await_copies(member, site);
        }
        if (arrive(member, member->rank, site))
            copies_release(member);
        if (member->team->size > 1)
            device_barrier(member->device, member->team->barrier, stalls_at(member, site));
    } while (site);
}

static void run_all_items(Member *member) {
    const Dispatch *dispatch = member->dispatch;
    Core *core = &member->core;
    int64_t items = group_items(dispatch), site = 0;
    do {
        int64_t from = site, copies_passed = member->copies_passed;
        for (int64_t item = 0; item < items; item++, next_item(core)) {
            member->copies_passed = copies_passed;
            core->private_offset =
                dispatch->frame_bytes ? (uint64_t)(item * dispatch->private_bytes) : 0;
            site = run_region(member, item, from);
            arrive(member, item, site);
            if (core->tally.cycles >= core->tally.piece_cycles)
                opencl_pause(core, site);
        }
        if (member->team->copies_under_way) {
            await_copies(member, site);
            copies_release(member);
        }
    } while (site);
}

static void set_deadline(Member *member) {
    member->deadline = device_now(member->device) + member->dispatch->group_cycle_limit;
    device_set_alarm(member->device, member->deadline);
}

static void run_groups(Member *member) {
    Dispatch *dispatch = member->dispatch;
    uint64_t(*answers)[4] = member->core.answers;
    for (int64_t group = member->team->index; group < group_count(dispatch);
         group += member->team->set->team_count) {
        split_index(group, answers[QUERY_GROUPS], answers[QUERY_GROUP_ID]);
        set_global_id(&member->core);
        member->core.tally.cycles += dispatch->group_cycles;
        dispatch->dealing_cycles += dispatch->group_cycles;
        set_deadline(member);
        if (dispatch->mode == MODE_SPMD)
            run_as_one_item(member);
        else
            run_all_items(member);
    }
    device_set_alarm(member->device, INT64_MAX);
}

static void construct_and_run_groups(Member *member) {
    uint64_t step = (uint64_t)member->dispatch->native.constructors;
    set_deadline(member);
    if (step)
        stack_call(member, 0, function_pointer(step), 0, 0);
    run_groups(member);
}

static void begin(Member *member) {
    Dispatch *dispatch = member->dispatch;
    Core *core = &member->core;
    member->device = device_new(member->task, &core->tally, member->team->cache);
    core->blocks = dispatch->blocks;
    core->arguments = dispatch->arguments;
    for (int axis = 0; axis < 4; axis++) {
        int64_t global = axis < 3 ? dispatch->global[axis] : 1,
                local = axis < 3 ? dispatch->local[axis] : 1;
        core->answers[QUERY_GLOBAL_SIZE][axis] = (uint64_t)global;
        core->answers[QUERY_LOCAL_SIZE][axis] = (uint64_t)local;
        core->answers[QUERY_GROUPS][axis] = (uint64_t)(global / local);
        core->answers[QUERY_OFFSET][axis] = axis < 3 ? (uint64_t)dispatch->offset[axis] : 0;
    }
    core->answers[QUERY_DIMENSIONS][0] = (uint64_t)dispatch->dimensions;
    if (dispatch->mode == MODE_SPMD)
        split_index(member->rank, core->answers[QUERY_LOCAL_SIZE], core->answers[QUERY_LOCAL_ID]);
    for (int i = 1; i < dispatch->object_count; i++)
        memory_set_window(member, i, true);
    native_begin(member);
    if (!member->team->set->started++) {
        dispatch->start = device_now(member->device);
        placed_move_by_host(dispatch, false);
    }
}

void member_run(ts_task *task, const void *argument) {
    (void)task;
    Member *member = (Member *)argument;
    Dispatch *dispatch = member->dispatch;
    TeamSet *set = member->team->set;
    DeviceStalls *stalls = stalls_at(member, 0);
    begin(member);
    placed_move_by_dma(member, false);
    for (int64_t i = 0; i < dispatch->launches; i++) {
        if (i)
            device_barrier(member->device, set->between_launches, stalls);
        if (dispatch->invalidates)
            device_invalidate(member->device, member->team->owns_cache && !member->rank, stalls);
        if (dispatch->native.is_needed)
            threads_run(member, i, i ? run_groups : construct_and_run_groups);
        else
            run_groups(member);
        if (dispatch->flushes)
            device_flush(member->device, stalls);
    }
    placed_move_by_dma(member, true);
    device_settle(member->device, stalls);
    if (--set->unfinished)
        return;
    dispatch->end = device_now(member->device);
    placed_move_by_host(dispatch, true);
    dispatch->on_end(dispatch);
}
