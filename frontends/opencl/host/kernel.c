#include "frontends/opencl/host/kernel.h"

#include "frontends/opencl/device/papi.h"
#include "frontends/opencl/host/invocation.h"
#include "frontends/opencl/host/limits.h"
#include "frontends/opencl/host/source_keys.h"
#include "sim/arithmetic.h"

#include <string.h>

static const struct ts_driver driver = {
    .problem =
        (const Parameter[]){
            {"entry", PARAMETER_TEXT, .help = "The __kernel function, if the file has several"},
            {"global", PARAMETER_TREE, .help = "Work-items in each of 1 to 3 dimensions"},
            {"offset", PARAMETER_TREE, .help = "The first global id in each dimension"},
            {"args", PARAMETER_TREE,
             .help = "By name: a number, a list, {local: SIZE}, or {shape, fill, low, high}"},
            {"options", PARAMETER_TEXT,
             .help = "Build options, as clBuildProgram takes them, such as -cl-fast-relaxed-math"},
            {"defines", PARAMETER_TREE, .help = "Macros by name, which a sweep can vary"},
            {"link", PARAMETER_TREE, .help = "C files whose functions the kernel calls"},
            {"link_options", PARAMETER_TEXT,
             .help = "Options for those files: -ffast-math and its parts, -O, -D, -U and -I"},
            {"launches", PARAMETER_INTEGER, "Times that it is launched, on the same buffers",
             .preset = "1", .minimum = 1, .maximum = 1e6},
            {"invalidate_before", PARAMETER_BOOLEAN, "Empty the caches before each launch",
             .preset = "true"},
            {"flush_after", PARAMETER_BOOLEAN,
             "After each launch, wait until its stores are in DDR", .preset = "true"},
            {"operations", PARAMETER_INTEGER,
             .help = "C(N), for E; auto is the floating-point operations executed"},
            {0},
        },
    .mapping =
        (const Parameter[]){
            {"local", PARAMETER_TREE, .help = "Work-items of a group, in each dimension"},
            {"mode", PARAMETER_CHOICE,
             "An item on each PE; a group on each PE; or one item on each cluster",
             .choices = "spmd, linearized, native"},
            {"cache_bytes", PARAMETER_BYTES,
             .help = "Of each scratchpad, to be an L2; auto is the machine's l2.bytes, or less "
                     "if the kernel needs the room",
             .unit = "bytes", .maximum = 1 << 30},
            {"in_scratchpad", PARAMETER_TREE,
             .help = "From a global buffer's name to the cluster that holds it"},
            {0},
        },
};

typedef struct {
    ts_kernel kernel;
    OpenclProgram *program; // NULL until it is first planned; all its plans have the same keys
} OpenclKernel;

static OpenclProgram *compile(const ts_plan *plan, const Sources *sources, const Value *entry,
                              GError **error) {
    g_autoptr(Bitcode) bitcode = bitcode_compile(sources, error);
    if (!bitcode)
        return NULL;
    OpenclProgram *program =
        opencl_program_load(bitcode, entry->known ? entry->text : "", plan->machine->pe.fma, error);
    bool names_its_line = program || g_path_is_absolute((*error)->message);
    if (!names_its_line)
        mark_prefix(entry->node ? entry->node->mark : plan->mark, error);
    return program;
}

static bool load_program(ts_plan *plan, OpenclKernel *kernel, GError **error) {
    g_auto(Sources) sources = sources_of(plan->kernel->name);
    Value *entry = &settings_find(plan->problem, "entry")->value;
    if (!source_keys_read(&sources, plan->problem, error))
        return false;
    if (!kernel->program && !(kernel->program = compile(plan, &sources, entry, error)))
        return false;
    entry->known = true;
    entry->text = kernel->program->summary.entry;
    return true;
}

static void add_sites(Invocation *invocation) {
    const Summary *summary = invocation->summary;
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->site_count = (int)summary->sites->len;
    dispatch->sites = ts_host_memory(invocation->plan, dispatch->site_count, sizeof(Site));
    for (guint i = 0; i < summary->sites->len; i++) {
        const ProgramSite *site = &g_array_index(summary->sites, ProgramSite, i);
        const SourceLine *line = summary_line(summary, (guint)site->line);
        dispatch->sites[i] = (Site){.space = site->space,
                                    .bytes = site->bytes,
                                    .flags = site->flags,
                                    .file = line->file,
                                    .line = line->number,
                                    .line_index = site->line};
    }
}

// There is room for an object of each parameter after them.
static void add_objects(Invocation *invocation, const OpenclProgram *program) {
    const Summary *summary = invocation->summary;
    Dispatch *dispatch = &invocation->dispatch;
    dispatch->object_count = 1 + (int)summary->objects->len;
    dispatch->objects =
        ts_host_memory(invocation->plan, dispatch->object_count + (int64_t)summary->parameters->len,
                       sizeof(Object));
    dispatch->objects[0] = (Object){"", .cluster = -1};
    for (guint i = 0; i < summary->objects->len; i++) {
        const ProgramObject *own = &g_array_index(summary->objects, ProgramObject, i);
        Object *object = &dispatch->objects[i + 1];
        *object = (Object){own->name, own->space, own->bytes, .step = own->step, .cluster = -1};
        if (own->space == SPACE_GLOBAL || own->space == SPACE_CONSTANT) {
            object->buffer =
                ts_global_new(invocation->plan, own->name, divide_up(own->bytes, WORD_BYTES));
            memcpy(object->buffer->data, opencl_program_data(program, i), (size_t)own->bytes);
        }
    }
}

// Each line is named once, though it may have several sites, and each frame has a plan of its own.
static void note_site(ts_plan *plan, const Site *site, const char *text) {
    g_autofree char *place = g_strdup_printf("%s:%d", site->file, site->line);
    plan_note(plan, (Mark){.source = g_intern_string(place)}, "%s", text);
    guint first, last = plan->notes->len - 1;
    g_ptr_array_find_with_equal_func(plan->notes, plan->notes->pdata[last], g_str_equal, &first);
    if (first != last)
        g_ptr_array_remove_index(plan->notes, last);
}

static void note_findings(ts_plan *plan, const Site *site) {
    if (site->is_unawaited)
        note_site(plan, site,
                  "the kernel ends without waiting for this asynchronous copy. It is completed "
                  "here, but OpenCL leaves the result undefined: wait for its event");
    if (site->unsimulated_events) {
        g_autofree char *names = papi_event_names(site->unsimulated_events);
        g_autofree char *text =
            g_strdup_printf("these PAPI events are not simulated, and read as 0: %s", names);
        note_site(plan, site, text);
    }
}

static void conclude(Dispatch *dispatch) {
    const Invocation *invocation = CONTAINER_OF(dispatch, Invocation, dispatch);
    const Value *stated = &settings_find(invocation->plan->problem, "operations")->value;

    int64_t executed = profile_make(invocation);
    invocation->plan->useful_operations = stated->known ? stated->integer : executed;
    if (invocation->summary->has_dropped_hints)
        note_site(invocation->plan, &dispatch->sites[0],
                  "unrolled as its hints ask, this kernel would be too large. Only its innermost "
                  "loops are unrolled");
    for (int i = 0; i < dispatch->site_count; i++)
        note_findings(invocation->plan, &dispatch->sites[i]);
}

static void read_cache(ts_plan *plan, Dispatch *dispatch) {
    const Machine *machine = plan->machine;
    const Value *given = &settings_find(plan->mapping, "cache_bytes")->value;
    dispatch->cache_set_bytes = machine_l2_set_bytes(machine);
    dispatch->bank_bytes = machine->scratchpad.bank_bytes;
    dispatch->cache_gives_way = !given->known;
    dispatch->shared_cache_bytes = given->known
                                       ? round_up(given->integer, dispatch->cache_set_bytes)
                                       : machine_l2_bytes(machine);
    if (dispatch->shared_cache_bytes > machine->scratchpad.bytes)
        ts_refuse(plan, "mapping.cache_bytes",
                  "mapping.cache_bytes is more than the scratchpad's %" G_GINT64_FORMAT,
                  machine->scratchpad.bytes);
}

static void validate(ts_plan *plan) {
    if (!limits_has_opencl(plan->machine))
        ts_refuse(
            plan, NULL,
            "OpenCL needs scratchpads, DMA and DDR, which machine %s lacks (coolidge has them)",
            plan->machine->name);
    Invocation *invocation = plan->state = ts_host_memory(plan, 1, sizeof *invocation);
    invocation->plan = plan;
    OpenclKernel *kernel = CONTAINER_OF(plan->kernel, OpenclKernel, kernel);
    if (!load_program(plan, kernel, &plan->refusal))
        plan_escape(plan);
    invocation->summary = &kernel->program->summary;
    invocation->dispatch = (Dispatch){
        .steps = kernel->program->steps,
        .step_count = invocation->summary->step_count,
        .frame_bytes = invocation->summary->frame_bytes,
        .launches = ts_integer(plan, "problem.launches"),
        .invalidates = ts_integer(plan, "problem.invalidate_before"),
        .flushes = ts_integer(plan, "problem.flush_after"),
        .on_end = conclude,
    };
    read_cache(plan, &invocation->dispatch);
    add_sites(invocation);
    add_objects(invocation, kernel->program);
    costs_settle(invocation);
    ndrange_read(invocation);
    arguments_bind(invocation);
}

static void plan_tasks(ts_plan *plan) {
    Invocation *invocation = plan->state;
    buffers_attach(invocation);
    dispatch_plan(plan, &invocation->dispatch);
}

const ts_kernel opencl_kernel = {
    .name = "A .cl file",
    .summary = "A kernel in OpenCL C 1.2",
    .validate = validate,
    .blocked = plan_tasks,
    .driver = &driver,
};

static ts_tensor *tensors_named_in(const Node *map) {
    ts_tensor *table = g_new0(ts_tensor, node_count(map) + 1), *next = table;
    for (guint i = 0; map && map->kind == NODE_MAP && i < node_count(map); i++)
        if (node_at(map, i)->kind != NODE_NULL)
            *next++ = (ts_tensor){g_intern_string(node_at(map, i)->key), .shape = "any"};
    return table;
}

const ts_kernel *opencl_kernel_new(const char *path, const Node *stage) {
    OpenclKernel *own = g_new0(OpenclKernel, 1);
    own->kernel = opencl_kernel;
    own->kernel.name = g_intern_string(path);
    own->kernel.inputs = tensors_named_in(node_get(stage, "inputs"));
    own->kernel.outputs = tensors_named_in(node_get(stage, "outputs"));
    return &own->kernel;
}

void opencl_kernel_free(const ts_kernel *kernel) {
    OpenclKernel *own = CONTAINER_OF(kernel, OpenclKernel, kernel);
    g_clear_pointer(&own->program, opencl_program_free);
    g_free((ts_tensor *)kernel->inputs);
    g_free((ts_tensor *)kernel->outputs);
    g_free(own);
}
