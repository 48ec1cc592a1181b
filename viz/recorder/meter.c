#include "viz/recorder/meter.h"

#include "sim/arithmetic.h"

#include <math.h>

typedef struct {
    TileTotals totals;
    // A task stops at the end of its first span that passes the cycle aimed at.
    Cause last_cause;
    Cycle last_end;
    int64_t finished_operations;
} Tile;

// A use of a part. What lies past the cycle aimed at is kept for later.
typedef struct {
    guint part;
    double start, end, bytes;
} Use;

struct Meter {
    Watcher watcher, *next;
    Run *run;
    TaskLabels *labels;
    History *history;
    double aim;
    Tile *tiles;
    GPtrArray *running; // the tasks that had not finished at the last reading
    guint known_tasks;
    GArray *totals;       // of PartTotals
    GArray *part_of;      // of guint, by the resource's id
    GHashTable *channels; // from a pair of tiles to 1 more than its part
    GArray *pending;      // of Use
};

static guint add_part(Meter *meter, Part part) {
    g_array_append_val(meter->history->parts, part);
    g_array_set_size(meter->totals, meter->history->parts->len);
    meter->history->links += part.kind == PART_LINK;
    return meter->totals->len - 1;
}

static void add_new_resources(Meter *meter) {
    const GPtrArray *resources = meter->run->runtime->engine->resources;
    while (meter->part_of->len < resources->len) {
        const Resource *resource = resources->pdata[meter->part_of->len];
        guint part = add_part(meter, (Part){resource->name, labels_part_kind(resource),
                                            resource->from, resource->to});
        g_array_append_val(meter->part_of, part);
    }
}

static void count_use(Meter *meter, Use use) {
    PartTotals *totals = &g_array_index(meter->totals, PartTotals, use.part);
    if (use.end <= meter->aim) {
        totals->busy_cycles += use.end - use.start;
        totals->bytes += use.bytes;
        return;
    }
    if (use.start < meter->aim) {
        double bytes = use.bytes * (meter->aim - use.start) / (use.end - use.start);
        totals->busy_cycles += meter->aim - use.start;
        totals->bytes += bytes;
        use = (Use){use.part, meter->aim, use.end, use.bytes - bytes};
    }
    g_array_append_val(meter->pending, use);
}

static void hear_task(Watcher *watcher, const Task *task, Cause cause, Cycle start, Cycle end) {
    Meter *meter = CONTAINER_OF(watcher, Meter, watcher);
    const TaskLabel *label = labels_of_task(meter->labels, task);
    Tile *tile = &meter->tiles[label->tile];
    tile->totals.spent[cause] += end - start;
    tile->last_cause = cause;
    tile->last_end = end;
    if (meter->next)
        meter->next->task_span(meter->next, task, cause, start, end);
}

static void hear_resource(Watcher *watcher, const Resource *resource, double start, double end,
                          int64_t bytes) {
    Meter *meter = CONTAINER_OF(watcher, Meter, watcher);
    if ((guint)resource->id >= meter->part_of->len)
        add_new_resources(meter);
    count_use(meter,
              (Use){g_array_index(meter->part_of, guint, resource->id), start, end, (double)bytes});
    if (meter->next)
        meter->next->resource_span(meter->next, resource, start, end, bytes);
}

static void hear_token(Watcher *watcher, const Task *sender, const Task *receiver, int64_t bytes) {
    Meter *meter = CONTAINER_OF(watcher, Meter, watcher);
    const TaskLabel *from = labels_of_task(meter->labels, sender),
                    *to = labels_of_task(meter->labels, receiver);
    void *key = GSIZE_TO_POINTER((size_t)from->tile * MACHINE_MAX_TILES + (size_t)to->tile);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(meter->channels, key));
    if (!number) {
        number = 1 + add_part(meter, (Part){"channel", PART_CHANNEL, from->tile, to->tile});
        g_hash_table_insert(meter->channels, key, GUINT_TO_POINTER(number));
    }
    count_use(meter, (Use){number - 1, (double)sender->now, (double)sender->now, (double)bytes});
}

static void hear_tracepoint(Watcher *watcher, const Task *task, const Tracepoint *point) {
    Watcher *next = CONTAINER_OF(watcher, Meter, watcher)->next;
    if (next && next->tracepoint)
        next->tracepoint(next, task, point);
}

Meter *meter_new(Run *run, TaskLabels *labels, History *history) {
    Meter *meter = g_new(Meter, 1);
    *meter = (Meter){
        .watcher = {hear_task, hear_resource, hear_token, hear_tracepoint},
        .next = run->runtime->engine->options.watcher,
        .run = run,
        .labels = labels,
        .history = history,
        .tiles = g_new0(Tile, (size_t)history_tiles(history)),
        .running = g_ptr_array_new(),
        .totals = g_array_new(false, true, sizeof(PartTotals)),
        .part_of = g_array_new(false, false, sizeof(guint)),
        .channels = g_hash_table_new(NULL, NULL),
        .pending = g_array_new(false, false, sizeof(Use)),
    };
    run->runtime->engine->options.watcher = &meter->watcher;
    return meter;
}

void meter_free(Meter *meter) {
    meter->run->runtime->engine->options.watcher = meter->next;
    g_free(meter->tiles);
    g_ptr_array_unref(meter->running);
    g_array_unref(meter->totals);
    g_array_unref(meter->part_of);
    g_hash_table_unref(meter->channels);
    g_array_unref(meter->pending);
    g_free(meter);
}

void meter_aim(Meter *meter, Cycle cycle) {
    meter->aim = (double)cycle;
    g_autoptr(GArray) uses = meter->pending;
    meter->pending = g_array_sized_new(false, false, sizeof(Use), uses->len);
    for (guint i = 0; i < uses->len; i++)
        count_use(meter, g_array_index(uses, Use, i));
}

static void extend_stage(History *history, const char *name, Cycle start, Cycle end) {
    for (guint i = history->stages->len; i-- > 0;) {
        StageSpan *span = &g_array_index(history->stages, StageSpan, i);
        if (span->name != name)
            continue;
        if (span->end < start)
            break;
        span->end = end;
        return;
    }
    g_array_append_val(history->stages, ((StageSpan){name, start, end}));
}

// Adds what only the tasks can tell: the waits that have not ended, and their operations.
static void read_tasks(Meter *meter, Record *record, int64_t *operations) {
    History *history = meter->history;
    Cycle since = history->records->len ? history_end(history) : 0;
    const char *stage = NULL;
    guint kept = 0;
    for (guint i = 0; i < meter->running->len; i++) {
        Task *task = meter->running->pdata[i];
        const TaskLabel *label = labels_of_task(meter->labels, task);
        Tile *tile = &meter->tiles[label->tile];
        int64_t executed = CONTAINER_OF(task, ts_task, core)->operations;
        record->tiles[label->tile].label = tile->totals.label = label;
        if (label->stage != stage)
            extend_stage(history, stage = label->stage, since, record->cycle);
        if (task->finished) {
            tile->finished_operations += executed;
            continue;
        }
        meter->running->pdata[kept++] = task;
        operations[label->tile] += executed;
        if (task->now < record->cycle)
            record->tiles[label->tile].spent[task->waiting_for] += record->cycle - task->now;
    }
    g_ptr_array_set_size(meter->running, (gint)kept);
}

static void read_tiles(Meter *meter, Record *record) {
    int count = history_tiles(meter->history);
    for (int i = 0; i < count; i++) {
        const Tile *tile = &meter->tiles[i];
        record->tiles[i] = tile->totals;
        record->tiles[i].spent[tile->last_cause] -= MAX(tile->last_end - record->cycle, 0);
    }
    g_autofree int64_t *operations = g_new0(int64_t, (size_t)count);
    read_tasks(meter, record, operations);
    for (int i = 0; i < count; i++) {
        const Cycle *spent = record->tiles[i].spent;
        for (Cause cause = 0; cause < CAUSE_IDLE; cause++)
            record->sums.spent[cause] += (double)spent[cause];
        // A task counts a long operation when it begins it.
        record->sums.operations +=
            fmin((double)(operations[i] + meter->tiles[i].finished_operations),
                 (double)spent[CAUSE_COMPUTE] * meter->history->peak_operations);
    }
}

Record *meter_read(Meter *meter, Cycle cycle) {
    const Chip *chip = meter->run->runtime->chip;
    const GPtrArray *tasks = meter->run->runtime->engine->tasks;
    while (meter->known_tasks < tasks->len)
        g_ptr_array_add(meter->running, tasks->pdata[meter->known_tasks++]);
    add_new_resources(meter);
    Record *record = history_new_record(meter->history);
    record->cycle = cycle;
    read_tiles(meter, record);
    for (guint i = 0; i < record->part_count; i++) {
        PartKind kind = history_part(meter->history, i)->kind;
        record->parts[i] = g_array_index(meter->totals, PartTotals, i);
        record->sums.ddr_busy_cycles += kind == PART_DDR ? record->parts[i].busy_cycles : 0;
        record->sums.link_busy_cycles += kind == PART_LINK ? record->parts[i].busy_cycles : 0;
    }
    for (int i = 0; i < meter->history->clusters - meter->history->edge_ports; i++)
        record->scratchpad_bytes[i] = chip->scratchpads[i].space.used_bytes;
    record->ddr_read_bytes = chip->ddr.read_bytes;
    record->ddr_written_bytes = chip->ddr.written_bytes;
    return record;
}
