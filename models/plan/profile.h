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
    uint64_t instruction_kinds; // a bit for each that was executed
    GArray *lines;              // of ProfileLine
    char *printed;
} KernelProfile;

KernelProfile *kernel_profile_new(void);
void kernel_profile_free(KernelProfile *profile);
// Adds further launches of the same kernel, while both have all their lines. The sizes become the
// largest of any launch.
void kernel_profile_add(KernelProfile *sum, const KernelProfile *more);
// Once it has every line, with its place and its causes: adds them up, and keeps the costliest and
// those that are uncoalesced, in order and with their text.
void kernel_profile_rank(KernelProfile *profile);
