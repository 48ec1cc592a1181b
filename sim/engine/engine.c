#include "sim/engine/engine.h"

static void set_horizon(Engine *engine) {
    engine->horizon = MIN(engine->until, engine->options.max_cycles);
    engine->attention = engine_allows_shortcuts(engine) ? engine->horizon + 1 : 0;
}

void engine_limit_by_default(Engine *engine, Cycle cycle) {
    if (engine->has_user_limit)
        return;
    engine->options.max_cycles =
        engine->limited_tasks++ ? MAX(engine->options.max_cycles, cycle) : cycle;
    set_horizon(engine);
}

void engine_extend_default_limit(Engine *engine, Cycle cycles) {
    if (!engine->limited_tasks)
        return;
    engine->options.max_cycles = MIN(engine->options.max_cycles + cycles, CYCLE_LIMIT);
    set_horizon(engine);
}

void engine_lift_default_limit(Engine *engine) {
    if (engine->has_user_limit || --engine->limited_tasks)
        return;
    engine->options.max_cycles = CYCLE_LIMIT;
    set_horizon(engine);
}

Cycle engine_cycles_left(const Engine *engine) {
    Cycle limit = engine->has_user_limit ? engine_true_cycle(engine, engine->options.max_cycles)
                                         : CYCLE_LIMIT;
    return limit - engine_true_cycle(engine, engine_now(engine));
}

void engine_skip(Engine *engine, Cycle cycles) {
    engine->skipped_cycles += cycles;
    if (engine->has_user_limit)
        engine->options.max_cycles -= cycles;
    engine_pause_at(engine, MAX(engine->until - cycles, engine_now(engine)));
}

void engine_pause_at(Engine *engine, Cycle cycle) {
    engine->until = cycle;
    set_horizon(engine);
}
