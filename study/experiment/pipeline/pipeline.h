// An experiment's stages, and the tensors that pass between them. A single kernel is a pipeline of
// one stage.
#pragma once

#include "study/experiment/stage/stage.h"

// Where a tensor lies in scratchpad: in equal slabs, one in each of some consecutive clusters.
typedef struct {
    int first, count;
} Clusters;

// A reader that takes a hand-over in another type or layout, or writes to it, gets a copy of its
// own. Its PEs make that copy before its kernel starts.
typedef struct {
    Stage *reader;
    const char *input;
    const char *from, *to;      // the two types
    int64_t bytes;              // of its room; 0 if it goes into an output that the reader updates
    int64_t offset, slab_bytes; // in the hand-over's room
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
    Clusters home;
    // Its room holds a slab of each copy, and then one of each conversion.
    int64_t address, slab_bytes, room_bytes;
    ts_buffer *copies[2]; // the runtime's, for the latest frames
} Handover;

typedef struct {
    const Node *experiment;
    Machine *machine;
    bool is_listed; // the file has `stages`, and not `kernel`
    int64_t frames;
    GPtrArray *kernels;     // that it has loaded
    GPtrArray *stages;      // each after those that it reads
    GPtrArray *handovers;   // in the order of their first readers
    int64_t resident_bytes; // at the start of each scratchpad
    bool is_serial;         // no two stages ever run at once
    bool skips_checks;      // of the outputs; a study that wants only cycles sets it before the run
} Pipeline;

typedef struct {
    uint64_t seed;
    const ts_kernel *kernel; // if set: that of a single stage, or of the stages that name it
    bool fills_signals;
    const Pipeline *model; // if set, one frame of that pipeline is to run again in float32
} PipelineOptions;

// Reads, builds and places the stages. The experiment and the machine must outlive it.
Pipeline *pipeline_read(const Node *experiment, Machine *machine, PipelineOptions options,
                        GError **error);
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

// Adds the keys of the stages to an experiment, with every default filled in.
void pipeline_to_json(const Pipeline *pipeline, json_t *experiment);
// Names the stage in an error that is already set, if stages are listed. Returns false.
bool pipeline_blame(const Pipeline *pipeline, const Stage *stage, GError **error);

// Of the hand-overs and the residents, in each scratchpad.
static inline int64_t pipeline_alignment_bytes(const Pipeline *pipeline) {
    return MAX(pipeline->machine->scratchpad.bank_bytes, 8);
}

static inline Stage *pipeline_stage(const Pipeline *pipeline, guint index) {
    return pipeline->stages->pdata[index];
}

static inline Handover *pipeline_handover(const Pipeline *pipeline, guint index) {
    return pipeline->handovers->pdata[index];
}

// By its name, or NULL.
Handover *pipeline_find_handover(const Pipeline *pipeline, const char *name);

// Where stages overlap, a producer fills one copy of a tensor while the other is read.
static inline int pipeline_copies(const Pipeline *pipeline) {
    return pipeline->is_serial || pipeline->frames == 1 ? 1 : 2;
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
    return handover->consumers >> stage->index & 1;
}

static inline bool clusters_meet(Clusters a, Clusters b) {
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

static inline Clusters clusters_of(const Stage *stage) {
    return (Clusters){stage->first_cluster, stage_clusters(stage)};
}
