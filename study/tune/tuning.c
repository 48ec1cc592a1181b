#include "study/tune/tuning.h"

Tuning *tuning_new(int64_t budget) {
    Tuning *tuning = g_new(Tuning, 1);
    *tuning = (Tuning){trials_new(), trials_new(), .points = 1, .budget = budget,
                       .notes = g_ptr_array_new_with_free_func(g_free)};
    return tuning;
}

void tuning_free(Tuning *tuning) {
    g_ptr_array_unref(tuning->trials);
    g_ptr_array_unref(tuning->stage_bests);
    g_ptr_array_unref(tuning->notes);
    g_free(tuning);
}
