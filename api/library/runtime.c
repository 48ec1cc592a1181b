// The runtimes of libtilesim.h: buffers, a queue of launches, and the clock.
#include "api/host_state.h"
#include "api/library/arrays.h"
#include "api/library/launch_order.h"
#include "models/machine/read.h"
#include "sim/config/format.h"
#include "sim/config/yaml.h"
#include "sim/helper.h"
#include "study/experiment/fault_json.h"
#include "study/experiment/report_json.h"
#include "study/experiment/stage/catalogue.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Each call starts with this, and fails at once after a fault.
static bool can_go_on(tilesim_runtime *runtime) {
    g_clear_error(&runtime->error);
    if (runtime->fault)
        runtime->error = g_error_copy(runtime->fault);
    return !runtime->fault;
}

static bool expect_idle(tilesim_runtime *runtime, const char *what) {
    return !tilesim_pending(runtime) ||
           error_set(&runtime->error, STATUS_BAD_INPUT,
                     "%s only when every launch has ended (call tilesim_finish first)", what);
}

// ---- The queue ----

static bool start(tilesim_runtime *runtime, QueuedLaunch *queued, Cycle cycle, GError **error) {
    if (!queued_launch_start(queued, cycle, error))
        return false;
    g_ptr_array_add(runtime->running, queued);
    return true;
}

static bool conclude(tilesim_runtime *runtime, QueuedLaunch *queued, GError **error) {
    json_t *entry = queued_launch_conclude(queued, error);
    if (!entry)
        return false;
    json_array_append_new(runtime->ended, entry);
    const CheckResults *check = &queued->stage->tally.check;
    if (check_has_failed(check) && !runtime->error)
        error_set(&runtime->error, STATUS_CHECK_FAILED,
                  "the result of %s is wrong: %s is %.9g, and should be %.9g", queued->stage->name,
                  check->first.place, check->first.got, check->first.expected);
    return true;
}

// As in a pipeline, PEs hear that a launch has ended as they would at a barrier.
static bool carry_on(void *context, GError **error) {
    tilesim_runtime *runtime = context;
    Cycle next = engine_now(runtime->runtime->engine);
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    for (guint i = 0; i < runtime->running->len;) {
        QueuedLaunch *queued = runtime->running->pdata[i];
        if (!queued->launch->has_ended) {
            i++;
            continue;
        }
        next = MAX(next, queued->launch->end + runtime->machine->barrier_cycles);
        if (!conclude(runtime, queued, error))
            return false;
        launch_order_remove(queued, ready);
        g_ptr_array_remove_index(runtime->running, i);
        g_hash_table_remove(runtime->pending, queued);
    }
    for (guint i = 0; i < ready->len; i++)
        if (!start(runtime, ready->pdata[i], next, error))
            return false;
    return true;
}

// The present cycle is over, once the chip has run in it.
static Cycle first_free_cycle(const tilesim_runtime *runtime) {
    if (!runtime->has_run)
        return runtime->now;
    Cycle after_last_event = engine_now(runtime->runtime->engine) + 1;
    return MAX(tilesim_pending(runtime) ? runtime->now + 1 : runtime->now, after_last_event);
}

bool tilesim_launch(tilesim_runtime *runtime, const char *stage, const tilesim_binding *inputs,
                    const tilesim_binding *outputs) {
    WITH_DEFAULT_HOST_STATE;
    if (!can_go_on(runtime))
        return false;
    g_autoptr(QueuedLaunch) queued =
        queued_launch_new(runtime, stage ? stage : "{}", inputs, outputs, &runtime->error);
    if (!queued)
        return false;
    g_autoptr(GList) predecessors = launch_order_predecessors(queued);
    if (!predecessors && !start(runtime, queued, first_free_cycle(runtime), &runtime->error))
        return false;
    launch_order_add(queued, predecessors);
    g_hash_table_add(runtime->pending, g_steal_pointer(&queued));
    runtime->launch_count++;
    return true;
}

static bool simulate(tilesim_runtime *runtime, Cycle cycle) {
    WITH_DEFAULT_HOST_STATE;
    runtime->has_run |= tilesim_pending(runtime) > 0;
    if (runtime_run_until(runtime->runtime, cycle, &runtime->fault) == ENGINE_FAILED)
        return can_go_on(runtime);
    runtime->now = MAX(runtime->now, cycle == CYCLE_NEVER ? runtime->runtime->engine->end : cycle);
    return !runtime->error;
}

bool tilesim_run_until(tilesim_runtime *runtime, int64_t cycle) {
    if (!can_go_on(runtime))
        return false;
    if (cycle >= CYCLE_LIMIT)
        return error_set(&runtime->error, STATUS_BAD_INPUT,
                         "cycle %" PRId64 " is past the limit of %" PRId64
                         " (tilesim_finish runs to the end)",
                         cycle, CYCLE_LIMIT);
    return cycle <= runtime->now || simulate(runtime, cycle);
}

bool tilesim_finish(tilesim_runtime *runtime) {
    return can_go_on(runtime) && simulate(runtime, CYCLE_NEVER);
}

int64_t tilesim_now(const tilesim_runtime *runtime) {
    return runtime->now;
}

int tilesim_pending(const tilesim_runtime *runtime) {
    return (int)g_hash_table_size(runtime->pending);
}

// ---- Buffers ----

static void free_handle(void *handle) {
    g_hash_table_unref(((tilesim_buffer *)handle)->readers);
    g_free(handle);
}

static ts_buffer *allocate(tilesim_runtime *runtime, BufferDef def, int cluster) {
    const Machine *machine = runtime->machine;
    if (cluster == TILESIM_IN_DDR)
        return runtime_allocate(runtime->runtime, def, &runtime->error);
    if (cluster < 0 || cluster >= machine->clusters)
        error_set(&runtime->error, STATUS_BAD_INPUT,
                  "buffer '%s' asks for cluster %d, but there are only 0 to %" PRId64, def.name,
                  cluster, machine->clusters - 1);
    else if (!machine->scratchpad.banks || !machine->dma.threads)
        error_set(&runtime->error, STATUS_BAD_INPUT, "the tiles of machine %s share no scratchpad",
                  machine->name);
    else if (expect_idle(runtime, "a scratchpad can be given a buffer"))
        return runtime_allocate_in_scratchpad(runtime->runtime, def, cluster, &runtime->error);
    return NULL;
}

tilesim_buffer *tilesim_allocate(tilesim_runtime *runtime, const tilesim_array *like, int cluster) {
    WITH_DEFAULT_HOST_STATE;
    Tensor tensor;
    if (!can_go_on(runtime) || !array_as_tensor(like, &tensor, &runtime->error))
        return NULL;
    BufferDef def = {g_intern_string(like->name ? like->name : "buffer"), tensor.type,
                     .bytes = shape_words(&tensor.shape) * tensor.type.bytes};
    if (!def.bytes) {
        error_set(&runtime->error, STATUS_BAD_INPUT, "buffer '%s' has no elements", def.name);
        return NULL;
    }
    tilesim_buffer buffer = {runtime, allocate(runtime, def, cluster), .shape = tensor.shape};
    if (!buffer.buffer)
        return NULL;
    if (like->data)
        runtime_write(runtime->runtime, buffer.buffer, 0, like->data, def.bytes);
    buffer.readers = g_hash_table_new(NULL, NULL);
    tilesim_buffer *handle = g_memdup2(&buffer, sizeof buffer);
    g_hash_table_add(runtime->buffers, handle);
    return handle;
}

// With NULL, the status is still that of the allocation that failed.
static bool expect_unused(const tilesim_buffer *buffer) {
    if (!buffer || !can_go_on(buffer->owner))
        return false;
    return !launch_order_is_needed(buffer) ||
           error_set(&buffer->owner->error, STATUS_BAD_INPUT,
                     "buffer '%s' is in use by a launch that has not ended (call tilesim_finish "
                     "first)",
                     buffer->buffer->name);
}

bool tilesim_write(tilesim_buffer *buffer, const void *data) {
    if (!expect_unused(buffer))
        return false;
    runtime_write(buffer->owner->runtime, buffer->buffer, 0, data, buffer->buffer->bytes);
    return true;
}

bool tilesim_read(tilesim_buffer *buffer, void *data) {
    if (!expect_unused(buffer))
        return false;
    runtime_read(buffer->owner->runtime, buffer->buffer, 0, data, buffer->buffer->bytes);
    return true;
}

bool tilesim_release(tilesim_buffer *buffer) {
    if (!expect_unused(buffer))
        return false;
    runtime_free_buffer(buffer->owner->runtime, buffer->buffer);
    g_hash_table_remove(buffer->owner->buffers, buffer);
    return true;
}

// ---- The runtime itself ----

static Machine *read_machine(const char *text, GError **error) {
    g_autoptr(Node) node = yaml_read_unsaved(text, strlen(text), "<machine>", error);
    g_autoptr(Machine) machine = node ? machine_read(node, error) : NULL;
    if (!machine || machine->clusters)
        return g_steal_pointer(&machine);
    mark_fail(node->mark, error,
              "a runtime needs a machine of a fixed size, such as {base: %s, clusters: 16}",
              machine->name);
    return NULL;
}

tilesim_runtime *tilesim_runtime_new(const char *machine) {
    WITH_DEFAULT_HOST_STATE;
    // A C kernel must find the ts_ functions, even if the caller has loaded this library privately.
    dlopen(helper_own_library(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    tilesim_runtime *runtime = g_new(tilesim_runtime, 1);
    *runtime = (tilesim_runtime){
        .buffers = g_hash_table_new_full(NULL, NULL, free_handle, NULL),
        .pending = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)queued_launch_free, NULL),
        .running = g_ptr_array_new(),
        .profiles = json_array(),
        .ended = json_array(),
        .notes = json_array(),
        .stage_maps = g_ptr_array_new_with_free_func((GDestroyNotify)node_free),
        .kernels = g_ptr_array_new_with_free_func((GDestroyNotify)catalogue_release),
    };
    runtime->machine = read_machine(machine ? machine : "", &runtime->fault);
    if (can_go_on(runtime)) {
        runtime->runtime = runtime_new(runtime->machine, (EngineOptions){0});
        runtime->last_in_cluster = g_new0(QueuedLaunch *, (size_t)runtime->machine->clusters);
        runtime->runtime->on_end = carry_on;
        runtime->runtime->context = runtime;
    }
    return runtime;
}

void tilesim_runtime_free(tilesim_runtime *runtime) {
    if (!runtime)
        return;
    g_clear_pointer(&runtime->runtime, runtime_free);
    g_hash_table_unref(runtime->pending);
    g_ptr_array_unref(runtime->running);
    g_free(runtime->last_in_cluster);
    g_ptr_array_unref(runtime->kernels);
    g_ptr_array_unref(runtime->stage_maps);
    g_hash_table_unref(runtime->buffers);
    g_clear_pointer(&runtime->machine, machine_free);
    json_decref(runtime->ended);
    json_decref(runtime->profiles);
    json_decref(runtime->notes);
    g_clear_error(&runtime->error);
    g_clear_error(&runtime->fault);
    free(runtime->json);
    g_free(runtime);
}

tilesim_status tilesim_runtime_status(const tilesim_runtime *runtime) {
    const GError *error = runtime->error;
    return error ? (tilesim_status){error->code, error->message} : (tilesim_status){0};
}

static json_t *results_to_json(const tilesim_runtime *runtime) {
    RuntimeResults chip = runtime_results(runtime->runtime);
    json_t *json =
        OBJECT({"format", json_integer(FORMAT_VERSION)}, {"version", json_string(TILESIM_VERSION)},
               {"cycles", json_integer(chip.cycles)},
               {"seconds", json_real(machine_seconds(runtime->machine, chip.cycles))},
               {"stages", json_incref(runtime->ended)}, {"profile", json_incref(runtime->profiles)},
               {"pes", pes_to_json(chip.pes)}, {"resources", resources_to_json(chip.resources)},
               {"notes", json_incref(runtime->notes)});
    runtime_results_clear(&chip);
    return json;
}

const char *tilesim_runtime_json(tilesim_runtime *runtime) {
    WITH_DEFAULT_HOST_STATE;
    g_autoptr(json_t) json = NULL;
    if (!can_go_on(runtime))
        json = fault_to_json(runtime->fault, runtime->runtime);
    else if (expect_idle(runtime, "the chip's results are known"))
        json = results_to_json(runtime);
    free(runtime->json);
    return runtime->json = json ? json_dumps(json, REPORT_JSON_FLAGS) : NULL;
}
