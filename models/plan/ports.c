#include "models/plan/ports.h"

#include "models/plan/axes.h"
#include "sim/arithmetic.h"
#include "sim/random.h"

#include <inttypes.h>
#include <string.h>

static void port_free(Port *port) {
    tensor_unref(port->tensor);
    g_free(port);
}

GPtrArray *ports_new(const ts_kernel *kernel, Mark mark) {
    GPtrArray *ports = g_ptr_array_new_with_free_func((GDestroyNotify)port_free);
    for (int is_output = 0; is_output < 2; is_output++) {
        const ts_tensor *spec = is_output ? kernel->outputs : kernel->inputs;
        for (; spec && spec->name; spec++) {
            Port port = {.spec = spec, .is_output = is_output, .mark = mark};
            g_ptr_array_add(ports, g_memdup2(&port, sizeof port));
        }
    }
    return ports;
}

static Port *find(const ts_plan *plan, const char *name, bool inputs, bool outputs) {
    Port *found = NULL;
    for (guint i = 0; i < plan->ports->len; i++) {
        Port *port = plan->ports->pdata[i];
        if ((port->is_output ? outputs : inputs) &&
            (strcmp(port->spec->name, name) == 0 ||
             (!found && names_match(port->spec->name, name))))
            found = port;
    }
    return found;
}

Port *ports_find(const ts_plan *plan, const char *name) {
    return find(plan, name, true, true);
}

Port *ports_find_among(const ts_plan *plan, const char *name, bool outputs) {
    return find(plan, name, !outputs, outputs);
}

void ports_give(Port *port, Tensor *tensor, Mark mark) {
    port->tensor = tensor;
    port->mark = mark;
    port->is_given = true;
}

static bool is_present(const ts_plan *plan, const Port *port) {
    const char *name = port->spec->only_if;
    const Setting *condition = name ? settings_find(plan->problem, name) : NULL;
    return port->spec->shape && (!condition || condition->value.integer);
}

static bool is_complex(const ts_plan *plan, const Port *port) {
    const Setting *setting = settings_find(plan->problem, "complex");
    return port->spec->element == TS_COMPLEX ||
           (port->spec->element == TS_EITHER && setting && setting->value.integer);
}

static Shape shape_of(ts_plan *plan, const Port *port) {
    Axes axes = axes_of(plan, port->spec);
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
            ts_refuse(plan, "problem.", "%s [%s] would %s", port->spec->name, port->spec->shape,
                      size < 1 ? "be empty" : "have too many axes");
        shape.sizes[shape.rank++] = size;
    }
    shape.is_complex = is_complex(plan, port);
    return shape;
}

static void allocate(ts_plan *plan, Port *port) {
    Tensor *given = port->tensor;
    if (!given) {
        Shape shape = shape_of(plan, port);
        port->tensor = tensor_new(&shape, &plan->refusal);
    } else if (is_complex(plan, port)) {
        port->tensor = tensor_as_complex(given, &plan->refusal);
        tensor_unref(given);
    }
    if (!port->tensor) {
        g_prefix_error(&plan->refusal, "%s: ", port->spec->name);
        mark_prefix(plan->problem->mark, &plan->refusal);
        plan_escape(plan);
    }
    port->buffer = buffer_new(port->spec->name, shape_words(&port->tensor->shape), NULL);
    port->buffer->words = port->tensor->words;
    port->buffer->is_output = port->is_output;
    port->buffer->is_read_only = !port->is_output;
    g_ptr_array_add(plan->buffers, port->buffer);
}

void ports_allocate(ts_plan *plan) {
    for (guint i = 0; i < plan->ports->len; i++)
        if (is_present(plan, plan->ports->pdata[i]))
            allocate(plan, plan->ports->pdata[i]);
}

static void generate(ts_plan *plan) {
    for (guint i = 0; i < plan->ports->len; i++) {
        const Port *port = plan->ports->pdata[i];
        if (!port->buffer || port->is_output || port->is_given)
            continue;
        float *words = port->tensor->words;
        int64_t count = ts_buffer_words(port->buffer);
        if (port->spec->generate)
            port->spec->generate(plan, words, count);
        else
            for (int64_t at = 0; at < count; at++)
                words[at] = (float)(int32_t)(random_next(&plan->random) >> 40) * 0x1p-23F - 1;
    }
}

bool ports_generate(ts_plan *plan, GError **error) {
    return plan_call(plan, generate, error);
}

int64_t ports_input_words(const ts_plan *plan) {
    int64_t words = plan->own_input_words;
    for (guint i = 0; i < plan->ports->len; i++) {
        const Port *port = plan->ports->pdata[i];
        words += port->buffer && !port->is_output ? ts_buffer_words(port->buffer) : 0;
    }
    return words;
}

ts_buffer *ts_tensor_buffer(ts_plan *plan, const char *name) {
    const Port *port = ports_find(plan, name);
    if (!port || !port->buffer)
        ts_refuse(plan, NULL, "kernel %s asks for the tensor '%s', which it does not have",
                  plan->kernel->name, name);
    return port->buffer;
}

int64_t ts_tensor_axis(ts_plan *plan, const char *name, int from_last) {
    ts_tensor_buffer(plan, name);
    const Shape *shape = &ports_find(plan, name)->tensor->shape;
    return from_last >= 0 && from_last < shape->rank ? shape->sizes[shape->rank - 1 - from_last]
                                                     : 1;
}

const float *ts_tensor_values(ts_plan *plan, const char *name) {
    if (!plan->is_checking)
        ts_refuse(plan, NULL, "kernel %s asks for the values of '%s' outside its check",
                  plan->kernel->name, name);
    return ts_tensor_buffer(plan, name)->words;
}
