// What a PE does between pieces of a kernel: it settles their cycles, or faults.
#include "frontends/opencl/device/team.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    char text[96];
} Index;

static Index index_text(const Dispatch *dispatch, const uint64_t *ids) {
    Index index;
    snprintf(index.text, sizeof index.text,
             dispatch->dimensions == 1   ? "%" PRIu64
             : dispatch->dimensions == 2 ? "(%" PRIu64 ", %" PRIu64 ")"
                                         : "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
             ids[0], ids[1], ids[2]);
    return index;
}

void member_fault(const Member *member, int64_t site, const char *format, ...) {
    char cause[3000], thread[24] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const Dispatch *dispatch = member->dispatch;
    device_settle(member->device, stalls_at(member, site));
    site = member_own_site(member, site);
    if (member->thread_number)
        snprintf(thread, sizeof thread, ", thread %d", member->thread_number);
    ts_fault(member->task, "%s:%d: work-item %s of group %s%s: %s", dispatch->sites[site].file,
             dispatch->sites[site].line,
             index_text(dispatch, member->core.answers[QUERY_GLOBAL_ID]).text,
             index_text(dispatch, member->core.answers[QUERY_GROUP_ID]).text, thread, cause);
}

void opencl_pause(Core *core, int64_t site) {
    Member *member = member_of(core);
    device_settle(member->device, stalls_at(member, site));
    if (!core->tally.piece_cycles)
        member_fault(member, site,
                     "the work-group has not ended after %" PRId64
                     " cycles, the limit (if it needs more, "
                     "give --max-cycles or max_cycles)",
                     member->dispatch->group_cycle_limit);
}

void opencl_trap(Core *core, int64_t site) {
    member_fault(member_of(core), site, "it aborts, or does something that has no defined meaning");
}
