#include "study/partition/partition.h"

#include "sim/config/format.h"

static json_t *objects_to_json(const Program *program) {
    json_t *objects = json_array();
    for (int i = 0; i < program->object_count; i++) {
        const DataObject *object = &program->objects[i];
        json_array_append_new(objects, json_pack("{ss ss sI si sb}", "name", object->name, "kind",
                                                 object->kind, "bytes", (json_int_t)object->bytes,
                                                 "group", object->group, "used",
                                                 object->group < program->used_group_count));
    }
    return objects;
}

double partition_relative_speed(const Comparison *comparison, const Partition *partition) {
    int64_t baseline = comparison->strategies[STRATEGY_UNIFIED].assignment->cycles;
    int64_t cycles = partition->assignment->cycles;
    return cycles ? (double)baseline / (double)cycles : 1;
}

static json_t *partition_to_json(const Program *program, const Comparison *comparison,
                                 const Partition *partition) {
    json_t *json = json_pack("{sI sf sI}", "cycles", (json_int_t)partition->assignment->cycles,
                             "relative", partition_relative_speed(comparison, partition), "moves",
                             (json_int_t)partition->assignment->moves);
    if (!partition->homes)
        return json;
    json_t *bytes = json_array(), *placement = json_object();
    for (int i = 0; i < comparison->storage.clusters; i++)
        json_array_append_new(
            bytes, json_integer(homes_bytes_in(&comparison->storage, partition->homes, i)));
    for (int i = 0; i < program->object_count; i++)
        json_object_set_new(placement, program->objects[i].name,
                            json_integer(partition->homes[program->objects[i].group]));
    json_object_set_new(json, "bytes", bytes);
    json_object_set_new(json, "placement", placement);
    return json;
}

// The fastest first, and among equals the most even.
static int compare_placements(const void *left, const void *right, void *storage) {
    const Partition *a = left, *b = right;
    int64_t difference = a->assignment->cycles - b->assignment->cycles;
    if (difference == 0)
        difference = homes_fullest(storage, a->homes) - homes_fullest(storage, b->homes);
    return (difference > 0) - (difference < 0);
}

static void add_comparison(json_t *report, const Program *program, const Comparison *comparison) {
    json_t *strategies = json_object(), *placements = json_array();
    for (Strategy i = 0; i < STRATEGY_COUNT; i++)
        json_object_set_new(strategies, strategy_name(i),
                            partition_to_json(program, comparison, &comparison->strategies[i]));

    for (guint i = 0; i < comparison->placements->len; i++)
        json_array_append_new(
            placements, partition_to_json(program, comparison,
                                          &g_array_index(comparison->placements, Partition, i)));
    json_object_set_new(report, "strategies", strategies);
    json_object_set_new(report, "placements", placements);
}

PartitionReport *partition_report(const char *path, const Target *target, double seconds,
                                  GError **error) {
    g_autoptr(Profile) profile = profile_new(path, target->memory_bytes, seconds, error);
    if (!profile)
        return NULL;
    g_autoptr(PartitionReport) report = g_new(PartitionReport, 1);
    *report = (PartitionReport){g_filename_display_basename(path), *target, profile->exit_status,
                                .program = program_new(profile)};
    Comparison *comparison = report->comparison =
        strategies_compare(report->program, &report->target, error);
    if (!comparison) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_array_sort_with_data(comparison->placements, compare_placements, &comparison->storage);
    return g_steal_pointer(&report);
}

void partition_report_free(PartitionReport *report) {
    g_clear_pointer(&report->comparison, comparison_free);
    program_free(report->program);
    g_free(report->name);
    g_free(report);
}

json_t *partition_report_to_json(const PartitionReport *report) {
    const Program *program = report->program;
    const Target *target = &report->target;
    json_t *calls = json_object();
    for (guint i = 0; i < program->library_calls->len; i++) {
        LibraryCall call = g_array_index(program->library_calls, LibraryCall, i);
        json_object_set_new(calls, call.name, json_integer(call.count));
    }
    json_t *json = json_pack(
        "{si ss si si sI sf si si si sI so so}", "format", FORMAT_VERSION, "program", report->name,
        "clusters", target->clusters, "move_cycles", target->move_cycles, "memory_bytes",
        (json_int_t)target->memory_bytes, "balance", target->balance, "exit_status",
        report->exit_status, "regions", program->region_count, "operations",
        program->operation_count, "operations_executed", (json_int_t)program->executed,
        "library_calls", calls, "objects", objects_to_json(program));
    add_comparison(json, program, report->comparison);
    return json;
}
