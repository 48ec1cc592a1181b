// A blocked kernel runs the same few streams over and over, on other strips and other PEs. So the
// chip keeps the loop and the cost of each, and a later stream with the same key takes them over.
#pragma once

#include "models/pe/long_operation.h"
#include "models/pe/loop.h"
#include "models/shortcuts/stream_key.h"

typedef struct {
    Loop *loop;
    bool is_independent; // as loop_has_independent_accesses says
    SavedOperation *cost;
} Recording;

// Keeps the task's present loop, which was built from the stream, if that has a key.
void stream_record(ts_task *task, const Stream *stream, bool is_independent,
                   const LongOperation *cost);
// NULL if there is none, or if the stream would fault for a reason that its key does not tell.
const Recording *stream_find_recording(ts_task *task, const Stream *stream);
// Waits, guards and reads the registers, as building the loop and starting it would. All tasks
// share the loop, so it holds this stream only until the task next waits.
void stream_load_recording(ts_task *task, const Recording *recording, const Stream *stream);
