// Real tensors that are quicker to describe than to keep in a file.
#pragma once

#include "study/experiment/stage/signals/kind.h"

extern const SignalKind cells_signal, boxes_signal, window_signal, table_signal;
