// What the OpenCL driver is told by its environment. `tilesim exec` gives it more, in a folder that
// also takes the ledger of what the program has run.
#pragma once

#include "models/machine/read.h"
#include "sim/engine/queue.h"

typedef struct {
    char *folder;     // NULL without `exec`
    Cycle max_cycles; // of a work-group; 0 for the default
    struct {
        char *path, *tiles; // either may be NULL
        Cycle from, to;
    } trace;
} Setup;

// The machine of that name or path, or with NULL the one that the environment names. `assignments`
// are those of --set, and may be NULL.
Machine *setup_read_machine(const char *name, char *const *assignments, GError **error);

// Makes the folder, and returns the environment in which a program has only this driver.
GStrv setup_write(Setup *setup, const Machine *machine, GError **error);
// Of a file in the folder.
char *setup_path(const Setup *setup, const char *name);
void setup_remove_folder(const Setup *setup);
// In the driver.
Setup setup_read(void);
void setup_clear(Setup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

// A trace has one chip. Of a program's processes, only the first that asks gets it.
bool setup_claim_trace(const Setup *setup);
// The driver says when it has written the trace, and `exec` asks.
void setup_confirm_trace(const Setup *setup);
bool setup_has_trace(const Setup *setup);
bool setup_has_begun_trace(const Setup *setup);
