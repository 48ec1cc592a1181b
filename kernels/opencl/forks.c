// Native mode's parallel_for. A team's other PEs wait at its barrier until the first has work.
#include "kernels/opencl/team.h"

#include <string.h>

static void run_share(Worker *worker, int64_t site) {
    Team *team = worker->team;
    Core *core = &worker->core;
    ts_span share = ts_share(team->fork.count, team->size, worker->rank);
    uint64_t arguments[] = {0, team->fork.context};
    core->arguments = arguments;
    for (int64_t i = 0; i < share.count; i++) {
        arguments[0] = (uint64_t)(share.first + i);
        core->tally.cycles++;
        worker->launch->item_regions++;
        worker->launch->steps[team->fork.step](core, NULL, 0);
        if (core->tally.cycles >= core->tally.piece_cycles)
            opencl_pause(core, site);
    }
    core->arguments = worker->launch->arguments;
    if (worker->rank)
        opencl_await(core, site, EVERY_EVENT, false);
    device_barrier(worker->device, team->barrier, stalls_at(worker, site));
}

void opencl_fork(Core *core, int64_t site, int64_t count, int64_t body, uint64_t context) {
    Worker *worker = worker_of(core);
    worker->team->fork = (Fork){ts_larger(count, 0), body, context, site};
    device_barrier(worker->device, worker->team->barrier, stalls_at(worker, site));
    if (body)
        run_share(worker, site);
    opencl_pause(core, site);
}

void forks_help(Worker *worker) {
    const Team *team = worker->team;
    for (;;) {
        device_barrier(worker->device, team->barrier, stalls_at(worker, 0));
        if (!team->fork.step) {
            device_set_alarm(worker->device, INT64_MAX);
            return;
        }
        memcpy(worker->core.answers, team->workers->core.answers, sizeof worker->core.answers);
        device_set_alarm(worker->device, team->workers->deadline);
        worker->copies_passed = team->workers->copies_passed;
        run_share(worker, team->fork.site);
    }
}

void forks_dismiss(Worker *worker) {
    opencl_fork(&worker->core, 0, 0, 0, 0);
}
