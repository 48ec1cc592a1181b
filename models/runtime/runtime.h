// A chip, its memory and its clock, which outlive any launch. A client allocates buffers, writes
// them, binds them to a plan's arguments, launches the plan, lets time run, and reads them back:
//
//     Runtime *runtime = runtime_new(machine, options);
//     ts_buffer *x = runtime_allocate(runtime, (BufferDef){"x", type, bytes}, error);
//     runtime_write(runtime, x, 0, samples, bytes);
//     runtime_bind(arguments_find(plan, "x")->buffer, x);
//     runtime_launch(runtime, plan, runtime_next_cycle(runtime), error);
//     runtime_run_until(runtime, CYCLE_NEVER, error);
//
// Runtimes share nothing, and touch neither signals nor standard output, so each may have a thread.
#pragma once

#include "models/plan/plan.h"
#include "models/runtime/launch.h"
#include "models/runtime/pe_totals.h"
#include "sim/arithmetic.h"
#include "sim/engine/scheduler.h"

// What has crossed the link to the host, one way. Its time is not part of the chip's.
typedef struct {
    int64_t bytes;
    Cycle cycles;
} HostTransfers;

typedef struct {
    HostTransfers written, read;
} HostTraffic;

// Called in the cycle after one or more launches have ended. It may launch more. An error ends the
// run.
typedef bool (*EndHandler)(void *context, GError **error);

typedef struct Runtime {
    const Machine *machine;
    Engine *engine;
    Chip *chip;
    GHashTable *buffers; // a set
    GPtrArray *launches;
    GPtrArray *discarded;  // launches that cannot be freed yet
    PeTotals *past_totals; // of the launches that have been freed, by PE
    int64_t past_operations;
    int64_t *reserved_bytes; // of each scratchpad
    HostTraffic host;
    EndHandler on_end; // optional
    void *context;
    Event end_event;
    bool is_end_due;
} Runtime;

// The machine must have its final size, and outlive the runtime.
Runtime *runtime_new(const Machine *machine, EngineOptions options);
void runtime_free(Runtime *runtime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runtime, runtime_free)

// Before the first launch, for a client that is an OpenCL host. A fault then ends only its own
// launch, and caches keep their lines from one launch to the next.
void runtime_serve_host(Runtime *runtime);

// ---- Memory ----

typedef struct {
    const char *name;
    NumberType type; // all zeros is float32
    int64_t bytes;
    // Somewhere in what the client has reserved. NULL is anywhere in global memory.
    const Location *location;
    void *data; // if set, host memory of the client's that holds the values, in place of zeros
} BufferDef;

// The buffer lasts as long as the runtime, or until it is freed.
ts_buffer *runtime_allocate(Runtime *runtime, BufferDef def, GError **error);
// In a scratchpad in which no task is running. Launches then keep out of it.
ts_buffer *runtime_allocate_in_scratchpad(Runtime *runtime, BufferDef def, int cluster,
                                          GError **error);
// For one that had no `location`, and that nothing is using.
void runtime_free_buffer(Runtime *runtime, ts_buffer *buffer);

// A client that knows how long its buffers live can lay them out itself, over one another.
// This keeps launches out of the first `bytes` of a scratchpad in which no task is running.
void runtime_reserve_scratchpad(Runtime *runtime, int cluster, int64_t bytes);
// The most that is reserved of any of those scratchpads, in either way.
int64_t runtime_reserved_bytes(const Runtime *runtime, int first_cluster, int clusters);
// The address of that much DDR, or -1 if there is no room.
int64_t runtime_reserve_ddr(Runtime *runtime, int64_t bytes);

// The host's transfers, while no launch is using those bytes. If `data` is the buffer's own, the
// transfer is counted and nothing needs copying.
void runtime_write(Runtime *runtime, ts_buffer *buffer, int64_t offset, const void *data,
                   int64_t bytes);
void runtime_read(Runtime *runtime, const ts_buffer *buffer, int64_t offset, void *data,
                  int64_t bytes);

// ---- Launches and time ----

// Makes a global buffer of a plan stand for one of the runtime's, which is no smaller.
void runtime_bind(ts_buffer *argument, const ts_buffer *buffer);
// Starts a placed plan's tasks at a cycle that has not passed, on PEs that are free. Its other
// buffers get room now, and it fails if there is none. The runtime owns the launch.
Launch *runtime_launch(Runtime *runtime, ts_plan *plan, Cycle start, GError **error);
// Says that the client is done with a launch that has ended, which is then freed as soon as it can
// be.
void runtime_discard(Runtime *runtime, Launch *launch);
// The first cycle by which all that has run so far has ended.
Cycle runtime_next_cycle(const Runtime *runtime);
// Simulates up to a cycle, or with CYCLE_NEVER until every launch has ended. Where it pauses
// changes no result. After ENGINE_FINISHED the client may launch again.
EngineState runtime_run_until(Runtime *runtime, Cycle cycle, GError **error);

// Of all that have been started, by every launch: as many as the engine has.
static inline const ts_task *runtime_task_at(const Runtime *runtime, guint index) {
    return CONTAINER_OF(runtime->engine->tasks->pdata[index], ts_task, core);
}
