// The entries of a stage's `inputs` and `outputs`: the files and signals that they name.
#pragma once

#include "models/plan/arguments.h"
#include "sim/data/formats/reading.h"
#include "study/experiment/stage/signals/signal.h"

typedef struct {
    Argument *argument; // of the stage's present plan
    Mark mark;
    char *path;           // absolute; an output may have none
    const char *format;   // that an output is written in, or NULL for its ending's
    Signal *signal;       // that stands for an input, or for an output's expected values
    const char *from;     // the output of another stage that is this input: "turn.y"
    NumberType from_type; // of that output
    struct InputConversion *conversion; // of the present plan, for where the two are fused; or NULL
    Tensor *given;                      // an input's values, unless they are another stage's
    char *expected_path;                // of an output's expected values, or NULL
    Tensor *expected;
    ReadOptions options; // how the file of an input, or of expected values, is read
    Origin origin;       // what that file held
    double tolerance;    // as a share of the largest expected value
    Shape shape; // that the user gives an output, or another stage an input; otherwise of rank 0
    bool is_exact, has_tolerance;
    bool is_resident;        // `memory: scratchpad`
    double bytes_per_second; // an input's `rate`, or 0
} StageFile;

// An array of StageFile, with their tensors loaded. An input with `from` is left to the caller.
GArray *files_read(const Node *stage, ts_plan *plan, GError **error);
// Once the plan is built: refuses an entry that does not suit its argument.
bool file_expect_usable(StageFile *file, GError **error);
// The entry, with every default filled in.
json_t *file_to_json(const StageFile *file);

static inline bool file_is_read_input(const StageFile *file) {
    return file->given && file->path;
}
