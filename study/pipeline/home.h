// Which clusters hold each tensor that is handed over in scratchpad.
#pragma once

#include "study/pipeline/pipeline.h"

// Sets the `home` of every hand-over. Whether it fits there is found out later.
bool home_choose(Pipeline *pipeline, GError **error);
