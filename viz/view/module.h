// What the module tilesim-view.so offers. Only it links SDL2, cairo and cgif.
#pragma once

#include "sim/error.h"
#include "viz/recorder/history.h"

enum { VIEW_LEAST_WIDTH = 640, VIEW_LEAST_HEIGHT = 400 };

typedef struct {
    int width, height;  // in pixels
    Cycle at;           // the cycle to stop at, or -1
    CycleSpan span;     // that the timeline shows
    const char *path;   // of a picture, to draw in place of a window
    bool closes_at_end; // unless the user has paused it, or the run has failed

    bool is_animated; // the path is a GIF's
    double seconds;   // that it plays for
    int pictures_per_second;
} ViewOptions;

typedef struct {
    const char *version;
    bool (*show)(Feed *feed, ViewOptions options, GError **error);
} ViewModule;
