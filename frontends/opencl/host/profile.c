// The cycles of a launch that has ended, by line of its source.
#include "frontends/opencl/host/invocation.h"

enum { MOST_LINES = 20 };

static const char *source_text(const SourceLine *line) {
    g_autofree char *text = NULL;
    g_file_get_contents(line->file, &text, NULL, NULL);
    g_auto(GStrv) rows = g_strsplit(text ? text : "", "\n", line->number + 1);
    bool exists = line->number > 0 && (guint)line->number <= g_strv_length(rows);
    g_autofree char *valid =
        g_utf8_make_valid(exists ? g_strstrip(rows[line->number - 1]) : "", -1);
    return g_intern_string(valid);
}

static int compare_lines(const void *a, const void *b) {
    const ProfileLine *left = a, *right = b;
    return (left->cycles < right->cycles) - (left->cycles > right->cycles);
}

// Every line, the costliest first.
static GArray *ranked_lines(const Invocation *invocation, Cycle (*causes)[CAUSE_COUNT]) {
    const Summary *summary = invocation->summary;
    const Dispatch *dispatch = &invocation->dispatch;
    GArray *lines = g_array_new(false, false, sizeof(ProfileLine));
    for (guint i = 0; i < summary->lines->len; i++) {
        ProfileLine line = {summary_line(summary, i)->file,
                            .line = summary_line(summary, i)->number};
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
            line.causes[cause] = causes[i][cause];
            line.cycles += causes[i][cause];
        }
        g_array_append_val(lines, line);
    }
    for (const Site *site = dispatch->sites; site < dispatch->sites + dispatch->site_count; site++)
        if (2 * site->scattered > site->accesses)
            g_array_index(lines, ProfileLine, site->line_index).is_uncoalesced = true;
    g_array_sort(lines, compare_lines);
    return lines;
}

// It keeps the costliest, and every one that is marked.
static void add_lines(KernelProfile *profile, const GArray *lines) {
    Cycle total = 0;
    for (guint i = 0; i < lines->len; i++) {
        const ProfileLine *line = &g_array_index(lines, ProfileLine, i);
        total += line->cycles;
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            profile->causes[cause] += line->causes[cause];
    }
    for (guint i = 0; i < lines->len; i++) {
        ProfileLine line = g_array_index(lines, ProfileLine, i);
        if (!line.cycles || (i >= MOST_LINES && !line.is_uncoalesced))
            continue;
        line.text = source_text(&(SourceLine){line.file, line.line});
        line.share = (double)line.cycles / (double)total;
        g_array_append_val(profile->lines, line);
    }
}

int64_t profile_make(const Invocation *invocation) {
    const Dispatch *dispatch = &invocation->dispatch;
    Cycle(*causes)[CAUSE_COUNT] =
        ts_host_memory(invocation->plan, invocation->summary->lines->len, sizeof *causes);
    int64_t operations = costs_by_line(invocation, causes);
    g_autoptr(GArray) lines = ranked_lines(invocation, causes);

    KernelProfile *profile = invocation->plan->profile = kernel_profile_new();
    profile->entry = invocation->summary->entry;
    profile->launches = dispatch->launches;
    profile->work_groups = group_count(dispatch);
    profile->cycles = dispatch->end - dispatch->start;
    profile->local_bytes = dispatch->local_bytes;
    profile->private_bytes = dispatch->private_bytes;
    profile->printed = g_utf8_make_valid(dispatch->printed, -1);
    add_lines(profile, lines);
    return operations;
}
