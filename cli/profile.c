#include "cli/profile.h"

#include "sim/text.h"

#include <stdio.h>
#include <string.h>

static const char *chief_cause(const ProfileLine *line) {
    Cause chief = 0;
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        if (line->causes[cause] > line->causes[chief])
            chief = cause;
    return cause_name(chief);
}

static void print_line(const ProfileLine *line) {
    enum { MOST_CHARACTERS = 48 };
    g_autofree char *file = g_path_get_basename(line->file);
    g_autofree char *place = g_strdup_printf("%s:%d", file, line->line);
    g_autofree char *start =
        g_utf8_substring(line->text, 0, MIN(g_utf8_strlen(line->text, -1), MOST_CHARACTERS));
    printf("  %-18s %5.1f%% %-9s %s%s%s\n", place, 100 * line->share, chief_cause(line), start,
           strlen(start) < strlen(line->text) ? "..." : "",
           line->is_uncoalesced ? "  <- uncoalesced" : "");
}

static Text time_of(const Machine *machine, Cycle cycles) {
    return text_seconds(machine_seconds(machine, cycles));
}

void profile_print(const Stage *stage) {
    enum { MOST_SHOWN = 6 };
    const KernelProfile *profile = stage->plan->profile;
    const Machine *machine = stage->plan->machine;
    const HostTraffic *host = &stage->host;
    printf("\nProfile of %s: %s launch%s of %s work-groups, in %s\n", profile->entry,
           text_count((double)profile->launches).chars, profile->launches > 1 ? "es" : "",
           text_count((double)profile->work_groups).chars, time_of(machine, profile->cycles).chars);
    printf("  The host adds %s to write %s, %s to launch, and %s to read %s\n",
           time_of(machine, host->written.cycles).chars,
           text_bytes((double)host->written.bytes).chars,
           time_of(machine, profile->launches * machine->host.launch_cycles).chars,
           time_of(machine, host->read.cycles).chars, text_bytes((double)host->read.bytes).chars);
    for (guint i = 0; i < profile->lines->len; i++) {
        const ProfileLine *line = &g_array_index(profile->lines, ProfileLine, i);
        if (i < MOST_SHOWN || line->is_uncoalesced)
            print_line(line);
    }
    if (*profile->printed)
        printf("\nIt printed\n%s%s", profile->printed,
               g_str_has_suffix(profile->printed, "\n") ? "" : "\n");
}
