// Native mode's parallel_for. A team's other PEs wait at its barrier until the first has work.
#include "frontends/opencl/device/team.h"

#include <string.h>

static void run_share(Member *member, int64_t site) {
    Team *team = member->team;
    Core *core = &member->core;
    ts_span share = ts_share(team->fork.count, team->size, member->rank);
    uint64_t arguments[] = {0, team->fork.context};
    core->arguments = arguments;
    for (int64_t i = 0; i < share.count; i++) {
        arguments[0] = (uint64_t)(share.first + i);
        core->tally.cycles++;
        member->dispatch->item_regions++;
        member->dispatch->steps[team->fork.step](core, NULL, 0);
        if (core->tally.cycles >= core->tally.piece_cycles)
            opencl_pause(core, site);
    }
    core->arguments = member->dispatch->arguments;
    if (member->rank)
        copies_finish_own(member, site);
    device_barrier(member->device, team->barrier, stalls_at(member, site));
}

void opencl_fork(Core *core, int64_t site, int64_t count, int64_t body, uint64_t context) {
    Member *member = member_of(core);
    member->team->fork = (Fork){ts_larger(count, 0), body, context, site};
    device_barrier(member->device, member->team->barrier, stalls_at(member, site));
    if (body)
        run_share(member, site);
    opencl_pause(core, site);
}

void forks_help(Member *member) {
    const Team *team = member->team;
    for (;;) {
        device_barrier(member->device, team->barrier, stalls_at(member, 0));
        if (!team->fork.step) {
            device_set_alarm(member->device, INT64_MAX);
            return;
        }
        memcpy(member->core.answers, team->members->core.answers, sizeof member->core.answers);
        device_set_alarm(member->device, team->members->deadline);
        member->copies_passed = team->members->copies_passed;
        run_share(member, team->fork.site);
    }
}

void forks_dismiss(Member *member) {
    opencl_fork(&member->core, 0, 0, 0, 0);
}
