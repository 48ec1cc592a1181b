// The cycles of a launch that has ended, by line of its source.
#include "frontends/opencl/host/invocation.h"

static void add_lines(GArray *lines, const Invocation *invocation, Cycle (*causes)[CAUSE_COUNT]) {
    const Summary *summary = invocation->summary;
    const Dispatch *dispatch = &invocation->dispatch;
    for (guint i = 0; i < summary->lines->len; i++) {
        ProfileLine line = {summary_line(summary, i)->file,
                            .line = summary_line(summary, i)->number};
        memcpy(line.causes, causes[i], sizeof line.causes);
        g_array_append_val(lines, line);
    }
    for (const Site *site = dispatch->sites; site < dispatch->sites + dispatch->site_count; site++)
        if (2 * site->scattered > site->accesses)
            g_array_index(lines, ProfileLine, site->line_index).is_uncoalesced = true;
}

int64_t profile_make(const Invocation *invocation) {
    const Dispatch *dispatch = &invocation->dispatch;
    Cycle(*causes)[CAUSE_COUNT] =
        ts_host_memory(invocation->plan, invocation->summary->lines->len, sizeof *causes);
    int64_t operations = costs_by_line(invocation, causes);

    KernelProfile *profile = invocation->plan->profile = kernel_profile_new();
    profile->entry = invocation->summary->entry;
    profile->launches = dispatch->launches;
    profile->work_groups = group_count(dispatch);
    profile->cycles = dispatch->end - dispatch->start;
    profile->local_bytes = dispatch->local_bytes;
    profile->private_bytes = dispatch->private_bytes;
    profile->printed = g_utf8_make_valid(dispatch->printed, -1);
    profile->instruction_kinds = costs_executed_kinds(invocation);
    add_lines(profile->lines, invocation, causes);
    return operations;
}
