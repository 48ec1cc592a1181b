#include "study/explain/chain.h"

static double cycles_of(const json_t *stage, Cause cause) {
    return json_number_value(
        json_object_get(json_object_get(stage, "critical"), cause_name(cause)));
}

double chain_cycles(const json_t *report, Cause cause) {
    const json_t *stages = json_object_get(report, "stages");
    double cycles = 0;
    for (size_t i = 0; i < json_array_size(stages); i++)
        cycles += cycles_of(json_array_get(stages, i), cause);
    return cycles;
}

double chain_cycles_in(const json_t *stage) {
    double cycles = 0;
    for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
        cycles += cycles_of(stage, cause);
    return cycles;
}
