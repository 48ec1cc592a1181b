#include "models/plan/sizes.h"

#include "models/plan/arguments.h"
#include "models/plan/axes.h"
#include "models/plan/keys.h"

#include <inttypes.h>

typedef struct {
    ts_plan *plan;
    const Argument **setters; // for each key of the problem, the input that has set it
} Sizing;

G_GNUC_PRINTF(3, 4)
_Noreturn static void refuse_shape(ts_plan *plan, const Argument *argument, const char *format,
                                   ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments), *shape = shape_text(&argument->shape);
    va_end(arguments);
    mark_fail(argument->mark, &plan->refusal, "input %s has shape %s, %s", argument->spec->name,
              shape, cause);
    g_free(cause);
    g_free(shape);
    plan_escape(plan);
}

static const Argument **setter_of(const Sizing *sizing, const Setting *key) {
    return &sizing->setters[key - settings_at(sizing->plan->problem, 0)];
}

static void set_key(const Sizing *sizing, const Argument *argument, Setting *key, int64_t size) {
    const Parameter *parameter = &key->parameter;
    const Argument **setter = setter_of(sizing, key);
    if (*setter && key->value.integer != size)
        refuse_shape(sizing->plan, argument, "so %s is %" PRId64 ", but input %s makes it %" PRId64,
                     parameter->name, size, (*setter)->spec->name, key->value.integer);
    if ((double)size < parameter->minimum ||
        (parameter->maximum != 0 && (double)size > parameter->maximum))
        refuse_shape(sizing->plan, argument, "so %s is %" PRId64 ", but it must be at %s %.15g",
                     parameter->name, size, (double)size < parameter->minimum ? "least" : "most",
                     (double)size < parameter->minimum ? parameter->minimum : parameter->maximum);
    if (key->value.node && key->value.known && key->value.integer != size)
        plan_note(sizing->plan, key->value.node->mark,
                  "input %s sets problem.%s to %" PRId64 ", in place of %" PRId64,
                  argument->spec->name, parameter->name, size, key->value.integer);
    *setter = argument;
    setting_choose(key, (double)size);
    // A refusal of this size should point at the file.
    key->value.node = NULL;
    sizing->plan->problem->mark = argument->mark;
}

// The file's size on a declared axis. Axes are matched from the last.
static int64_t size_on(const Shape *shape, const Axes *axes, int axis) {
    return shape->sizes[shape->rank - axes->rank + axis];
}

// One row serves for all, whether the file has the optional axis or not.
static bool serves_for_all(const Shape *shape, const Axes *axes) {
    return axes->first == FIRST_OPTIONAL && shape->rank == axes->rank && shape->sizes[0] == 1;
}

static void read_shape(const Sizing *sizing, const Argument *argument) {
    Axes axes = axes_of(sizing->plan, argument->spec);
    Shape shape = argument->shape;
    int extra = shape.rank - axes.rank;
    if (extra < (axes.first == FIRST_REQUIRED ? 0 : -1) || (extra > 0 && axes.first != FIRST_MANY))
        refuse_shape(sizing->plan, argument, "but kernel %s takes [%s]", sizing->plan->kernel->name,
                     argument->spec->shape);
    bool skips_first = axes.first == FIRST_MANY || extra < 0 || serves_for_all(&shape, &axes);
    for (int axis = skips_first; axis < axes.rank; axis++)
        if (axis_key(&axes.axes[axis]))
            set_key(sizing, argument, axis_key(&axes.axes[axis]),
                    size_on(&shape, &axes, axis) - axes.axes[axis].constant);
    if (axes.first == FIRST_MANY) {
        Shape leading = shape;
        leading.rank = extra + 1;
        set_key(sizing, argument, axis_key(&axes.axes[0]), shape_elements(&leading));
        if (sizing->plan->batch_axes.rank < 0)
            sizing->plan->batch_axes = leading;
    }
}

// An optional axis that no file makes longer is 1 long, if a file has it or the first input lacks
// it.
static void settle_optional_axis(const Sizing *sizing, const Argument *input, bool is_first) {
    Axes axes = axes_of(sizing->plan, input->spec);
    if (axes.first != FIRST_OPTIONAL)
        return;
    Setting *key = axis_key(&axes.axes[0]);
    if (!*setter_of(sizing, key) && (is_first || serves_for_all(&input->shape, &axes)))
        set_key(sizing, input, key, 1);
}

// Real files make a real problem, unless the user asks for a complex one.
static void settle_element(ts_plan *plan) {
    Setting *key = settings_find(plan->problem, "complex");
    bool has_real = false, has_complex = false;
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
        bool is_complex = argument->is_given && argument->shape.is_complex;
        if (is_complex && argument->spec->element == TS_REAL)
            refuse_shape(plan, argument, "and is complex, but kernel %s takes real numbers",
                         plan->kernel->name);
        if (argument->is_given && argument->spec->element == TS_EITHER) {
            has_complex |= is_complex;
            has_real |= !is_complex;
        }
    }
    if (key && has_complex && key->value.node && !key->value.integer)
        plan_note(plan, key->value.node->mark, "a complex input sets problem.complex to true");
    if (key && (has_complex || (has_real && !key->value.node)))
        setting_choose(key, has_complex);
}

static void expect_sums(ts_plan *plan, const Argument *argument) {
    Axes axes = axes_of(plan, argument->spec);
    for (int axis = axes.first != FIRST_REQUIRED; axis < axes.rank; axis++) {
        int64_t size = axis_size(plan, &axes.axes[axis]);
        if (size != size_on(&argument->shape, &axes, axis))
            refuse_shape(plan, argument, "but axis %d of [%s] must be %" PRId64, axis,
                         argument->spec->shape, size);
    }
}

void sizes_settle(ts_plan *plan) {
    Sizing sizing = {plan, ts_host_memory(plan, settings_count(plan->problem), sizeof(Argument *))};
    Argument **arguments = (Argument **)plan->arguments->pdata;
    for (guint i = 0; i < plan->arguments->len; i++)
        if (arguments[i]->is_given)
            read_shape(&sizing, arguments[i]);
    for (guint i = 0; i < plan->arguments->len; i++)
        if (arguments[i]->is_given)
            settle_optional_axis(&sizing, arguments[i], i == 0);
    settle_element(plan);
    keys_follow(plan->problem);
    for (guint i = 0; i < plan->arguments->len; i++)
        if (arguments[i]->is_given)
            expect_sums(plan, arguments[i]);
}

void ts_doubt_short_rows(ts_plan *plan, const char *name, int64_t most) {
    const Argument *input = arguments_find_among(plan, name, false);
    if (!input || !input->values || shape_last_size(&input->values->shape) > most)
        return;
    const Shape *shape = &input->values->shape;
    int64_t length = shape_last_size(shape), rows = shape_elements(shape) / length;
    const char *mend = "check that the file's values were told apart as you meant";
    if (length == 2 && !shape->is_complex)
        mend = rows > 1 ? "if those are I and Q, add `complex: true`; if each column is a signal, "
                          "`transpose: true`"
                        : "if those are I and Q, add `complex: true`";
    else if (rows > 1)
        mend = length == 1 && shape->rank == 2
                   ? "to make the column one signal, add `shape: [-1]`"
                   : "if each column is a signal, add `transpose: true`";
    g_autofree char *text = shape_text(shape);
    plan_note(plan, input->mark,
              "input %s has shape %s, so %s works along an axis of only %" PRId64 " (%s)", name,
              text, plan->kernel->name, length, mend);
}
