#include "study/experiment/pipeline/home.h"

#include "study/experiment/pipeline/locality.h"
#include "study/experiment/stage/grammar.h"

// "turn.y", or "turn" if that stage hands over nothing else.
static Handover *handover_named(const Pipeline *pipeline, const char *name, Mark mark,
                                GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    Handover *of_stage = NULL;
    int outputs = 0;
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        if (names_match(handover->name, name))
            return handover;
        if (names_match(handover->producer->name, name) && outputs++ == 0)
            of_stage = handover;
        g_ptr_array_add(names, (char *)handover->name);
    }
    if (outputs == 1)
        return of_stage;
    g_autofree char *hint = names->len ? error_hint(name, (const char *const *)names->pdata) : NULL;
    mark_fail(mark, error, "data: '%s' is no tensor that one stage hands to another%s", name,
              hint ? hint : "");
    return NULL;
}

static bool read_clusters(const Pipeline *pipeline, const Node *node, Handover *handover,
                          GError **error) {
    Parameter cluster = {handover->name, PARAMETER_INTEGER, .maximum = PARAMETER_LIMIT};
    bool is_list = node->kind == NODE_LIST;
    if (handover->home.count)
        return mark_fail(node->key_mark, error, "data: %s is placed twice", handover->name);
    handover->home.count = is_list ? (int)node_count(node) : 1;
    if (handover->home.count == 0)
        return mark_fail(node->mark, error, "data.%s names no cluster", handover->name);
    for (int i = 0; i < handover->home.count; i++) {
        const Node *item = is_list ? node_at(node, (guint)i) : node;
        Value value = {0};
        if (!parameter_parse(&cluster, item, "data.", &value, error))
            return false;
        if (!value.known || value.integer >= pipeline->machine->clusters)
            return mark_fail(item->mark, error, "data.%s must be a cluster from 0 to %d, not %s",
                             handover->name, (int)pipeline->machine->clusters - 1, item->text);
        if (i == 0)
            handover->home.first = (int)value.integer;
        else if (value.integer != handover->home.first + i)
            return mark_fail(item->mark, error,
                             "data.%s: the clusters must be consecutive, such as [1, 2, 3]",
                             handover->name);
    }
    handover->is_placed = true;
    // A place that was asked for is not given up in silence.
    if (handover->producer->handover == HANDOVER_AUTO)
        handover->producer->handover = HANDOVER_SCRATCHPAD;
    return true;
}

// `--set data.turn.y=3` nests the name's two parts.
static bool read_map(const Pipeline *pipeline, const Node *map, const char *stage, GError **error) {
    for (guint i = 0; i < node_count(map); i++) {
        const Node *entry = node_at(map, i);
        if (entry->kind == NODE_MAP && !stage) {
            if (!read_map(pipeline, entry, entry->key, error))
                return false;
        } else if (entry->kind != NODE_NULL) {
            g_autofree char *name =
                stage ? g_strconcat(stage, ".", entry->key, NULL) : g_strdup(entry->key);
            Handover *handover = handover_named(pipeline, name, entry->key_mark, error);
            if (!handover || !read_clusters(pipeline, entry, handover, error))
                return false;
        }
    }
    return true;
}

bool home_choose(Pipeline *pipeline, GError **error) {
    const Node *data = node_get(pipeline->experiment, "data");
    Value strategy = {0};
    if (data && !(data->kind == NODE_MAP ? read_map(pipeline, data, NULL, error)
                                         : parameters_read(experiment_keys, "data",
                                                           pipeline->experiment, &strategy, error)))
        return false;
    // Kernels deal rows out to their clusters in order, so with a slab in each of the first
    // reader's clusters, most of what it reads is already there.
    for (guint i = 0; i < pipeline->handovers->len; i++) {
        Handover *handover = pipeline_handover(pipeline, i);
        guint first_reader = (guint)__builtin_ctzll(handover->consumers);
        if (handover->home.count == 0)
            handover->home = clusters_of(pipeline_stage(pipeline, first_reader));
    }
    return !strategy.integer || locality_place(pipeline, (Strategy)strategy.integer, error);
}

void home_to_json(const Pipeline *pipeline, json_t *experiment) {
    const Node *data = node_get(pipeline->experiment, "data");
    bool is_auto = !data || (data->kind == NODE_SCALAR && names_match(data->text, "auto"));
    json_t *homes = is_auto ? json_string("auto") : json_object();
    for (guint i = 0; !is_auto && i < pipeline->handovers->len; i++) {
        const Handover *handover = pipeline_handover(pipeline, i);
        if (!handover->is_in_scratchpad)
            continue;
        json_t *clusters = json_array();
        for (int k = 0; k < handover->home.count; k++)
            json_array_append_new(clusters, json_integer(handover->home.first + k));
        json_object_set_new(homes, handover->name, clusters);
    }
    if (pipeline->is_listed)
        json_object_set(experiment, "data", homes);
    json_decref(homes);
}
