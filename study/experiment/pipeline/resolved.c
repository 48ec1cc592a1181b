#include "study/experiment/pipeline/resolved.h"

static void leave_out_unused_defaults(const Stage *stage, json_t *mapping) {
    for (guint i = 0; i < settings_count(stage->plan->mapping); i++) {
        const Setting *setting = settings_at(stage->plan->mapping, i);
        if (stage_key_is_for_unfused(stage, setting->parameter.name) &&
            !stage_sets_unfused_key(stage, setting))
            json_object_del(mapping, setting->parameter.name);
    }
}

json_t *pipeline_stage_to_json(const Pipeline *pipeline, const Stage *stage) {
    static const char *const kinds[] = {"auto", "ddr", "scratchpad"};
    const Group *group = pipeline_group_of(pipeline, stage);
    json_t *entry = json_pack("{ss}", "name", stage->name);
    stage_to_json(stage, entry);
    if (group_is_fused(group))
        leave_out_unused_defaults(stage, json_object_get(entry, "mapping"));
    // To say `ddr` of what later stages of its group read too would part them from it.
    bool has_later_member = pipeline_stage_among(pipeline, group->members, stage->index + 1);
    HandoverKind kind =
        has_later_member && stage->handover == HANDOVER_DDR ? HANDOVER_AUTO : stage->handover;
    json_object_update_new(entry, json_pack("{si ss}", "first_cluster", stage->first_cluster,
                                            "handover", kinds[kind]));
    if (stage->strip_elements)
        json_object_set_new(entry, "strip", json_integer(stage->strip_elements));
    return entry;
}

static json_t *fuse_to_json(const Pipeline *pipeline) {
    g_autoptr(json_t) groups = json_array();
    for (guint i = 0; i < pipeline->groups->len; i++)
        if (group_is_fused(pipeline_group(pipeline, i)))
            json_array_append_new(
                groups, pipeline_names_to_json(pipeline, pipeline_group(pipeline, i)->members));
    return json_array_size(groups) ? g_steal_pointer(&groups) : json_string("none");
}

void pipeline_to_json(const Pipeline *pipeline, json_t *experiment) {
    if (pipeline->is_listed || pipeline->frames > 1)
        json_object_set_new(experiment, "frames", json_integer(pipeline->frames));
    if (pipeline->period_seconds > 0)
        json_object_set_new(experiment, "period",
                            json_sprintf("%.15g s", pipeline->period_seconds));
    if (!pipeline->is_listed) {
        stage_to_json(pipeline_stage(pipeline, 0), experiment);
        return;
    }
    json_t *stages = json_array();
    for (guint i = 0; i < pipeline->stages->len; i++)
        json_array_append_new(stages,
                              pipeline_stage_to_json(pipeline, pipeline_stage(pipeline, i)));
    json_object_set_new(experiment, "fuse", fuse_to_json(pipeline));
    json_object_set_new(experiment, "stages", stages);
}
