// What a runtime has counted: for one launch, and for the whole chip.
#pragma once

#include "models/runtime/runtime.h"

typedef struct {
    Cycle spent[CAUSE_COUNT]; // by all its tasks
    // The cycles of the tasks that kept it running, by cause. They add up to its length.
    Cycle critical_path[CAUSE_COUNT];
    int64_t operations, copies, saturations;
    double matrix_peak; // operations a cycle of a PE's matrix unit; 0 if none was used
    TaskTraffic traffic;
} LaunchResults;

// For a launch that has ended.
LaunchResults launch_results(const Launch *launch);
void launch_results_add(LaunchResults *sum, const LaunchResults *more);
// One task's so far, with no critical path; and what it has added since it had those of `before`.
LaunchResults task_results(const ts_task *task);
LaunchResults task_results_since(const ts_task *task, const LaunchResults *before);

typedef struct {
    int cluster, pe;
    ts_role role; // compute, if any of its tasks computes
    Cycle cycles[CAUSE_COUNT];
} PeResults;

typedef struct {
    char *name;
    const char *kind;
    int64_t bytes;
    double utilization;
    int from, to; // as in Resource
} ResourceResults;

typedef struct {
    int64_t ddr_read, ddr_written, noc;
    int64_t scratchpad_peak; // of the fullest
} ChipBytes;

// Of all channels together.
typedef struct {
    bool has_device; // the flat model counts none of these
    int64_t activates, row_hits, row_misses;
    double row_wait_share; // of the run, for which a channel's bus waited for rows to open
} DramResults;

typedef struct {
    Cycle cycles;
    GArray *pes;       // of PeResults: those that have run a task, in order
    GArray *resources; // of ResourceResults: those that have been used, by kind and name
    ChipBytes bytes;
    DramResults dram;
    HostTraffic host;
} RuntimeResults;

// From cycle 0, for a runtime whose launches have all ended.
RuntimeResults runtime_results(const Runtime *runtime);
void runtime_results_clear(RuntimeResults *results);
