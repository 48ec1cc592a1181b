// Where a launch of compiled code spent its cycles, line by line.
#pragma once

#include "sim/engine/activity.h"

typedef struct {
    const char *file, *text; // interned
    int line;
    Cycle cycles, causes[CAUSE_COUNT];
    double share; // of all the PEs' cycles
    bool is_uncoalesced;
} ProfileLine;

typedef struct {
    const char *entry; // interned
    int64_t launches, work_groups;
    Cycle cycles, causes[CAUSE_COUNT];
    int64_t local_bytes, private_bytes;
    GArray *lines; // of ProfileLine, the costliest first
    char *printed;
} KernelProfile;

KernelProfile *kernel_profile_new(void);
void kernel_profile_free(KernelProfile *profile);
