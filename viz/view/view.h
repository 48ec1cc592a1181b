// Shows a run in a window, or writes a picture or an animation of it.
#pragma once

#include "study/experiment/run.h"
#include "viz/view/module.h"

// A window of the usual size, which plays the whole run.
static inline ViewOptions view_default_options(void) {
    return (ViewOptions){.width = 1280,
                         .height = 800,
                         .at = -1,
                         .span = WHOLE_RUN,
                         .seconds = 10,
                         .pictures_per_second = 10};
}

// The run has not started. ENGINE_PAUSED means that the user has left before its end, and
// ENGINE_FAILED that it or the view has failed.
EngineState view_run(Run *run, ViewOptions options, GError **error);
