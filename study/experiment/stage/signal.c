#include "study/experiment/stage/signal.h"

#include "sim/config/shape.h"
#include "sim/random.h"
#include "study/experiment/stage/grammar.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

typedef struct {
    int64_t gate;
    double doppler, amplitude;
} Target;

typedef struct {
    const char *name;
    const Parameter *keys;
    bool (*measure)(Signal *signal, Shape *shape, GError **error);
    void (*fill)(const Signal *signal, uint64_t seed);
} Kind;

struct Signal {
    const Kind *kind;
    Settings *settings;
    GArray *items; // the targets of echoes, or the indices of cells
    Tensor *tensor;
};

static const Value *value_of(const Settings *settings, const char *key) {
    return &settings_find(settings, key)->value;
}

static int64_t integer_of(const Signal *signal, const char *key) {
    return value_of(signal->settings, key)->integer;
}

static Settings *read_keys(const Parameter *keys, const Node *map, const char *prefix,
                           const Parameter *skipped, GError **error) {
    g_autoptr(Settings) settings = settings_new(prefix, map->mark);
    for (; keys->name; keys++)
        settings_declare(settings, keys, NULL);
    return settings_read(settings, map, skipped, error) ? g_steal_pointer(&settings) : NULL;
}

// It sweeps the whole band, so a matched filter compresses it to one sample.
static double complex chirp_at(int64_t sample, int64_t samples) {
    double time = (double)sample - (double)samples / 2;
    return cexp(I * G_PI * time * time / (double)samples);
}

static bool measure_chirp(Signal *signal, Shape *shape, GError **error) {
    (void)error;
    *shape = (Shape){1, {integer_of(signal, "samples")}, true};
    return true;
}

static void fill_chirp(const Signal *signal, uint64_t seed) {
    (void)seed;
    float complex *samples = (float complex *)signal->tensor->words;
    int64_t count = integer_of(signal, "samples");
    for (int64_t i = 0; i < count; i++)
        samples[i] = (float complex)chirp_at(i, count);
}

static bool measure_echoes(Signal *signal, Shape *shape, GError **error) {
    int64_t gates = integer_of(signal, "gates");
    *shape =
        (Shape){3, {integer_of(signal, "channels"), integer_of(signal, "pulses"), gates}, true};
    const Node *targets = value_of(signal->settings, "targets")->node;
    signal->items = g_array_new(false, false, sizeof(Target));
    if (!node_expect(targets, NODE_LIST, "targets", error))
        return false;
    for (guint i = 0; i < node_count(targets); i++) {
        g_autoptr(Settings) read =
            read_keys(target_keys, node_at(targets, i), "target.", NULL, error);
        if (!read)
            return false;
        Target target = {value_of(read, "gate")->integer, value_of(read, "doppler")->real,
                         value_of(read, "amplitude")->real};
        if (target.gate >= gates)
            return mark_fail(settings_mark(read, "gate"), error,
                             "target.gate must be from 0 to %" PRId64 ", not %" PRId64, gates - 1,
                             target.gate);
        g_array_append_val(signal->items, target);
    }
    return true;
}

static void add_target(const Signal *signal, const Target *target) {
    const int64_t *sizes = signal->tensor->shape.sizes;
    int64_t pulses = sizes[1], gates = sizes[2], samples = integer_of(signal, "samples");
    for (int64_t row = 0; row < sizes[0] * pulses; row++) {
        float complex *echo = (float complex *)signal->tensor->words + row * gates + target->gate;
        double turns = target->doppler * (double)(row % pulses) / (double)pulses;
        double complex gain = target->amplitude * cexp(2 * G_PI * I * turns);
        for (int64_t i = 0; i < MIN(samples, gates - target->gate); i++)
            echo[i] += (float complex)(gain * chirp_at(i, samples));
    }
}

static void fill_echoes(const Signal *signal, uint64_t seed) {
    float *words = signal->tensor->words;
    double noise = value_of(signal->settings, "noise")->real;
    // Marsaglia's polar method.
    for (int64_t at = 0, count = shape_words(&signal->tensor->shape); at < count;) {
        double x = 2 * random_uniform(&seed) - 1, y = 2 * random_uniform(&seed) - 1;
        double square = x * x + y * y;
        if (square >= 1 || square == 0)
            continue;
        double scale = noise * sqrt(-log(square) / square);
        words[at++] = (float)(x * scale);
        words[at++] = (float)(y * scale);
    }
    for (guint i = 0; i < signal->items->len; i++)
        add_target(signal, &g_array_index(signal->items, Target, i));
}

static bool measure_cells(Signal *signal, Shape *shape, GError **error) {
    const Node *sizes = value_of(signal->settings, "shape")->node;
    const Node *cells = value_of(signal->settings, "at")->node;
    signal->items = g_array_new(false, false, sizeof(Shape));
    if (!sizes)
        return mark_fail(signal->settings->mark, error, "cells need a shape, such as [4, 64]");
    if (!shape_read_sizes(sizes, "shape", 1, shape, error) ||
        !node_expect(cells, NODE_LIST, "at", error))
        return false;
    for (guint i = 0; i < node_count(cells); i++) {
        Shape cell = {0};
        if (!shape_read_sizes(node_at(cells, i), "a cell", 0, &cell, error))
            return false;
        bool is_inside = cell.rank == shape->rank;
        for (int axis = 0; axis < cell.rank; axis++)
            is_inside &= cell.sizes[axis] < shape->sizes[axis];
        g_autofree char *text = shape_text(shape);
        if (!is_inside)
            return mark_fail(node_at(cells, i)->mark, error, "there is no such cell in %s", text);
        g_array_append_val(signal->items, cell);
    }
    return true;
}

static void fill_cells(const Signal *signal, uint64_t seed) {
    (void)seed;
    for (guint i = 0; i < signal->items->len; i++) {
        const Shape *cell = &g_array_index(signal->items, Shape, i);
        int64_t at = 0;
        for (int axis = 0; axis < cell->rank; axis++)
            at = at * signal->tensor->shape.sizes[axis] + cell->sizes[axis];
        signal->tensor->words[at] = 1;
    }
}

static const Kind kinds[] = {
    {"chirp", chirp_keys, measure_chirp, fill_chirp},
    {"echoes", echoes_keys, measure_echoes, fill_echoes},
    {"cells", cells_keys, measure_cells, fill_cells},
};

bool signal_is_described(const Node *node) {
    return node_get(node, "signal") != NULL;
}

Signal *signal_read(const Node *map, GError **error) {
    Value kind;
    if (!parameters_read(signal_keys, "signal", map, &kind, error))
        return NULL;
    Signal *signal = g_new0(Signal, 1);
    signal->kind = &kinds[kind.integer];
    Shape shape = {0};
    if ((signal->settings = read_keys(signal->kind->keys, map, "signal.", signal_keys, error)) &&
        signal->kind->measure(signal, &shape, error) &&
        ((signal->tensor = tensor_new(&shape, error)) || mark_prefix(map->mark, error)))
        return signal;
    signal_free(signal);
    return NULL;
}

void signal_free(Signal *signal) {
    if (!signal)
        return;
    settings_free(signal->settings);
    g_clear_pointer(&signal->items, g_array_unref);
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
