// Compiles a C program, and runs it once to see what it does.
#pragma once

#include "sim/config/node.h"
#include "study/partition/probe/record.h"

typedef struct {
    json_t *graph; // as study/partition/compiler/graph.h describes it
    Record *record;
    size_t record_bytes;
    int exit_status;
} Profile;

// An object of more than `memory_bytes` is bad input. A crash, or a run of more than `seconds`, is
// the program's fault.
Profile *profile_new(const char *path, int64_t memory_bytes, double seconds, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

// An entry of the graph's `objects`, `regions` or `operations`.
static inline json_t *profile_entry(const Profile *profile, const char *list, int64_t index) {
    return json_array_get(json_object_get(profile->graph, list), (size_t)index);
}

static inline int64_t entry_integer(const json_t *entry, const char *key) {
    return json_integer_value(json_object_get(entry, key));
}

static inline const char *entry_text(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}
