#include "viz/view/view.h"

#include "sim/helper.h"
#include "viz/recorder/recorder.h"

// How long a run whose window has been closed early may take to finish after all.
enum { GRACE_MICROSECONDS = 500000 };

EngineState view_run(Run *run, ViewOptions options, GError **error) {
    const ViewModule *module =
        helper_load_module("view",
                           "the view needs SDL2, cairo and cgif: install the packages libsdl2-dev, "
                           "libcairo2-dev and libcgif-dev",
                           error);
    g_autoptr(Recorder) recorder = module ? recorder_new(run, error) : NULL;
    if (!recorder)
        return ENGINE_FAILED;
    if (!options.path)
        recorder_forecast(recorder);
    Feed *feed = recorder_feed(recorder);
    if (!module->show(feed, options, error))
        return ENGINE_FAILED;
    if (options.closes_at_end)
        feed->advance(feed, CYCLE_NEVER, g_get_monotonic_time() + GRACE_MICROSECONDS);
    return recorder_outcome(recorder, error);
}
