#include "study/experiment/fault_json.h"

#include "sim/config/format.h"
#include "sim/engine/deadlock.h"
#include "study/experiment/figures_json.h"

#include <string.h>
#include <unistd.h>

static json_t *waiters_to_json(const GArray *waiters) {
    json_t *list = json_array();
    for (guint i = 0; waiters && i < waiters->len; i++) {
        const Waiter *waiter = &g_array_index(waiters, Waiter, i);
        json_array_append_new(list, OBJECT({"name", text_to_json(waiter->name)},
                                           {"place", text_to_json(waiter->place)},
                                           {"since_cycle", count_to_json(waiter->since)},
                                           {"counter", json_string(waiter->counter)},
                                           {"obstacle", text_to_json(waiter->obstacle)},
                                           {"waits_for", text_to_json(waiter->blocker)}));
    }
    return list;
}

json_t *fault_to_json(const GError *error, const Runtime *runtime) {
    const GArray *waiters = runtime ? runtime->engine->waiters : NULL;
    return OBJECT({"format", json_integer(FORMAT_VERSION)},
                  {"version", json_string(TILESIM_VERSION)},
                  {"error", text_to_json(error->message)}, {"exit_code", json_integer(error->code)},
                  {"waiters", waiters_to_json(waiters)});
}

static void write_text(int descriptor, const char *text) {
    G_GNUC_UNUSED ssize_t written = write(descriptor, text, strlen(text));
}

void fault_write_message(int descriptor, const char *message) {
    write_text(descriptor, message);
    write_text(descriptor, "\n");
}

void fault_write_json(int descriptor, const char *message, Status status) {
    char plain[1024], text[sizeof plain + 128];
    g_strlcpy(plain, message, sizeof plain);
    // Only a path in it could need escapes.
    for (char *letter = plain; *letter; letter++)
        if (!g_ascii_isprint(*letter) || strchr("\"\\", *letter))
            *letter = '?';
    g_snprintf(text, sizeof text,
               "{\"format\": %d, \"version\": \"%s\", \"error\": \"%s\", \"exit_code\": %d, "
               "\"waiters\": []}\n",
               FORMAT_VERSION, TILESIM_VERSION, plain, status);
    write_text(descriptor, text);
}
