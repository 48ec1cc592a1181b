#include "cli/profile.h"

#include "sim/text.h"
#include "study/experiment/report.h"

#include <stdio.h>
#include <string.h>

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(report_get(object, key));
    return text ? text : "";
}

static const char *chief_cause(const json_t *line) {
    const json_t *causes = report_get(line, "causes");
    Cause chief = 0;
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        if (report_number(causes, cause_name(cause)) > report_number(causes, cause_name(chief)))
            chief = cause;
    return cause_name(chief);
}

static void print_lines(const json_t *lines) {
    enum { MOST_SHOWN = 6, MOST_CHARACTERS = 48 };
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        bool is_uncoalesced = json_is_true(report_get(line, "uncoalesced"));
        if (i >= MOST_SHOWN && !is_uncoalesced)
            continue;
        g_autofree char *file = g_path_get_basename(text_at(line, "file"));
        g_autofree char *place = g_strdup_printf("%s:%.0f", file, report_number(line, "line"));
        const char *text = text_at(line, "text");
        g_autofree char *start =
            g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MOST_CHARACTERS));
        printf("  %-18s %5.1f%% %-9s %s%s%s\n", place, 100 * report_number(line, "share"),
               chief_cause(line), start, strlen(start) < strlen(text) ? "..." : "",
               is_uncoalesced ? "  <- uncoalesced" : "");
    }
}

void profile_print(const json_t *report) {
#define FIGURE(format, key) text_##format(report_number(kernel, key)).chars
    size_t i;
    json_t *kernel;
    json_array_foreach(report_get(report, "profile"), i, kernel) {
        printf("\nProfile of %s: %s launch%s of %s work-groups, in %s\n", text_at(kernel, "kernel"),
               FIGURE(count, "launches"), report_number(kernel, "launches") > 1 ? "es" : "",
               FIGURE(count, "work_groups"), FIGURE(seconds, "seconds"));
        printf("  The host adds %s to write %s, %s to launch, and %s to read %s\n",
               FIGURE(seconds, "host.write_seconds"), FIGURE(bytes, "host.write_bytes"),
               FIGURE(seconds, "host.launch_seconds"), FIGURE(seconds, "host.read_seconds"),
               FIGURE(bytes, "host.read_bytes"));
        print_lines(report_get(kernel, "lines"));
        if (*text_at(kernel, "printed"))
            printf("\nIt printed\n%s%s", text_at(kernel, "printed"),
                   g_str_has_suffix(text_at(kernel, "printed"), "\n") ? "" : "\n");
    }
#undef FIGURE
}
