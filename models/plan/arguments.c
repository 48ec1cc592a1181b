#include "models/plan/arguments.h"

#include "models/plan/axes.h"
#include "sim/arithmetic.h"
#include "sim/random.h"

#include <inttypes.h>
#include <string.h>

static void argument_free(Argument *argument) {
    tensor_unref(argument->tensor);
    g_free(argument);
}

GPtrArray *arguments_new(const ts_kernel *kernel, Mark mark) {
    GPtrArray *arguments = g_ptr_array_new_with_free_func((GDestroyNotify)argument_free);
    for (int is_output = 0; is_output < 2; is_output++) {
        const ts_tensor *spec = is_output ? kernel->outputs : kernel->inputs;
        for (; spec && spec->name; spec++) {
            Argument argument = {.spec = spec, .is_output = is_output, .mark = mark};
            g_ptr_array_add(arguments, g_memdup2(&argument, sizeof argument));
        }
    }
    return arguments;
}

static Argument *find(const ts_plan *plan, const char *name, bool inputs, bool outputs) {
    Argument *found = NULL;
    for (guint i = 0; i < plan->arguments->len; i++) {
        Argument *argument = plan->arguments->pdata[i];
        if ((argument->is_output ? outputs : inputs) &&
            (strcmp(argument->spec->name, name) == 0 ||
             (!found && names_match(argument->spec->name, name))))
            found = argument;
    }
    return found;
}

Argument *arguments_find(const ts_plan *plan, const char *name) {
    return find(plan, name, true, true);
}

Argument *arguments_find_among(const ts_plan *plan, const char *name, bool outputs) {
    return find(plan, name, !outputs, outputs);
}

void argument_give(Argument *argument, Tensor *tensor, Mark mark) {
    argument->tensor = tensor;
    argument->mark = mark;
    argument->is_given = true;
}

static bool is_present(const ts_plan *plan, const Argument *argument) {
    const char *name = argument->spec->only_if;
    const Setting *condition = name ? settings_find(plan->problem, name) : NULL;
    return argument->spec->shape && (!condition || condition->value.integer);
}

static bool is_complex(const ts_plan *plan, const Argument *argument) {
    const Setting *setting = settings_find(plan->problem, "complex");
    return argument->spec->element == TS_COMPLEX ||
           (argument->spec->element == TS_EITHER && setting && setting->value.integer);
}

static Shape shape_of(ts_plan *plan, const Argument *argument) {
    Axes axes = axes_of(plan, argument->spec);
    Shape shape = {0};
    int axis = 0;
    if (axes.first == FIRST_MANY && plan->batch_axes.rank >= 0) {
        shape = plan->batch_axes;
        axis++;
    } else if (axes.first == FIRST_MANY && axis_size(plan, &axes.axes[0]) == 1) {
        axis++;
    }
    for (; axis < axes.rank; axis++) {
        int64_t size = axis_size(plan, &axes.axes[axis]);
        if (size < 1 || shape.rank == SHAPE_MAX_RANK)
            ts_refuse(plan, "problem.", "%s [%s] would %s", argument->spec->name,
                      argument->spec->shape, size < 1 ? "be empty" : "have too many axes");
        shape.sizes[shape.rank++] = size;
    }
    shape.is_complex = is_complex(plan, argument);
    return shape;
}

static void allocate(ts_plan *plan, Argument *argument) {
    Tensor *given = argument->tensor;
    if (!given) {
        Shape shape = shape_of(plan, argument);
        argument->tensor = tensor_new(&shape, &plan->refusal);
    } else if (is_complex(plan, argument)) {
        argument->tensor = tensor_as_complex(given, &plan->refusal);
        tensor_unref(given);
    }
    if (!argument->tensor) {
        g_prefix_error(&plan->refusal, "%s: ", argument->spec->name);
        mark_prefix(plan->problem->mark, &plan->refusal);
        plan_escape(plan);
    }
    argument->buffer =
        buffer_new(argument->spec->name, shape_words(&argument->tensor->shape), NULL);
    argument->buffer->words = argument->tensor->words;
    argument->buffer->is_output = argument->is_output;
    argument->buffer->is_read_only = !argument->is_output;
    g_ptr_array_add(plan->buffers, argument->buffer);
}

void arguments_allocate(ts_plan *plan) {
    for (guint i = 0; i < plan->arguments->len; i++)
        if (is_present(plan, plan->arguments->pdata[i]))
            allocate(plan, plan->arguments->pdata[i]);
}

static void generate(ts_plan *plan) {
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
        if (!argument->buffer || argument->is_output || argument->is_given)
            continue;
        float *words = argument->tensor->words;
        int64_t count = ts_buffer_words(argument->buffer);
        if (argument->spec->generate)
            argument->spec->generate(plan, words, count);
        else
            for (int64_t at = 0; at < count; at++)
                words[at] = (float)(int32_t)(random_next(&plan->random) >> 40) * 0x1p-23F - 1;
    }
}

bool arguments_generate(ts_plan *plan, GError **error) {
    return plan_call(plan, generate, error);
}

int64_t arguments_input_words(const ts_plan *plan) {
    int64_t words = plan->own_input_words;
    for (guint i = 0; i < plan->arguments->len; i++) {
        const Argument *argument = plan->arguments->pdata[i];
        words += argument->buffer && !argument->is_output ? ts_buffer_words(argument->buffer) : 0;
    }
    return words;
}

ts_buffer *ts_tensor_buffer(ts_plan *plan, const char *name) {
    const Argument *argument = arguments_find(plan, name);
    if (!argument || !argument->buffer)
        ts_refuse(plan, NULL, "kernel %s asks for the tensor '%s', which it does not have",
                  plan->kernel->name, name);
    return argument->buffer;
}

int64_t ts_tensor_axis(ts_plan *plan, const char *name, int from_last) {
    ts_tensor_buffer(plan, name);
    const Shape *shape = &arguments_find(plan, name)->tensor->shape;
    return from_last >= 0 && from_last < shape->rank ? shape->sizes[shape->rank - 1 - from_last]
                                                     : 1;
}

const float *ts_tensor_values(ts_plan *plan, const char *name) {
    if (!plan->is_checking)
        ts_refuse(plan, NULL, "kernel %s asks for the values of '%s' outside its check",
                  plan->kernel->name, name);
    return ts_tensor_buffer(plan, name)->words;
}
