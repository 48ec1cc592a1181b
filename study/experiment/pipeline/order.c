#include "study/experiment/pipeline/order.h"

#include "sim/words.h"
#include "study/experiment/stage/stage.h"

#include <string.h>

typedef struct {
    const Node *list;
    const char *names[MAX_STAGES + 1];
    GPtrArray *ordered;
    guint path[MAX_STAGES], depth; // each stage on it reads the next
} Walk;

static const Node *label_of(const Node *stage) {
    return node_get(stage, node_get(stage, "name") ? "name" : "kernel");
}

const char *order_name_of(const Node *stage) {
    const Node *label = label_of(stage);
    return label ? label->text : NULL;
}

static char *stage_part(const Node *from) {
    return g_strndup(from->text, strcspn(from->text, "."));
}

bool order_refers_to(const Node *from, const char *name) {
    g_autofree char *stage = stage_part(from);
    return names_match(stage, name);
}

static bool read_name(Walk *walk, guint index, GError **error) {
    const Node *stage = node_at(walk->list, index), *label = label_of(stage);
    if (!node_expect(stage, NODE_MAP, "a stage", error) ||
        !node_expect(label, NODE_SCALAR, "a stage's name", error))
        return false;
    if (!label)
        return mark_fail(stage->mark, error, "stage %u has no name and no kernel", index + 1);
    if (!*label->text || strpbrk(label->text, ".="))
        return mark_fail(label->mark, error, "stage '%s' needs a name with no '.' or '='",
                         label->text);
    for (guint i = 0; i < index; i++)
        if (names_match(walk->names[i], label->text))
            return mark_fail(label->mark, error,
                             "two stages are named '%s': give each its own name", label->text);
    walk->names[index] = label->text;
    return true;
}

static bool refuse_cycle(const Walk *walk, guint first, const Node *from, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = first; i < walk->depth; i++)
        g_string_append_printf(text, "'%s' reads ", walk->names[walk->path[i]]);
    return mark_fail(from->mark, error, "the stages form a cycle: %s'%s'", text->str,
                     walk->names[walk->path[first]]);
}

static bool visit(Walk *walk, guint index, GError **error);

static bool follow(Walk *walk, const Node *from, GError **error) {
    const char *reader = walk->names[walk->path[walk->depth - 1]];
    if (!node_expect(from, NODE_SCALAR, "from", error))
        return stage_blame(reader, error);
    guint source = 0;
    while (walk->names[source] && !order_refers_to(from, walk->names[source]))
        source++;
    if (!walk->names[source]) {
        g_autofree char *name = stage_part(from);
        g_autofree char *hint = error_hint(name, walk->names);
        return mark_fail(from->mark, error, "stage '%s' reads %s, but no stage is named '%s'%s",
                         reader, from->text, name, hint);
    }
    for (guint i = 0; i < walk->depth; i++)
        if (walk->path[i] == source)
            return refuse_cycle(walk, i, from, error);
    return visit(walk, source, error);
}

static bool visit(Walk *walk, guint index, GError **error) {
    Node *stage = node_at(walk->list, index);
    if (g_ptr_array_find(walk->ordered, stage, NULL))
        return true;
    const Node *inputs = node_get(stage, "inputs");
    walk->path[walk->depth++] = index;
    for (guint i = 0; i < node_count(inputs); i++) {
        const Node *from = node_get(node_at(inputs, i), "from");
        if (from && !follow(walk, from, error))
            return false;
    }
    walk->depth--;
    g_ptr_array_add(walk->ordered, stage);
    return true;
}

GPtrArray *order_stages(const Node *list, GError **error) {
    if (!node_expect(list, NODE_LIST, "stages", error))
        return NULL;
    guint count = node_count(list);
    if (count < 1 || count > MAX_STAGES) {
        mark_fail(list->mark, error, "a pipeline has from 1 to %d stages, not %u", MAX_STAGES,
                  count);
        return NULL;
    }
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    Walk walk = {list, .ordered = ordered};
    for (guint i = 0; i < count; i++)
        if (!read_name(&walk, i, error))
            return NULL;
    for (guint i = 0; i < count; i++)
        if (!visit(&walk, i, error))
            return NULL;
    return g_steal_pointer(&ordered);
}
