#include "sim/error.h"

#include <stdint.h>
#include <string.h>

bool error_set(GError **error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("tilesim"), (int)status,
                                                format, arguments));
    va_end(arguments);
    return false;
}

bool error_append(GError **error, const char *format, ...) {
    if (!error || !*error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *ending = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(message, ending, NULL);
    return false;
}

bool error_name_file(GError **error, const char *path) {
    const char *message = error && *error ? (*error)->message : "";
    bool has_line = g_ascii_isdigit(*message) && message[strspn(message, "0123456789")] == ':';
    g_prefix_error(error, has_line ? "%s:" : "%s: ", path);
    return false;
}

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

char *error_hint(const char *word, const char *const *names) {
    enum { MOST_LISTED = 12 };
    const char *nearest = NULL;
    size_t best = SIZE_MAX, count = 0;
    for (; names[count]; count++) {
        size_t distance = edit_distance(word, names[count]);
        if (strlen(word) > 2 && strstr(names[count], word))
            distance = MIN(distance, 2);
        if (distance < best) {
            best = distance;
            nearest = names[count];
        }
    }
    if (!nearest)
        return g_strdup(" (there are none)");
    if (best * 2 <= strlen(word))
        return g_strdup_printf(" (did you mean '%s'?)", nearest);
    if (count > MOST_LISTED)
        return g_strdup_printf(" (none is like it; the nearest is '%s')", nearest);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return g_strdup_printf(" (known: %s)", list);
}
