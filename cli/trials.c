#include "cli/trials.h"

#include "study/workers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool trials_read_jobs(const char *text, int *workers, GError **error) {
    static const Parameter jobs = {"-j", PARAMETER_INTEGER, .minimum = 1, .maximum = WORKERS_MAX};
    Value value = {0};
    if (!command_read_flag(&jobs, text, &value, error))
        return false;
    *workers = (int)value.integer;
    return true;
}

void trials_show_progress(int64_t done, int64_t most) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[Ksimulated %" PRId64 " of up to %" PRId64 " variants", done, most);
}

void trials_end_progress(void) {
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void trials_print_sets(const GPtrArray *sets, const char *indent) {
    enum { WIDTH = 96 };
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._=+-/";
    int column = printf("%s", indent);
    for (guint i = 0; i < sets->len; i++) {
        const char *set = sets->pdata[i];
        g_autofree char *word = set[strspn(set, plain)] ? g_shell_quote(set) : g_strdup(set);
        bool wraps = i > 0 && (size_t)column + strlen(" --set ") + strlen(word) > WIDTH;
        if (wraps)
            column = printf(" \\\n%s", indent);
        column += printf(i > 0 && !wraps ? " --set %s" : "--set %s", word);
    }
    putchar('\n');
}
