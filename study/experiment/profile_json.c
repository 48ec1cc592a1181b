#include "study/experiment/profile_json.h"

#include "study/experiment/figures_json.h"

// Compiled code has no channels.
static json_t *profile_causes_to_json(const Cycle cycles[CAUSE_COUNT]) {
    json_t *causes = causes_to_json(cycles);
    json_object_del(causes, cause_name(CAUSE_RECEIVE));
    json_object_del(causes, cause_name(CAUSE_SEND));
    return causes;
}

static json_t *profile_lines_to_json(const GArray *lines) {
    json_t *list = json_array();
    for (guint i = 0; i < lines->len; i++) {
        const ProfileLine *line = &g_array_index(lines, ProfileLine, i);
        json_array_append_new(
            list, OBJECT({"file", text_to_json(line->file)}, {"line", json_integer(line->line)},
                         {"text", json_string(line->text)}, {"cycles", json_integer(line->cycles)},
                         {"share", json_real(line->share)},
                         {"causes", profile_causes_to_json(line->causes)},
                         {"uncoalesced", json_boolean(line->is_uncoalesced)}));
    }
    return list;
}

json_t *profile_to_json(const KernelProfile *profile, const Machine *machine, json_t *stage,
                        json_t *host) {
    return OBJECT({"stage", stage}, {"kernel", json_string(profile->entry)},
                  {"launches", json_integer(profile->launches)},
                  {"work_groups", json_integer(profile->work_groups)},
                  {"cycles", json_integer(profile->cycles)},
                  {"seconds", json_real(machine_seconds(machine, profile->cycles))},
                  {"local_bytes", json_integer(profile->local_bytes)},
                  {"private_bytes", json_integer(profile->private_bytes)},
                  {"causes", profile_causes_to_json(profile->causes)}, {"host", host},
                  {"lines", profile_lines_to_json(profile->lines)},
                  {"printed", json_string(profile->printed)});
}
