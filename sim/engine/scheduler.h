// The engine's main loop: it fires each cycle's events, and gives the tasks their turns.
#pragma once

#include "sim/engine/engine.h"

typedef enum { ENGINE_PAUSED, ENGINE_FINISHED, ENGINE_FAILED } EngineState;

Engine *engine_new(EngineOptions options);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

// Simulates every cycle up to `until`. After ENGINE_FAILED, engine->error says why.
EngineState engine_run(Engine *engine, Cycle until);
