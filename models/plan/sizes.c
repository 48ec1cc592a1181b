#include "models/plan/sizes.h"

#include "models/plan/arguments.h"
#include "models/plan/axes.h"
#include "models/plan/keys.h"

#include <inttypes.h>
#include <string.h>

// It takes the cause.
_Noreturn static void refuse_shape_for(ts_plan *plan, const Argument *argument, char *cause) {
    char *shape = shape_text(&argument->shape);
    mark_fail(argument->mark, &plan->refusal, "input %s has shape %s, %s", argument->spec->name,
              shape, cause);
    g_free(cause);
    g_free(shape);
    plan_escape(plan);
}

#define refuse_shape(plan, argument, ...)                                                          \
    refuse_shape_for(plan, argument, g_strdup_printf(__VA_ARGS__))

static const Argument **setter_of(ts_plan *plan, const Setting *key) {
    return &plan->setters[key - settings_at(plan->problem, 0)];
}

static void set_key(ts_plan *plan, const Argument *argument, Setting *key, int64_t size) {
    const Parameter *parameter = &key->parameter;
    const Argument **setter = setter_of(plan, key);
    if (*setter && key->value.integer != size)
        refuse_shape(plan, argument, "so %s is %" PRId64 ", but input %s makes it %" PRId64,
                     parameter->name, size, (*setter)->spec->name, key->value.integer);
    if ((double)size < parameter->minimum ||
        (parameter->maximum != 0 && (double)size > parameter->maximum))
        refuse_shape(plan, argument, "so %s is %" PRId64 ", but it must be at %s %.15g",
                     parameter->name, size, (double)size < parameter->minimum ? "least" : "most",
                     (double)size < parameter->minimum ? parameter->minimum : parameter->maximum);
    if (key->value.node && key->value.known && key->value.integer != size)
        plan_note(plan, key->value.node->mark,
                  "input %s sets problem.%s to %" PRId64 ", in place of %" PRId64,
                  argument->spec->name, parameter->name, size, key->value.integer);
    *setter = argument;
    setting_choose(key, (double)size);
    // A refusal of this size should point at the file.
    key->value.node = NULL;
    plan->problem->mark = argument->mark;
}

// The file's size on a declared axis. Axes are matched from the last.
static int64_t size_on(const Shape *shape, const Axes *axes, int axis) {
    return shape->sizes[shape->rank - axes->rank + axis];
}

// One row serves for all, whether the file has the optional axis or not.
static bool serves_for_all(const Shape *shape, const Axes *axes) {
    return axes->first == FIRST_OPTIONAL && shape->rank == axes->rank && shape->sizes[0] == 1;
}

static void read_shape(ts_plan *plan, Argument *argument) {
    Axes axes = axes_of(plan, argument->spec);
    // A single number, such as a mean, serves as a row of one.
    if (!argument->shape.rank && axes.rank - (axes.first != FIRST_REQUIRED) == 1)
        argument->shape.sizes[argument->shape.rank++] = 1;
    Shape shape = argument->shape;
    int extra = shape.rank - axes.rank;
    if (extra < (axes.first == FIRST_REQUIRED ? 0 : -1) || (extra > 0 && axes.first != FIRST_MANY))
        refuse_shape(plan, argument, "but kernel %s takes [%s]", plan->kernel->name,
                     argument->spec->shape);
    bool skips_first = axes.first == FIRST_MANY || extra < 0 || serves_for_all(&shape, &axes);
    for (int axis = skips_first; axis < axes.rank; axis++)
        if (axis_key(&axes.axes[axis]))
            set_key(plan, argument, axis_key(&axes.axes[axis]),
                    size_on(&shape, &axes, axis) - axes.axes[axis].constant);
    if (axes.first == FIRST_MANY) {
        Shape leading = shape;
        leading.rank = extra + 1;
        leading.is_complex = false;
        set_key(plan, argument, axis_key(&axes.axes[0]), shape_elements(&leading));
        if (plan->batch_axes.rank < 0)
            plan->batch_axes = leading;
    }
}

// An optional axis that no file makes longer is 1 long, if a file has it or the first input lacks
// it.
static void settle_optional_axis(ts_plan *plan, const Argument *input, bool is_first) {
    Axes axes = axes_of(plan, input->spec);
    if (axes.first != FIRST_OPTIONAL)
        return;
    Setting *key = axis_key(&axes.axes[0]);
    if (!*setter_of(plan, key) && (is_first || serves_for_all(&input->shape, &axes)))
        set_key(plan, input, key, 1);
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
        if (is_complex && argument_is_made_real(plan, argument))
            refuse_shape(plan, argument, "and is complex, but problem.%s is true (leave that out)",
                         argument->spec->real_if);
        if (argument->is_given && argument->spec->element == TS_EITHER) {
            has_complex |= is_complex;
            has_real |= !is_complex;
        }
    }
    if (key && has_complex && key->value.node && !key->value.integer)
        plan_note(plan, key->value.node->mark, "a complex input sets problem.complex to true");
    // A widened plan has its model's keys, with no record of which the user gave.
    if (key && !plan->is_widened && (has_complex || (has_real && !key->value.node)))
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

static bool has_declared_axes(const Argument *argument) {
    return argument->is_given && !argument->spec->shape_of;
}

void sizes_settle(ts_plan *plan) {
    plan->setters = ts_host_memory(plan, settings_count(plan->problem), sizeof(Argument *));
    Argument **arguments = (Argument **)plan->arguments->pdata;
    for (guint i = 0; i < plan->arguments->len; i++)
        if (has_declared_axes(arguments[i]))
            read_shape(plan, arguments[i]);
    if (plan->kernel->read_shapes)
        plan->kernel->read_shapes(plan);
    for (guint i = 0; i < plan->arguments->len; i++)
        if (has_declared_axes(arguments[i]))
            settle_optional_axis(plan, arguments[i], i == 0);
    settle_element(plan);
    keys_follow(plan->problem);
    for (guint i = 0; i < plan->arguments->len; i++)
        if (has_declared_axes(arguments[i]))
            expect_sums(plan, arguments[i]);
}

bool ts_is_given(ts_plan *plan, const char *name) {
    return arguments_expect(plan, name)->is_given;
}

void ts_set_size(ts_plan *plan, const char *name, const char *key, int64_t size) {
    Setting *setting = g_str_has_prefix(key, "problem.")
                           ? settings_find(plan->problem, key + strlen("problem."))
                           : NULL;
    if (!setting)
        ts_refuse(plan, NULL, "kernel %s sets '%s', which is no key of its problem",
                  plan->kernel->name, key);
    set_key(plan, arguments_expect(plan, name), setting, size);
}

void ts_refuse_shape(ts_plan *plan, const char *name, const char *format, ...) {
    Argument *argument = arguments_expect(plan, name);
    argument->shape = argument_shape(plan, argument);
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    refuse_shape_for(plan, argument, cause);
}

int ts_axis_of(ts_plan *plan, const char *name, const char *key) {
    int rank = ts_tensor_shape(plan, name).rank;
    int64_t axis = ts_integer(plan, key);
    if (axis < -rank || axis >= rank)
        ts_refuse(plan, key, "%s is %" PRId64 ", but %s has %d ax%cs, from %d to %d", key, axis,
                  name, rank, rank == 1 ? 'i' : 'e', -rank, rank - 1);
    return (int)(axis < 0 ? axis + rank : axis);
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
