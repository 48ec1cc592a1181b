// What a PE does between pieces of a kernel: it settles their cycles, marks the trace, or faults.
#include "kernels/opencl/team.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    char text[96];
} Index;

static Index index_text(const Launch *launch, const uint64_t *ids) {
    Index index;
    snprintf(index.text, sizeof index.text,
             launch->dimensions == 1   ? "%" PRIu64
             : launch->dimensions == 2 ? "(%" PRIu64 ", %" PRIu64 ")"
                                       : "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
             ids[0], ids[1], ids[2]);
    return index;
}

void worker_fault(const Worker *worker, int64_t site, const char *format, ...) {
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const Launch *launch = worker->launch;
    device_settle(worker->device, stalls_at(worker, site));
    ts_fault(worker->task, "%s:%d: work-item %s of group %s: %s", launch->sites[site].file,
             launch->sites[site].line,
             index_text(launch, worker->core.answers[QUERY_GLOBAL_ID]).text,
             index_text(launch, worker->core.answers[QUERY_GROUP_ID]).text, cause);
}

void opencl_pause(Core *core, int64_t site) {
    Worker *worker = worker_of(core);
    device_settle(worker->device, stalls_at(worker, site));
    if (!core->tally.piece_cycles)
        worker_fault(worker, site,
                     "the work-group has not ended after %d cycles, the limit (if it needs more, "
                     "give --max-cycles or max_cycles)",
                     GROUP_CYCLE_LIMIT);
}

void opencl_trap(Core *core, int64_t site) {
    worker_fault(worker_of(core), site, "it aborts, or does something that has no defined meaning");
}

void opencl_mark(Core *core, int64_t site, uint64_t name, int64_t value) {
    Worker *worker = worker_of(core);
    device_mark(worker->device, memory_string(worker, site, name), value, stalls_at(worker, site));
}
