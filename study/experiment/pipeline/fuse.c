#include "study/experiment/pipeline/fuse.h"

#include "study/experiment/fusion/sizing.h"
#include "study/experiment/pipeline/auto_fuse.h"
#include "study/experiment/pipeline/groups.h"
#include "study/experiment/stage/grammar.h"

static const Stage *stage_named(const Pipeline *pipeline, const Node *name, GError **error) {
    if (name->kind != NODE_SCALAR) {
        mark_fail(name->mark, error, "a group of `fuse` is a list of stages' names");
        return NULL;
    }
    const char *names[MAX_STAGES + 1] = {0};
    for (guint i = 0; i < pipeline->stages->len; i++)
        if (names_match(names[i] = pipeline_stage(pipeline, i)->name, name->text))
            return pipeline_stage(pipeline, i);
    g_autofree char *hint = error_hint(name->text, names);
    mark_fail(name->mark, error, "fuse: no stage is named '%s'%s", name->text, hint);
    return NULL;
}

static void note_unused_keys(const Stage *stage) {
    for (guint i = 0; i < settings_count(stage->plan->mapping); i++) {
        const Setting *setting = settings_at(stage->plan->mapping, i);
        if (stage_sets_unfused_key(stage, setting))
            plan_note(stage->plan, setting->value.node->key_mark,
                      "mapping.%s is not used, since stage '%s' is fused", setting->parameter.name,
                      stage->name);
    }
}

// `taken` has the stages of the earlier groups.
static bool read_group(Pipeline *pipeline, const Node *list, uint64_t *taken, GError **error) {
    uint64_t members = 0;
    if (list->kind != NODE_LIST)
        return mark_fail(list->mark, error, "a group of `fuse` is a list of stages' names");
    for (guint i = 0; i < node_count(list); i++) {
        const Stage *stage = stage_named(pipeline, node_at(list, i), error);
        if (!stage)
            return false;
        if (stage_is_among(stage, *taken))
            return mark_fail(node_at(list, i)->mark, error, "fuse names stage '%s' twice",
                             stage->name);
        members |= stage_bit(stage);
        *taken |= stage_bit(stage);
    }
    if (node_count(list) < 2)
        return true;
    Chain chain;
    if (!groups_join(pipeline, members, error) ||
        !groups_expect_free_to_fuse(pipeline, members, error) ||
        !groups_chain(pipeline, members, &chain, error)) {
        g_prefix_error(error, "the group cannot be fused: ");
        return mark_prefix(list->mark, error);
    }
    FOR_EACH_STAGE(stage, pipeline, members)
        note_unused_keys(stage);
    pipeline_group_of(pipeline, chain.stages[0].stage)->mark = list->mark;
    return true;
}

// A list of names alone is one group.
static bool read_groups(Pipeline *pipeline, const Node *list, GError **error) {
    uint64_t taken = 0;
    if (node_count(list) && node_at(list, 0)->kind == NODE_SCALAR)
        return read_group(pipeline, list, &taken, error);
    for (guint i = 0; i < node_count(list); i++)
        if (!read_group(pipeline, node_at(list, i), &taken, error))
            return false;
    return true;
}

static bool choose(Pipeline *pipeline, GError **error) {
    const Node *node = node_get(pipeline->experiment, "fuse"),
               *data = node_get(pipeline->experiment, "data");
    if (node && node->kind == NODE_LIST)
        return read_groups(pipeline, node, error);
    Value choice = {0};
    if (node && !parameters_read(experiment_keys, "fuse", pipeline->experiment, &choice, NULL))
        return mark_fail(node->mark, error,
                         "fuse must be auto, none, or a list of groups, such as [[a, b], [c, d]]");
    // A strategy for placing hand-overs wants them whole.
    bool has_strategy = data && data->kind == NODE_SCALAR && !names_match(data->text, "auto");
    bool has_choice = pipeline->handovers->len && pipeline->machine->dma.threads && !has_strategy;
    if (has_choice && choice.integer == 0)
        auto_fuse(pipeline);
    return true;
}

static void note_unused_strips(const Pipeline *pipeline) {
    const Node *for_all = node_get(pipeline->experiment, "strip");
    bool has_strips = false;
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *stage = pipeline_stage(pipeline, i);
        const Node *own = pipeline->is_listed ? node_get(stage->map, "strip") : NULL;
        bool is_fused = group_is_fused(pipeline_group_of(pipeline, stage));
        has_strips |= is_fused;
        if (own && stage->strip_elements && !is_fused)
            plan_note(stage->plan, own->key_mark,
                      "strip is not used, since stage '%s' is not fused", stage->name);
    }
    if (for_all && !has_strips && !names_match(for_all->text, "auto"))
        plan_note(pipeline_stage(pipeline, 0)->plan, for_all->key_mark,
                  "strip is not used, since no stage is fused");
}

bool fuse_choose(Pipeline *pipeline, GError **error) {
    if (pipeline->is_for_values_only)
        return true;
    if (!choose(pipeline, error))
        return false;
    note_unused_strips(pipeline);
    return true;
}

bool fuse_size_strips(const Pipeline *pipeline, Group *group, int64_t reserved_bytes,
                      GError **error) {
    Chain chain;
    g_clear_pointer(&group->strips, strip_table_free);
    if (groups_chain(pipeline, group->members, &chain, error))
        group->strips = sizing_choose(&chain, pipeline->machine->scratchpad.bytes - reserved_bytes,
                                      &group->estimated_cycles, error);
    if (group->strips)
        return true;
    g_prefix_error(error, "the group %s cannot be fused: ", group->name);
    return mark_prefix(group->mark.source ? group->mark : pipeline->experiment->mark, error);
}
