// An experiment's stages, and the tensors that pass between them. A single kernel is a pipeline of
// one stage.
#pragma once

#include "study/experiment/fusion/strip_table.h"

// A reader that takes a hand-over in another type or layout, or writes to it, gets a copy of its
// own. Its PEs make that copy before its kernel starts.
typedef struct {
    Stage *reader;
    const char *input;
    const char *from, *to;      // the two types
    int64_t bytes;              // of its room; 0 if it goes into an output that the reader updates
    int64_t offset, slab_bytes; // in the hand-over's room
    int64_t reserved_bytes;     // of the reader's scratchpads, while it is made
    ts_buffer *buffer;
    Cycle cycles; // over all frames
} Conversion;

// An output of one stage that is an input of others.
typedef struct {
    const char *name; // "turn.y"
    Stage *producer;
    const char *output;
    uint64_t consumers; // a bit for each stage's index
    int64_t bytes;
    GArray *conversions;
    bool is_in_scratchpad;
    Clusters home;  // there, it lies in equal slabs, one in each of these
    bool is_placed; // by the experiment's `data`
    // Its room holds a slab of each copy, and then one of each conversion.
    int64_t address, slab_bytes, room_bytes;
    ts_buffer *copies[2]; // the runtime's, for the latest frames
} Handover;

// Stages that are launched as one: several that are fused, or one alone.
typedef struct {
    const char *name;   // "range+match+compress"
    uint64_t members;   // a bit for each stage's index
    Mark mark;          // where `fuse` lists it, if it does
    StripTable *strips; // if it is fused
    double estimated_cycles;
    const ts_plan *launched_plan; // of the last frame that has ended
    Cycle busy_cycles;            // over all frames
} Group;

typedef struct {
    const Node *experiment;
    Machine *machine;
    bool is_listed; // the file has `stages`, and not `kernel`
    int64_t frames;
    double period_seconds, period_cycles; // between the frames' releases, or 0
    GPtrArray *kernels;                   // that it has loaded
    GPtrArray *stages;                    // each after those that it reads
    GPtrArray *handovers;                 // in the order of their first readers
    GArray *groups;                       // of Group, each after those that it reads
    int64_t resident_bytes;               // at the start of each scratchpad
    bool may_keep_state;                  // some user's kernel may, outside its plans
    bool is_serial;                       // no two groups ever run at once
    bool is_for_values_only;              // so nothing is fused, or waits for a sensor
    bool is_flat_out;  // its frames run back to back; the sensors write, but none is waited for
    bool skips_checks; // of the outputs; a study that wants only cycles sets it before the run
} Pipeline;

typedef struct {
    uint64_t seed;
    const ts_kernel *kernel; // if set: that of a single stage, or of the stages that name it
    bool fills_signals;
    const Pipeline *model; // if set, one frame of that pipeline is to run again in float32
    bool is_flat_out;      // as in Pipeline
} PipelineOptions;

// Reads, builds and places the stages. The experiment and the machine must outlive it.
Pipeline *pipeline_read(const Node *experiment, Machine *machine, PipelineOptions options,
                        GError **error);
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

// Names the stage in an error that is already set, if stages are listed. Returns false.
bool pipeline_blame(const Pipeline *pipeline, const Stage *stage, GError **error);

static inline Stage *pipeline_stage(const Pipeline *pipeline, guint index) {
    return pipeline->stages->pdata[index];
}

static inline Handover *pipeline_handover(const Pipeline *pipeline, guint index) {
    return pipeline->handovers->pdata[index];
}

// By its name, or NULL.
Handover *pipeline_find_handover(const Pipeline *pipeline, const char *name);

// With a period, even one frame stands for a stream of them.
static inline bool pipeline_repeats(const Pipeline *pipeline) {
    return pipeline->frames > 1 || pipeline->period_cycles > 0;
}

// Where stages overlap, a producer fills one copy of a tensor while the other is read.
static inline int pipeline_copies(const Pipeline *pipeline) {
    return pipeline->is_serial || !pipeline_repeats(pipeline) ? 1 : 2;
}

static inline Conversion *handover_conversion(const Handover *handover, guint index) {
    return &g_array_index(handover->conversions, Conversion, index);
}

// The one that an input of a stage needs, or NULL.
Conversion *handover_find_conversion(const Handover *handover, const Stage *reader,
                                     const Argument *input);

// "scratchpad", "ddr" or, on a machine that has neither, "tiles".
const char *handover_memory_name(const Pipeline *pipeline, const Handover *handover);

static inline bool handover_is_read_by(const Handover *handover, const Stage *stage) {
    return stage_is_among(stage, handover->consumers);
}

// The first of a set of stages whose index is at least `from`, or NULL.
static inline Stage *pipeline_stage_among(const Pipeline *pipeline, uint64_t stages, int from) {
    uint64_t rest = from < MAX_STAGES ? stages >> from : 0;
    return rest ? pipeline_stage(pipeline, (guint)(from + __builtin_ctzll(rest))) : NULL;
}

#define FOR_EACH_STAGE(stage, pipeline, stages)                                                    \
    for (Stage * (stage) = pipeline_stage_among(pipeline, stages, 0); (stage);                     \
         (stage) = pipeline_stage_among(pipeline, stages, (stage)->index + 1))

json_t *pipeline_names_to_json(const Pipeline *pipeline, uint64_t stages);

static inline Group *pipeline_group(const Pipeline *pipeline, guint index) {
    return &g_array_index(pipeline->groups, Group, index);
}

Group *pipeline_group_of(const Pipeline *pipeline, const Stage *stage);

static inline bool group_is_fused(const Group *group) {
    return __builtin_popcountll(group->members) > 1;
}

static inline Stage *group_first_stage(const Pipeline *pipeline, const Group *group) {
    return pipeline_stage(pipeline, (guint)__builtin_ctzll(group->members));
}

// That it holds while it runs: those of its stages, and any between them.
Clusters group_clusters(const Pipeline *pipeline, const Group *group);

// Whether all its readers are fused with its producer, so that it is never whole on the chip. A
// list is made from the whole.
static inline bool handover_is_fused_away(const Pipeline *pipeline, const Handover *handover) {
    return !(handover->consumers & ~pipeline_group_of(pipeline, handover->producer)->members) &&
           !arguments_list(handover->producer->plan, 0);
}
