// Shows a run in a window, or draws one picture of it to a file.
#pragma once

#include "study/experiment/run.h"
#include "viz/view/module.h"

enum { VIEW_WIDTH = 1280, VIEW_HEIGHT = 800 };

// The run has not started. ENGINE_PAUSED means that the user has left before its end, and
// ENGINE_FAILED that it or the view has failed.
EngineState view_run(Run *run, ViewOptions options, GError **error);
