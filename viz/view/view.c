#include "viz/view/view.h"

#include "sim/helper.h"
#include "viz/recorder/recorder.h"

#include <dlfcn.h>
#include <string.h>

// How long a run whose window has been closed early may take to finish after all.
enum { GRACE_MICROSECONDS = 500000 };

// It is never unloaded: cairo and fontconfig keep caches until the process ends.
static const ViewModule *load_module(GError **error) {
    g_autofree char *path = helper_path("tilesim-view.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const ViewModule *module = library ? dlsym(library, "tilesim_view_module") : NULL;
    if (module && strcmp(module->version, TILESIM_VERSION) == 0)
        return module;
    error_set(error, STATUS_HOST_FAULT,
              "the view needs SDL2 and cairo: install the packages libsdl2-dev and libcairo2-dev, "
              "and then build tilesim again\n(%s)",
              module ? "tilesim-view.so is from another release" : dlerror());
    return NULL;
}

EngineState view_run(Run *run, ViewOptions options, GError **error) {
    const ViewModule *module = load_module(error);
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
