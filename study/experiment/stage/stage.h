// One kernel of an experiment, with the tensors that it reads and writes.
#pragma once

#include "models/plan/arguments.h"
#include "study/experiment/stage/signal.h"
#include "study/experiment/stage/tally.h"

// A pipeline keeps sets of its stages as the bits of a word.
enum { MAX_STAGES = 64 };

typedef enum { HANDOVER_AUTO, HANDOVER_DDR, HANDOVER_SCRATCHPAD } HandoverKind;

typedef struct {
    Argument *argument; // of the stage's present plan
    Mark mark;
    char *path;          // absolute; an output may have none
    Signal *signal;      // that stands for an input, or for an output's expected values
    const char *from;    // the output of another stage that is this input: "turn.y"
    Tensor *given;       // an input's values
    char *expected_path; // of an output's expected values, or NULL
    Tensor *expected;
    double tolerance; // as a share of the largest expected value
    Shape shape;      // that the user gives an output; otherwise of rank 0
    bool is_exact, has_tolerance;
} StageFile;

typedef struct {
    const char *name;
    int index;       // in the run, where each stage comes after those that it reads
    const Node *map; // with its `problem`, `mapping`, `inputs` and `outputs`
    uint64_t seed;
    // Of the latest frame. Until the stage starts, one that has the same tasks in the same places.
    ts_plan *plan;
    GPtrArray *past_plans; // with only their tasks left, which the engine still knows
    GArray *files;         // of StageFile

    int first_cluster;
    bool machine_grows;     // to the size that the mappings need
    int64_t reserved_bytes; // for hand-overs, in the fullest of its scratchpads
    HandoverKind handover;  // of its outputs

    Tally tally;
} Stage;

// Reads the keys of `problem` and `mapping` from a map that must outlive the stage.
Stage *stage_new(const Node *map, const ts_kernel *kernel, Machine *machine, uint64_t seed,
                 GError **error);
void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

// Loads the tensors of `inputs` and `outputs`. An input with `from` is left to the caller to give.
bool stage_read_files(Stage *stage, bool fills_signals, GError **error);
// Builds the first plan, once every input has been given.
bool stage_build(Stage *stage, GError **error);
// Another plan, built and placed, for the inputs as they are now. The caller owns it.
ts_plan *stage_plan_again(const Stage *stage, GError **error);
// Makes that the stage's plan. The one before must not be running.
void stage_adopt(Stage *stage, ts_plan *plan);

// How many clusters it holds while it runs, from first_cluster on.
int stage_clusters(const Stage *stage);

// Compares the outputs with the kernel's reference and any expected values, and tallies that.
bool stage_check(Stage *stage, GError **error);
// Adds the stage's keys to an experiment, with every default filled in.
void stage_to_json(const Stage *stage, json_t *experiment);
// Adds the stage's name to an error that is already set. Returns false.
bool stage_blame(const char *name, GError **error);

static inline StageFile *stage_file_at(const Stage *stage, guint index) {
    return &g_array_index(stage->files, StageFile, index);
}
