// A kernel made for one test: some tasks that all run one function.
#pragma once

#include "tests/support/support.h"

enum { RIG_MOST_TASKS = 80 };

typedef struct Rig {
    int index;            // of this task
    ts_buffer *global;    // x: the numbers 0, 1, 2 and so on
    ts_buffer *local;     // this task's own
    ts_buffer *first;     // the first task's
    ts_channel *in, *out; // round the ring of tasks, if there are several
    ts_barrier *barrier;  // of them all
    ts_buffer *output;    // y
} Rig;

typedef struct {
    void (*run)(ts_task *task, const Rig *rig);
    int tasks;
    int64_t words; // of each buffer
    bool spreads;  // task i goes to cluster i
} RigDef;

// For sound_report_of or assert_refused. Its output y, of `words`, is the first task's buffer.
const ts_kernel *rig_kernel(RigDef def);
// Runs it on a machine, and returns y.
Tensor *rig_values(RigDef def, const char *machine);
int64_t rig_cycles(RigDef def, const char *machine);
