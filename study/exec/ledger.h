// The driver adds a line of JSON for each command as it ends, and `exec` adds them up. So nothing
// is lost if the program crashes, and it may have any number of processes.
#pragma once

#include "study/exec/host_report.h"
#include "study/exec/setup.h"

typedef struct {
    int file; // -1 if there is no ledger
    Cycle last_end;
} Ledger;

Ledger ledger_open(const Setup *setup);
// The profile has all its lines. `end` is when the command ended.
void ledger_add_launch(Ledger *ledger, const KernelProfile *profile, Cycle end);
void ledger_add_transfer(Ledger *ledger, const HostTransfer *transfer);
void ledger_add_fault(Ledger *ledger, const char *message, Cycle end);

HostReport *ledger_read(const Setup *setup, const Machine *machine);
