#include "models/plan/axes.h"

#include <stdlib.h>
#include <string.h>

// Returns the rest of the text, or NULL if it does not start with a number or a key.
static const char *read_term(const Settings *problem, const char *text, int64_t sign, Axis *axis) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    g_autofree char *word = g_strndup(text, length);
    Setting *key = settings_find(problem, word);
    gint64 number = 0;
    if (g_ascii_string_to_signed(word, 10, 0, INT32_MAX, &number, NULL)) {
        axis->constant += sign * number;
    } else if (key && axis->key_count < AXIS_MAX_KEYS) {
        axis->keys[axis->key_count] = key;
        axis->signs[axis->key_count++] = sign;
    } else {
        return NULL;
    }
    return text + length;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

static bool read_axes(const Settings *problem, const char *text, Axes *axes) {
    for (char joint = ','; joint; joint = *text++) {
        if (!strchr(",+-", joint) || (joint == ',' && axes->rank++ == SHAPE_MAX_RANK))
            return false;
        Axis *axis = &axes->axes[axes->rank - 1];
        if (!(text = read_term(problem, skip_spaces(text), joint == '-' ? -1 : 1, axis)))
            return false;
        if (axes->rank == 1 && axis_key(axis) && (*text == '?' || g_str_has_prefix(text, "..."))) {
            axes->first = *text == '?' ? FIRST_OPTIONAL : FIRST_MANY;
            text += *text == '?' ? 1 : 3;
        }
        text = skip_spaces(text);
    }
    return true;
}

Axes axes_of(ts_plan *plan, const ts_tensor *tensor) {
    Axes axes = {0};
    if (!tensor->shape || !read_axes(plan->problem, tensor->shape, &axes))
        ts_refuse(plan, NULL,
                  "the shape of %s in kernel %s must be sums of problem keys and numbers, such as "
                  "\"m, n + 2\"",
                  tensor->name, plan->kernel->name);
    return axes;
}

int64_t axis_size(ts_plan *plan, const Axis *axis) {
    int64_t size = axis->constant;
    for (int i = 0; i < axis->key_count; i++) {
        char key[128];
        g_snprintf(key, sizeof key, "problem.%s", axis->keys[i]->parameter.name);
        size += axis->signs[i] * ts_integer(plan, key);
    }
    return size;
}
