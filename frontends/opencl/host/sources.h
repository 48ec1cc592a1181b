// What the keys of `problem` say is to be compiled, and how.
#pragma once

#include "models/plan/plan.h"

typedef struct {
    const char *path, *entry, *fusion;
    Mark entry_mark;
    GPtrArray *macros;   // -D, -U and -I, which C files get too
    GPtrArray *language; // other options
    GPtrArray *c_options;
    // What a PE may approximate in each language: nothing, divides or all.
    const char *relaxed, *relaxed_in_c;
    GPtrArray *natives;
} Sources;

// Clear it afterwards, even if this fails.
bool sources_read(Sources *sources, ts_plan *plan, GError **error);
void sources_clear(Sources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)
