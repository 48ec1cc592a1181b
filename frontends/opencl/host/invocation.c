// What a launch needs whoever describes it: an experiment file, or a host program.
#include "frontends/opencl/host/invocation.h"

#include "frontends/opencl/device/papi.h"
#include "sim/arithmetic.h"

#include <string.h>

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
        *object =
            (Object){own->name, own->space, own->bytes, .storage = own->storage, .cluster = -1};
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

void invocation_conclude(Dispatch *dispatch) {
    const Invocation *invocation = CONTAINER_OF(dispatch, Invocation, dispatch);
    invocation->plan->useful_operations = profile_make(invocation);
    if (invocation->summary->has_dropped_hints)
        note_site(invocation->plan, &dispatch->sites[0],
                  "unrolled as its hints ask, this kernel would be too large. Only its innermost "
                  "loops are unrolled");
    for (int i = 0; i < dispatch->site_count; i++)
        note_findings(invocation->plan, &dispatch->sites[i]);
}

Invocation *invocation_new(ts_plan *plan, const OpenclProgram *program) {
    const Machine *machine = plan->machine;
    Invocation *invocation = ts_host_memory(plan, 1, sizeof *invocation);
    invocation->plan = plan;
    invocation->summary = &program->summary;
    invocation->dispatch = (Dispatch){
        .steps = program->steps,
        .step_count = program->summary.step_count,
        .native = program->summary.native,
        .frame_bytes = program->summary.frame_bytes,
        .launches = 1,
        .group_cycle_limit = GROUP_CYCLE_LIMIT,
        .shared_cache_bytes = machine_l2_bytes(machine),
        .cache_set_bytes = machine_l2_set_bytes(machine),
        .cache_gives_way = true,
        .bank_bytes = machine->scratchpad.bank_bytes,
        .on_end = invocation_conclude,
    };
    add_sites(invocation);
    add_objects(invocation, program);
    costs_settle(invocation);
    return invocation;
}
