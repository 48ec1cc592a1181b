#include "study/experiment/pipeline/fuse.h"

#include "study/experiment/fusion/estimate.h"
#include "study/experiment/fusion/sizing.h"
#include "study/experiment/pipeline/groups.h"
#include "study/experiment/pipeline/handover_buffers.h"
#include "study/experiment/stage/grammar.h"

#include <math.h>
#include <string.h>

// Estimates are rough, so `auto` fuses only where they promise this much.
static const double least_gain = 0.05;

// What the user has said of the tensors within a group must hold.
static bool expect_free_to_fuse(const Pipeline *pipeline, uint64_t members, GError **error) {
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (!stage_is_among(handover->producer, members) || !(handover->consumers & members))
            continue;
        if (handover->producer->handover == HANDOVER_DDR)
            return error_set(error, STATUS_BAD_INPUT, "stage '%s' has handover: ddr",
                             handover->producer->name);
        if (handover->is_placed && !(handover->consumers & ~members))
            return error_set(error, STATUS_BAD_INPUT, "`data` gives %s a place", handover->name);
    }
    return true;
}

// ---- Groups that the user lists ----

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
    if (!groups_join(pipeline, members, error) || !expect_free_to_fuse(pipeline, members, error) ||
        !groups_chain(pipeline, members, &chain, error)) {
        g_prefix_error(error, "the group cannot be fused: ");
        return mark_prefix(list->mark, error);
    }
    for (int place = 0; place < chain.count; place++)
        note_unused_keys(chain.stages[place].stage);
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

// ---- auto ----

// A key that the user has given must have its effect.
static bool has_own_mapping(const Stage *stage) {
    for (guint i = 0; i < settings_count(stage->plan->mapping); i++)
        if (stage_sets_unfused_key(stage, settings_at(stage->plan->mapping, i)))
            return true;
    return false;
}

// NaN if they cannot be fused, or do not fit.
static double estimate_as_one(const Pipeline *pipeline, uint64_t members) {
    Chain chain;
    if (!expect_free_to_fuse(pipeline, members, NULL) ||
        !groups_chain(pipeline, members, &chain, NULL))
        return NAN;
    for (int place = 0; place < chain.count; place++)
        if (has_own_mapping(chain.stages[place].stage))
            return NAN;
    double cycles;
    int64_t free_bytes = pipeline->machine->scratchpad.bytes - pipeline->resident_bytes;
    g_autoptr(StripTable) table = sizing_choose(&chain, free_bytes, &cycles, NULL);
    return table ? cycles : NAN;
}

static bool join_if_faster(Pipeline *pipeline, uint64_t members) {
    g_autoptr(GArray) before = g_array_copy(pipeline->groups);
    bool was_serial = pipeline->is_serial;
    double cycles_before = groups_estimate_cycles(pipeline);
    if (!groups_join(pipeline, members, NULL))
        return false;
    const Stage *any = pipeline_stage(pipeline, (guint)__builtin_ctzll(members));
    double cycles = estimate_as_one(pipeline, members);
    pipeline_group_of(pipeline, any)->estimated_cycles = cycles / (1 - least_gain);
    if (isfinite(cycles) && groups_estimate_cycles(pipeline) < cycles_before)
        return true;
    g_array_append_vals(g_array_set_size(pipeline->groups, 0), before->data, before->len);
    pipeline->is_serial = was_serial;
    return false;
}

static int larger_first(const void *a, const void *b) {
    int64_t left = (*(Handover *const *)a)->bytes, right = (*(Handover *const *)b)->bytes;
    return (left < right) - (left > right);
}

// Joins the groups on either side of each hand-over, as long as some such step pays.
static void join_greedily(Pipeline *pipeline) {
    g_autoptr(GPtrArray) handovers = g_ptr_array_new();
    g_ptr_array_extend(handovers, pipeline->handovers, NULL, NULL);
    g_ptr_array_sort(handovers, larger_first);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (bool has_joined = true; has_joined;) {
        has_joined = false;
        for (guint i = 0; i < handovers->len * pipeline->stages->len; i++) {
            const Handover *handover = handovers->pdata[i / pipeline->stages->len];
            const Stage *reader = pipeline_stage(pipeline, i % pipeline->stages->len);
            uint64_t writers = pipeline_group_of(pipeline, handover->producer)->members;
            uint64_t members = writers | pipeline_group_of(pipeline, reader)->members;
            if (handover_is_read_by(handover, reader) && members != writers &&
                g_hash_table_add(tried, g_memdup2(&members, sizeof members)))
                has_joined |= join_if_faster(pipeline, members);
        }
    }
}

// Where the hand-overs will go is not known yet. Those are taken to be in scratchpad that leave
// room there for another of their size.
static void guess_memories(const Pipeline *pipeline) {
    static const double most_share = 0.44;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        handover_measure(pipeline, handover, handover->home.count,
                         pipeline_alignment_bytes(pipeline));
        handover->is_in_scratchpad = handover->producer->handover != HANDOVER_DDR &&
                                     (double)handover->room_bytes <=
                                         most_share * (double)pipeline->machine->scratchpad.bytes;
    }
    for (guint i = 0; i < pipeline->stages->len; i++)
        handovers_bind(pipeline, pipeline_stage(pipeline, i), pipeline_stage(pipeline, i)->plan, 0);
    for (guint i = 0; i < pipeline->handovers->len; i++)
        pipeline_handover(pipeline, i)->is_in_scratchpad = false;
}

static void choose_groups(Pipeline *pipeline) {
    guess_memories(pipeline);
    for (guint i = 0; i < pipeline->stages->len; i++) {
        const Stage *stage = pipeline_stage(pipeline, i);
        pipeline_group_of(pipeline, stage)->estimated_cycles = estimate_plan_cycles(stage->plan);
    }
    join_greedily(pipeline);
}

bool fuse_choose(Pipeline *pipeline, GError **error) {
    const Node *node = node_get(pipeline->experiment, "fuse"),
               *data = node_get(pipeline->experiment, "data");
    if (pipeline->is_for_values_only)
        return true;
    if (node && node->kind == NODE_LIST)
        return read_groups(pipeline, node, error);
    Value choice;
    if (!parameters_read(experiment_keys, "fuse", pipeline->experiment, &choice, error))
        return error_append(error, ", or a list of groups, such as [[a, b], [c, d]]");
    // A strategy for placing hand-overs wants them whole.
    bool has_strategy = data && data->kind == NODE_SCALAR && !names_match(data->text, "auto");
    bool has_choice = pipeline->handovers->len && pipeline->machine->dma.threads && !has_strategy;
    if (has_choice && choice.integer == 0)
        choose_groups(pipeline);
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
