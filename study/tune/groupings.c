#include "study/tune/groupings.h"

#include "study/experiment/pipeline/auto_fuse.h"

// Sets of stages, which may be single.
typedef struct {
    uint64_t members[MAX_STAGES + 1];
    guint count;
} Groups;

static Groups groups_of(const Pipeline *pipeline) {
    Groups groups = {.count = pipeline->groups->len};
    for (guint i = 0; i < groups.count; i++)
        groups.members[i] = pipeline_group(pipeline, i)->members;
    return groups;
}

static Trial *with_groups(const Trial *from, const Pipeline *pipeline, const Groups *groups) {
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < groups->count; i++)
        if (__builtin_popcountll(groups->members[i]) > 1)
            json_array_append_new(list, pipeline_names_to_json(pipeline, groups->members[i]));
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    Trial *trial = trial_copy(from);
    trial_set(trial, "fuse=%s", json_array_size(list) ? text : "none");
    return trial;
}

static Trial *with_choice(const Trial *from, const char *choice) {
    Trial *trial = trial_copy(from);
    trial_set(trial, "fuse=%s", choice);
    return trial;
}

static Trial *with_default_strips(const Trial *from, const Pipeline *pipeline) {
    Trial *trial = trial_copy(from);
    if (node_get(pipeline->experiment, "strip"))
        trial_set(trial, "strip=auto");
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (node_get(pipeline_stage(pipeline, i)->map, "strip"))
            trial_set(trial, "stages.%s.strip=auto", pipeline_stage(pipeline, i)->name);
    return trial;
}

static const Trial *best_so_far(const Tuner *tuner) {
    return tuner->tuning->best ? tuner->tuning->best : tuner->tuning->trials->pdata[0];
}

// Most of the budget is left for the sizes.
static bool has_budget(const Tuner *tuner) {
    return tuner->tuning->evaluated < tuner->tuning->budget / 3;
}

// The first stages of a group go into one of their own.
static bool try_parting(Tuner *tuner, const Trial *from, const Pipeline *pipeline, guint index,
                        GError **error) {
    const Group *group = pipeline_group(pipeline, index);
    Groups groups = groups_of(pipeline);
    uint64_t *front = &groups.members[groups.count++], *back = &groups.members[index];
    FOR_EACH_STAGE(stage, pipeline, group->members) {
        *front |= stage_bit(stage);
        *back &= ~stage_bit(stage);
        if (*back && has_budget(tuner) &&
            !tuner_try(tuner, with_groups(from, pipeline, &groups), error))
            return false;
    }
    return true;
}

static bool try_joining(Tuner *tuner, const Trial *from, const Pipeline *pipeline,
                        const Handover *handover, GError **error) {
    const Group *first = pipeline_group(pipeline, 0),
                *writer = pipeline_group_of(pipeline, handover->producer);
    FOR_EACH_STAGE(reader, pipeline, handover->consumers & ~writer->members) {
        Groups groups = groups_of(pipeline);
        groups.members[pipeline_group_of(pipeline, reader) - first] |= writer->members;
        groups.members[writer - first] = 0;
        if (has_budget(tuner) && !tuner_try(tuner, with_groups(from, pipeline, &groups), error))
            return false;
    }
    return true;
}

static bool try_neighbours(Tuner *tuner, GError **error) {
    const Trial *from = best_so_far(tuner);
    g_autoptr(Run) plans = has_budget(tuner) ? run_plan(from->experiment, NULL) : NULL;
    const Pipeline *pipeline = plans ? plans->pipeline : NULL;
    for (guint i = 0; pipeline && i < pipeline->handovers->len; i++)
        if (!try_joining(tuner, from, pipeline, pipeline_handover(pipeline, i), error))
            return false;
    for (guint i = 0; pipeline && i < pipeline->groups->len; i++)
        if (!try_parting(tuner, from, pipeline, i, error))
            return false;
    return true;
}

bool groupings_try(Tuner *tuner, GError **error) {
    const Trial *from = best_so_far(tuner);
    g_autoptr(Trial) unfused = with_choice(from, "none");
    g_autoptr(Run) plans = run_plan(unfused->experiment, NULL);
    if (!plans || !plans->pipeline->handovers->len)
        return true;
    Pipeline *pipeline = plans->pipeline;
    if (!tuner_try(tuner, with_choice(from, "auto"), error) ||
        !tuner_try(tuner, with_default_strips(best_so_far(tuner), pipeline), error) ||
        !tuner_try(tuner, g_steal_pointer(&unfused), error))
        return false;
    // Hand-overs that went through DDR only for lack of room do not stand in the way.
    for (guint i = 0; i < pipeline->stages->len; i++)
        pipeline_stage(pipeline, i)->handover = HANDOVER_AUTO;
    auto_fuse_longest(pipeline);
    Groups longest = groups_of(pipeline);
    return tuner_try(tuner, with_groups(from, pipeline, &longest), error) &&
           try_neighbours(tuner, error);
}
