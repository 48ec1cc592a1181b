#include "study/experiment/pipeline/period.h"

#include <math.h>

int64_t period_frames_to_measure(const Pipeline *pipeline) {
    enum { IN_TURN = 3, FOR_EACH_OVERLAPPING_GROUP = 4 };
    return pipeline->is_serial ? IN_TURN
                               : FOR_EACH_OVERLAPPING_GROUP * (int64_t)pipeline->groups->len;
}

// The cycles for which groups have held the busiest cluster, each with the barrier that follows it.
static Cycle longest_hold(const Pipeline *pipeline) {
    Cycle longest = 0;
    // The busiest cluster is the first of some group.
    for (guint i = 0; i < pipeline->groups->len; i++) {
        Clusters cluster = {group_clusters(pipeline, pipeline_group(pipeline, i)).first, 1};
        Cycle held = 0;
        for (guint j = 0; j < pipeline->groups->len; j++) {
            const Group *group = pipeline_group(pipeline, j);
            if (pipeline->is_serial || clusters_meet(cluster, group_clusters(pipeline, group)))
                held += group->busy_cycles + pipeline->frames * pipeline->machine->barrier_cycles;
        }
        longest = MAX(longest, held);
    }
    return longest;
}

// Later frames do part of their work before the first one ends, so in a short run they can end
// closer together than a chip could keep up. No frame comes sooner than the busiest cluster or
// resource has done its share of one.
double period_sustained(const Pipeline *pipeline, const Pacer *pacer, const Runtime *runtime) {
    const GPtrArray *resources = runtime->engine->resources;
    FrameTimes times = pacer_times(pacer);
    double count = (double)pipeline->frames;
    double spacing = (double)(times.last_end - times.first_end) / (count - 1);
    double busiest = ddr_held_cycles(&runtime->chip->ddr);
    // A group that waits for a sensor's rows holds its clusters for longer than it needs them.
    if (pipeline->is_flat_out || pacer_arrival_cycles(pacer) == 0)
        busiest = fmax(busiest, (double)longest_hold(pipeline));
    for (guint i = 0; i < resources->len; i++)
        busiest = fmax(busiest, resource_busy_cycles(resources->pdata[i]));
    return fmax(spacing, busiest / count);
}
