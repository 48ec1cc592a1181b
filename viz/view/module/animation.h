// Writes the visible span of a run as a GIF, at an even speed.
#pragma once

#include "viz/view/module.h"
#include "viz/view/module/scene.h"

// The span has been recorded.
bool animation_save(Scene *scene, ViewOptions options, GError **error);
