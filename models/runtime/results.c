#include "models/runtime/results.h"

#include <string.h>

static Cycle on_path(const ts_task *task, Cause cause) {
    return task->core.spent[cause] + task->inherited[cause];
}

// Without channels this is the task's end. With them, the tasks that wait for one another go at the
// pace of the one that waits least.
static Cycle own_time(const ts_task *task) {
    return task->core.now - on_path(task, CAUSE_RECEIVE) - on_path(task, CAUSE_SEND);
}

static void find_critical_path(const Launch *launch, Cycle path[CAUSE_COUNT]) {
    const GPtrArray *tasks = launch->plan->tasks;
    const ts_task *slowest = tasks->pdata[0];
    for (guint i = 1; i < tasks->len; i++)
        if (own_time(tasks->pdata[i]) > own_time(slowest))
            slowest = tasks->pdata[i];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        path[cause] = on_path(slowest, cause);
    // After it has ended, its last tokens are still on their way through the others.
    path[CAUSE_SEND] += launch->end - slowest->core.now;
}

void launch_results_add(LaunchResults *sum, const LaunchResults *more) {
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        sum->spent[cause] += more->spent[cause];
        sum->critical_path[cause] += more->critical_path[cause];
    }
    sum->operations += more->operations;
    sum->saturations += more->saturations;
    sum->matrix_peak = MAX(sum->matrix_peak, more->matrix_peak);
    sum->copies += more->copies;
    sum->traffic.copied_bytes += more->traffic.copied_bytes;
    sum->traffic.ddr_read_bytes += more->traffic.ddr_read_bytes;
    sum->traffic.ddr_written_bytes += more->traffic.ddr_written_bytes;
    sum->traffic.remote_bytes += more->traffic.remote_bytes;
}

LaunchResults launch_results(const Launch *launch) {
    LaunchResults results = {0};
    for (guint i = 0; i < launch->plan->tasks->len; i++) {
        const ts_task *task = launch->plan->tasks->pdata[i];
        LaunchResults own = {.operations = task->operations,
                             .copies = task->copies_started,
                             .saturations = task->saturations,
                             .matrix_peak = task->matrix_peak,
                             .traffic = task->traffic};
        memcpy(own.spent, task->core.spent, sizeof own.spent);
        launch_results_add(&results, &own);
    }
    find_critical_path(launch, results.critical_path);
    return results;
}

static GArray *pes_of(const Runtime *runtime) {
    int64_t per_cluster = runtime->machine->pes_per_cluster;
    int64_t count = runtime->machine->clusters * per_cluster;
    g_autofree PeResults *all = g_new0(PeResults, (size_t)count);
    g_autofree bool *is_used = g_new0(bool, (size_t)count);
    for (guint i = 0; i < runtime->engine->tasks->len; i++) {
        const ts_task *task = runtime_task_at(runtime, i);
        if (pe_is_on_port(task))
            continue;
        int64_t index = task->cluster * per_cluster + task->pe;
        PeResults *pe = &all[index];
        if (!is_used[index])
            *pe = (PeResults){task->cluster, task->pe, task->def.role,
                              .cycles[CAUSE_IDLE] = runtime->engine->end};
        is_used[index] = true;
        pe->role = MIN(pe->role, task->def.role);
        // A PE is idle whenever it has no task, whatever its tasks' counters say.
        pe->cycles[CAUSE_IDLE] -= task->core.now - task->plan->launch->start;
        for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
            pe->cycles[cause] += task->core.spent[cause];
    }
    GArray *pes = g_array_new(false, false, sizeof(PeResults));
    for (int64_t index = 0; index < count; index++)
        if (is_used[index])
            g_array_append_val(pes, all[index]);
    return pes;
}

static int compare_resources(const void *a, const void *b) {
    const ResourceResults *left = a, *right = b;
    int order = strcmp(left->kind, right->kind);
    return order ? order : strverscmp(left->name, right->name);
}

static void clear_resource(void *resource) {
    g_free(((ResourceResults *)resource)->name);
}

// Sorted, because parts are made when they are first used, in an order that depends on the engine.
static GArray *resources_of(const Engine *engine) {
    GArray *resources = g_array_new(false, false, sizeof(ResourceResults));
    g_array_set_clear_func(resources, clear_resource);
    for (guint i = 0; i < engine->resources->len; i++) {
        const Resource *resource = engine->resources->pdata[i];
        double busy = resource_busy_cycles(resource);
        if (busy == 0)
            continue;
        ResourceResults results = {g_strdup(resource->name), resource->kind, resource->bytes,
                                   busy / (double)engine->end};
        g_array_append_val(resources, results);
    }
    g_array_sort(resources, compare_resources);
    return resources;
}

static DramResults dram_of(const Ddr *ddr, Cycle cycles) {
    DramCounts counts = ddr_counts(ddr);
    return (DramResults){ddr->controllers != NULL, counts.activates, counts.row_hits,
                         counts.row_misses, ddr_row_wait_cycles(ddr) / (double)MAX(cycles, 1)};
}

RuntimeResults runtime_results(const Runtime *runtime) {
    const Chip *chip = runtime->chip;
    return (RuntimeResults){
        .cycles = runtime->engine->end,
        .pes = pes_of(runtime),
        .resources = resources_of(runtime->engine),
        .bytes = {chip->ddr.read_bytes, chip->ddr.written_bytes, chip_network_bytes(chip),
                  chip_scratchpad_peak_bytes(chip)},
        .dram = dram_of(&chip->ddr, runtime->engine->end),
        .host = runtime->host,
    };
}

void runtime_results_clear(RuntimeResults *results) {
    g_array_unref(results->pes);
    g_array_unref(results->resources);
}
