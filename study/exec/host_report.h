// What a host program has run on the chip, added up.
#pragma once

#include "models/machine/machine.h"
#include "models/parts/host_link.h"
#include "models/plan/profile.h"

typedef struct {
    int64_t count, bytes;
    Cycle cycles;
} TransferTotals;

typedef struct {
    const Machine *machine;
    Cycle cycles;        // until its last command ended; of several processes, the sum
    GPtrArray *profiles; // of KernelProfile, in the order in which they first ended
    int64_t launches;
    TransferTotals transfers[HOST_ROUTES];
    GPtrArray *faults; // their messages
    int exit_status;
} HostReport;

HostReport *host_report_new(const Machine *machine);
void host_report_free(HostReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostReport, host_report_free)

// `command` is the program and its arguments.
json_t *host_report_to_json(const HostReport *report, char *const *command);
