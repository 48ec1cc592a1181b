// What is known of a run before it starts.
#pragma once

#include "study/experiment/run.h"
#include "viz/recorder/history.h"

// A history with the machine and the tiles in use, and no records.
History prologue_of(const Run *run);
