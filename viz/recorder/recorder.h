// Advances a run on demand, and keeps its history.
#pragma once

#include "study/experiment/run.h"
#include "viz/recorder/history.h"

enum { RECORDER_MOST_TILES = 16384 };

typedef struct Recorder Recorder;

// The run has not started, and must outlive the recorder. A machine past the limit is bad input.
Recorder *recorder_new(Run *run, GError **error);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

// Starts to work out the history's expected_end, in the background.
void recorder_forecast(Recorder *recorder);
Feed *recorder_feed(Recorder *recorder);
// As run_until last returned, with its error.
EngineState recorder_outcome(const Recorder *recorder, GError **error);
