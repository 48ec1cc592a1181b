// One kernel of an experiment, with the files that it reads and writes.
#pragma once

#include "models/plan/ports.h"

typedef struct {
    Port *port;
    Mark mark;
    char *path;          // absolute; an output may have none
    char *expected_path; // of an output's expected values, or NULL
    Tensor *expected;
    double tolerance; // as a share of the largest expected value
} StageFile;

typedef struct {
    const char *name;
    ts_plan *plan;
    GArray *files; // of StageFile
} Stage;

// Reads `problem`, `mapping`, `inputs` and `outputs` from a map that must outlive the stage, loads
// the input files and builds the plan.
Stage *stage_new(const Node *map, const ts_kernel *kernel, Machine *machine, uint64_t seed,
                 GError **error);
void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

// Compares the outputs with the kernel's reference, and with any expected values.
bool stage_check(Stage *stage, GError **error);
// Adds the stage's keys to an experiment, with every default filled in.
void stage_to_json(const Stage *stage, json_t *experiment);

static inline StageFile *stage_file_at(const Stage *stage, guint index) {
    return &g_array_index(stage->files, StageFile, index);
}
