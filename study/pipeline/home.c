#include "study/pipeline/home.h"

// Kernels deal rows out to their clusters in order, so with a slab in each of the first reader's
// clusters, most of what it reads is already there.
bool home_choose(Pipeline *pipeline, GError **error) {
    (void)error;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        guint first_reader = (guint)__builtin_ctzll(handover->consumers);
        handover->home = clusters_of(pipeline_stage(pipeline, first_reader));
    }
    return true;
}
