#include "study/experiment/stage/signals/signal.h"

#include "study/experiment/stage/signals/patterns.h"
#include "study/experiment/stage/signals/radar.h"

#include <math.h>

// In the order of SIGNAL_KEY's choices.
const SignalKind *const signal_kinds[] = {
    &chirp_signal,  &echoes_signal, &cells_signal, &beats_signal, &steering_signal,
    &window_signal, &boxes_signal,  &table_signal, NULL,
};

static Settings *read_keys(const Parameter *keys, const Node *map, const char *prefix,
                           const Parameter *skipped, GError **error) {
    g_autoptr(Settings) settings = settings_new(prefix, map->mark);
    for (; keys->name; keys++)
        settings_declare(settings, keys, NULL);
    return settings_read(settings, map, skipped, error) ? g_steal_pointer(&settings) : NULL;
}

static bool read_lists(Signal *signal, GError **error) {
    for (int i = 0; i < SIGNAL_MAX_LISTS && signal->kind->lists[i].key; i++) {
        const SignalList *list = &signal->kind->lists[i];
        const Node *items = signal_node(signal->settings, list->key);
        signal->lists[i] = g_ptr_array_new_with_free_func((GDestroyNotify)settings_free);
        if (!node_expect(items, NODE_LIST, list->key, error))
            return false;
        for (guint j = 0; j < node_count(items); j++) {
            Settings *item = read_keys(list->keys, node_at(items, j), list->prefix, NULL, error);
            if (!item)
                return false;
            g_ptr_array_add(signal->lists[i], item);
        }
    }
    return true;
}

bool signal_is_described(const Node *node) {
    return node_get(node, "signal") != NULL;
}

Signal *signal_read(const Node *map, const Parameter *common_keys, GError **error) {
    Value kind;
    if (!parameters_read(common_keys, "signal", map, &kind, error))
        return NULL;
    Signal *signal = g_new0(Signal, 1);
    signal->kind = signal_kinds[kind.integer];
    Shape shape = {0};
    if ((signal->settings = read_keys(signal->kind->keys, map, "signal.", common_keys, error)) &&
        read_lists(signal, error) && signal->kind->measure(signal, &shape, error) &&
        ((signal->tensor = tensor_new(&shape, error)) || mark_prefix(map->mark, error)))
        return signal;
    signal_free(signal);
    return NULL;
}

void signal_free(Signal *signal) {
    if (!signal)
        return;
    settings_free(signal->settings);
    for (int i = 0; i < SIGNAL_MAX_LISTS; i++)
        g_clear_pointer(&signal->lists[i], g_ptr_array_unref);
    tensor_unref(signal->tensor);
    g_free(signal);
}

Tensor *signal_tensor(const Signal *signal) {
    return tensor_ref(signal->tensor);
}

void signal_fill(const Signal *signal, uint64_t seed) {
    signal->kind->fill(signal, seed);
    const Setting *counts = settings_find(signal->settings, "counts");
    if (!counts || !counts->value.known)
        return;
    float *words = signal->tensor->words;
    for (int64_t i = 0, count = shape_words(&signal->tensor->shape); i < count; i++)
        words[i] = (float)rint(words[i] * counts->value.real);
}

json_t *signal_to_json(const Signal *signal) {
    json_t *json = json_pack("{ss}", "signal", signal->kind->name);
    json_object_update_new(json, settings_to_json(signal->settings, NULL));
    return json;
}
