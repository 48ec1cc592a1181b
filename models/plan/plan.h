// One kernel's plan: its settings, tensors, tasks and channels, from the file to the check.
//
// The steps, in order: plan_new, ports_give for each input that has a file, plan_build, plan_place,
// plan_launch, ports_generate, the run itself, and plan_check.
#pragma once

#include "models/pe/pe.h"
#include "sim/data/tensor.h"

#include <setjmp.h>

// Each task has a guarded stack, and Linux allows a process about 32,000 of those.
enum { PLAN_MAX_TASKS = 30000 };

typedef struct {
    int64_t compared, wrong;
    double largest_error, largest_expected;
} Verdict;

// Of a kernel that is compiled from OpenCL C. Its tensors keep their types, and are of any shape:
// it makes its outputs itself, when it validates.
struct ts_driver {
    const Parameter *problem, *mapping; // further keys; each table ends with {0}
};

struct ts_plan {
    const ts_kernel *kernel;
    Mark mark; // where the kernel is named
    Machine *machine;
    Settings *problem, *mapping;
    const char *style;
    ts_machine share;       // of the machine, which starts at
    int first_cluster;      // this cluster
    int64_t reserved_bytes; // of each scratchpad, which the mapping is to leave alone
    uint64_t random;
    GPtrArray *notes; // for the user, each with its place

    GPtrArray *arguments; // the inputs, then the outputs
    Shape batch_axes;     // what "batch..." stands for; a rank of -1 until a file says
    GPtrArray *tasks, *channels, *barriers, *buffers;
    GPtrArray *host_memory;
    Arena task_arena;
    Arena stream_arena;           // loops, channels and routes, which the report does not need
    int64_t useful_operations, w; // -1 if the kernel does not say
    int64_t own_input_words;      // that a driver makes, beside those of the ports

    Chip *chip;
    guint unfinished;
    void (*on_end)(ts_plan *plan, void *context); // optional: called in the last task's last turn
    void *context;

    void *state; // the driver's, from one of its functions to the next
    json_t *metrics;
    json_t *profile; // or NULL
    Verdict verdict;
    bool is_checking;

    jmp_buf *escape; // for ts_refuse
    GError *refusal;
};

// Edge ports serve only a plan that has the whole machine.
static inline int64_t plan_edge_ports(const ts_plan *plan) {
    const NocSpec *noc = &plan->machine->noc;
    return plan->share.clusters == noc->columns * noc->rows ? edge_port_count(noc) : 0;
}

// Calls one of the kernel's functions, which may be NULL. Returns false if it refuses.
bool plan_call(ts_plan *plan, void (*function)(ts_plan *plan), GError **error);
// Leaves the kernel's function, with plan->refusal as the cause.
_Noreturn void plan_escape(ts_plan *plan);

// ts_refuse, at a place of the caller's choosing.
_Noreturn void plan_refuse_at(ts_plan *plan, Mark mark, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void plan_note(ts_plan *plan, Mark mark, const char *format, ...) G_GNUC_PRINTF(3, 4);
