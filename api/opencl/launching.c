#include "api/opencl/launching.h"

#include "api/opencl/tracing.h"
#include "models/plan/build.h"
#include "sim/arithmetic.h"

#include <stdio.h>

typedef struct {
    Work work;
    KernelCall call;
    GPtrArray *code;    // its program's kernels
    GPtrArray *buffers; // which it holds
    Launch *launch;     // once it has its clusters
    GError *refusal;    // or why it cannot start
} Launching;

static GQueue *by_cluster; // those that have it or wait for it
static GList *running;
static int unfinished;

int launching_unfinished(void) {
    return unfinished;
}

bool launching_uses_cluster(int cluster) {
    return by_cluster && by_cluster[cluster].length;
}

static bool note_ends(void *unused, GError **error) {
    (void)unused, (void)error;
    for (GList *link = running, *next; link; link = next) {
        Launching *launching = link->data;
        next = link->next;
        if (!launching->launch->has_ended)
            continue;
        running = g_list_delete_link(running, link);
        commands_note_end(&launching->work);
    }
    return true;
}

// The plan is made only now, because it is large and a queue may be long.
static void start(Launching *launching) {
    KernelCall *call = &launching->call;
    Runtime *runtime = driver.runtime;
    call->reserved_bytes = runtime_reserved_bytes(runtime, call->first_cluster, call->clusters);
    g_autoptr(ts_plan) plan = kernel_call_plan(call, driver.machine, &launching->refusal);
    Cycle first_cycle = driver_now() + MAX(driver.machine->host.launch_cycles, 1);
    if (!plan ||
        !(launching->launch = runtime_launch(runtime, plan, first_cycle, &launching->refusal))) {
        commands_note_end(&launching->work);
        return;
    }
    launching->launch->label = call->program->summary.entry;
    launching->work.start = &launching->launch->start;
    running = g_list_append(running, launching);
}

static void start_if_first(Launching *launching) {
    if (!launching || launching->launch || launching->refusal)
        return;
    for (int i = 0; i < launching->call.clusters; i++)
        if (g_queue_peek_head(&by_cluster[launching->call.first_cluster + i]) != launching)
            return;
    start(launching);
}

static void submit(Work *work) {
    Launching *launching = CONTAINER_OF(work, Launching, work);
    if (!by_cluster) {
        by_cluster = g_new0(GQueue, (size_t)driver.machine->clusters);
        driver.runtime->on_end = note_ends;
    }
    for (int i = 0; i < launching->call.clusters; i++)
        g_queue_push_tail(&by_cluster[launching->call.first_cluster + i], launching);
    start_if_first(launching);
}

static void hand_clusters_on(const KernelCall *call) {
    GQueue *queues = &by_cluster[call->first_cluster];
    for (int i = 0; i < call->clusters; i++)
        g_queue_pop_head(&queues[i]);
    for (int i = 0; i < call->clusters; i++)
        start_if_first(g_queue_peek_head(&queues[i]));
}

// Each once, however often the kernel runs.
static void print_notes(const GPtrArray *notes) {
    static GHashTable *printed;
    if (!printed)
        printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < notes->len; i++)
        if (g_hash_table_add(printed, g_strdup(notes->pdata[i])))
            callbacks_explain(NULL, 0, "%s", (const char *)notes->pdata[i]);
}

static void report_end(const Launching *launching) {
    const KernelCall *call = &launching->call;
    const Launch *launch = launching->launch;
    cl_event event = launching->work.event;
    event->start = MIN(launch->start, launch->end);
    event->end = launch->end;
    const char *printed = kernel_call_printed(launch->plan);
    if (*printed) {
        fputs(printed, stdout);
        fflush(stdout);
    }
    print_notes(launch->plan->notes);
    if (!launch->fault)
        ledger_add_launch(&driver.ledger, launch->plan->profile, launch->end);
    g_autofree char *track = g_strdup_printf("kernels on clusters %d-%d", call->first_cluster,
                                             call->first_cluster + call->clusters - 1);
    tracing_add_command((HostSpan){track, "kernel", launch->label, event->start, event->end, NULL});
}

static cl_int report_failure(const Launching *launching, const char *message) {
    ledger_add_fault(&driver.ledger, message, driver_now());
    return callbacks_explain(launching->work.event->context, CL_OUT_OF_RESOURCES, "%s", message);
}

static cl_int conclude(Work *work) {
    Launching *launching = CONTAINER_OF(work, Launching, work);
    Launch *launch = launching->launch;
    cl_int status = CL_COMPLETE;
    if (!launch) {
        status = report_failure(launching, launching->refusal->message);
    } else {
        report_end(launching);
        if (launch->fault) {
            g_autofree char *message =
                g_strdup_printf("kernel %s has failed: %s", launch->label, launch->fault->message);
            status = report_failure(launching, message);
        }
        runtime_discard(driver.runtime, launch);
    }
    hand_clusters_on(&launching->call);
    return status;
}

static void free_launching(Work *work) {
    Launching *launching = CONTAINER_OF(work, Launching, work);
    g_free((void *)launching->call.slots);
    g_free((void *)launching->call.pointees);
    g_ptr_array_unref(launching->code);
    g_ptr_array_unref(launching->buffers);
    g_clear_error(&launching->refusal);
    g_free(launching);
    unfinished--;
}

// Memory that the program lends only for reading may be such that a write would kill it.
static Pointee pointee_of(cl_mem buffer) {
    bool is_protected = buffer->flags & CL_MEM_READ_ONLY && buffer->flags & CL_MEM_USE_HOST_PTR;
    return (Pointee){buffer->memory, (int64_t)buffer->offset, (int64_t)buffer->bytes, is_protected};
}

static Pointee *take_pointees(cl_kernel kernel, GPtrArray *held) {
    guint count = kernel->code->summary.parameters->len;
    Pointee *pointees = g_new(Pointee, count);
    for (guint i = 0; i < count; i++) {
        cl_mem buffer = kernel->arguments[i].buffer;
        pointees[i] = buffer ? pointee_of(buffer)
                             : (Pointee){.bytes = (int64_t)kernel->arguments[i].local_bytes};
        if (buffer)
            g_ptr_array_add(held, handle_hold(buffer));
    }
    return pointees;
}

Work *launching_new(cl_kernel kernel, cl_device_id device, KernelCall call) {
    GPtrArray *buffers = g_ptr_array_new_with_free_func(handle_let_go);
    call.program = kernel->code;
    call.slots =
        g_memdup2(kernel->slots, (size_t)kernel->code->summary.slot_count * sizeof *kernel->slots);
    call.pointees = take_pointees(kernel, buffers);
    call.invalidates = kernel->invalidates;
    call.flushes = kernel->flushes;
    call.first_cluster = device->first_cluster;
    call.clusters = device->clusters;
    call.cache_bytes = device->cache_bytes;
    call.group_cycle_limit = driver.setup.max_cycles ? driver.setup.max_cycles : GROUP_CYCLE_LIMIT;

    Launching *launching = g_new(Launching, 1);
    *launching = (Launching){{submit, conclude, .free = free_launching},
                             call,
                             g_ptr_array_ref(kernel->program->kernels),
                             .buffers = buffers};
    unfinished++;
    return &launching->work;
}
