// The live window.
#pragma once

#include "viz/view/module.h"

// Returns when the window has closed. With no display, it is the host's fault.
bool window_show(Feed *feed, ViewOptions options, GError **error);
