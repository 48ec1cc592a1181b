// What a radar or a sonar sends and receives.
#pragma once

#include "study/experiment/stage/signals/kind.h"

extern const SignalKind chirp_signal, echoes_signal, beats_signal, steering_signal;
