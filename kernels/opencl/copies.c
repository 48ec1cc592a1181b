// Asynchronous copies. The last item of a group to reach one hands it to the DMA engine, and each
// item must leave its memory alone from its own call until the wait.
#include "kernels/opencl/team.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_TRANSFERS = 4096 };

typedef struct {
    Object *object;
    DeviceExtent extent;
    int64_t span_bytes; // from its first byte to its last
} Side;

struct Transfer {
    Transfer *next;
    Side to, from;
    int64_t site, event;
    int64_t serial;   // among its group's copies, from 1; 0 for an item's own
    int64_t arrivals; // the items that have called it
    Worker *issuer;
    ts_dma copy;
    bool is_ending;
};

static bool touches(const Side *side, const Object *object, const DeviceExtent *extent) {
    int64_t span = extent->run_bytes + (extent->count[0] - 1) * extent->stride[0] +
                   (extent->count[1] - 1) * extent->stride[1];
    return side->object == object && extent->offset < side->extent.offset + side->span_bytes &&
           side->extent.offset < extent->offset + span &&
           device_extents_overlap(&side->extent, extent);
}

static void guard_team(const Worker *worker, const Team *team, int64_t site, const Object *object,
                       const DeviceExtent *extent, bool writes) {
    for (const Transfer *transfer = team->transfers; transfer; transfer = transfer->next) {
        if (team == worker->team && transfer->serial > worker->copies_passed)
            continue;
        bool is_target = touches(&transfer->to, object, extent);
        if (is_target || (writes && touches(&transfer->from, object, extent)))
            worker_fault(
                worker, site,
                "DMA hazard: it %s '%s', the %s of %s copy at line %d, before the copy's wait",
                writes ? "writes" : "reads", object->name, is_target ? "target" : "source",
                team == worker->team ? "the" : "another group's",
                worker->launch->sites[transfer->site].line);
    }
}

void copies_guard(const Worker *worker, int64_t site, const Object *object,
                  const DeviceExtent *extent, bool writes) {
    const Crew *crew = worker->team->crew;
    if (!object->buffer)
        guard_team(worker, worker->team, site, object, extent, writes);
    for (int64_t i = 0; object->buffer && i < crew->team_count; i++)
        guard_team(worker, &crew->teams[i], site, object, extent, writes);
}

static void count_claim(const Worker *worker, Object *object, int change) {
    if (!object)
        return;
    object->copies += change;
    bool is_free = true;
    for (const Transfer *at = worker->team->transfers; at && is_free; at = at->next)
        is_free = at->to.object != object && at->from.object != object;
    for (int rank = 0; !object->buffer && rank < worker->team->size; rank++)
        memory_set_window(&worker->team->workers[rank], (int)(object - worker->launch->objects),
                          is_free);
}

// An empty copy has no objects.
static Side side_of(Worker *worker, int64_t site, uint64_t pointer, const int64_t *sizes,
                    int64_t line_bytes, int64_t plane_bytes, bool writes) {
    Side side = {0};
    if (!sizes[0] || !sizes[1] || !sizes[2])
        return side;
    double span = (double)(uint64_t)sizes[0] +
                  (double)(uint64_t)(sizes[1] - 1) * (double)(uint64_t)line_bytes +
                  (double)(uint64_t)(sizes[2] - 1) * (double)(uint64_t)plane_bytes;
    if ((double)(uint64_t)sizes[0] * (double)(uint64_t)sizes[1] * (double)(uint64_t)sizes[2] >
            0x1p36 ||
        span > 0x1p46)
        worker_fault(worker, site, "out of bounds: the copy's size or stride is negative, or vast");
    side.span_bytes = (int64_t)span;
    side.object = memory_locate(worker, site, pointer, (uint64_t)span, writes, &side.extent);
    side.extent = (DeviceExtent){side.extent.buffer,
                                 side.extent.offset,
                                 sizes[0],
                                 {sizes[1], sizes[2]},
                                 {sizes[1] > 1 ? line_bytes : 0, sizes[2] > 1 ? plane_bytes : 0}};
    return side;
}

static void guard_both(const Worker *worker, const Transfer *transfer) {
    if (!transfer->to.object)
        return;
    copies_guard(worker, transfer->site, transfer->to.object, &transfer->to.extent, true);
    copies_guard(worker, transfer->site, transfer->from.object, &transfer->from.extent, false);
}

static Transfer *add(Worker *worker, Transfer wanted) {
    Team *team = worker->team;
    guard_both(worker, &wanted);
    if (++team->transfer_count > MOST_TRANSFERS)
        worker_fault(worker, wanted.site, "more than %d copies have not been waited for",
                     MOST_TRANSFERS);
    Transfer *transfer = team->spare_transfers;
    if (transfer)
        team->spare_transfers = transfer->next;
    else
        transfer = ts_host_memory(team->crew->plan, 1, sizeof *transfer);
    *transfer = wanted;
    transfer->event = wanted.event ? wanted.event : ++team->events;
    transfer->next = team->transfers;
    team->transfers = transfer;
    count_claim(worker, transfer->to.object, 1);
    count_claim(worker, transfer->from.object, 1);
    return transfer;
}

static void drop(const Worker *worker, Transfer *transfer) {
    Team *team = worker->team;
    Transfer **link = &team->transfers;
    while (*link != transfer)
        link = &(*link)->next;
    *link = transfer->next;
    count_claim(worker, transfer->to.object, -1);
    count_claim(worker, transfer->from.object, -1);
    transfer->next = team->spare_transfers;
    team->spare_transfers = transfer;
    team->transfer_count--;
}

static Transfer *join(Worker *worker, Transfer wanted) {
    wanted.serial = worker->copies_passed + 1;
    Transfer *transfer = worker->team->transfers;
    while (transfer && transfer->serial != wanted.serial)
        transfer = transfer->next;
    if (!transfer)
        transfer = add(worker, wanted);
    else if (transfer->site != wanted.site ||
             memcmp(&transfer->to, &wanted.to, sizeof(Side)) != 0 ||
             memcmp(&transfer->from, &wanted.from, sizeof(Side)) != 0)
        worker_fault(worker, wanted.site,
                     "divergent copy: all items of a group must make it with the same arguments "
                     "(async_work_item_copy is for one item)");
    worker->copies_passed++;
    return transfer;
}

int64_t opencl_copy(Core *core, int64_t site, uint64_t to, uint64_t from, int64_t run,
                    int64_t lines, int64_t planes, int64_t to_line, int64_t to_plane,
                    int64_t from_line, int64_t from_plane, int64_t event, int64_t of_group) {
    Worker *worker = worker_of(core);
    const int64_t sizes[] = {run, lines, planes};
    opencl_pause(core, site);
    Transfer wanted = {
        .to = side_of(worker, site, to, sizes, to_line, to_plane, true),
        .from = side_of(worker, site, from, sizes, from_line, from_plane, false),
        .site = site,
        .event = event,
    };
    Transfer *transfer = of_group ? join(worker, wanted) : add(worker, wanted);
    if (!of_group || ++transfer->arrivals == group_items(worker->launch)) {
        transfer->issuer = worker;
        if (transfer->to.object)
            transfer->copy = device_copy(worker->device, &transfer->to.extent,
                                         &transfer->from.extent, stalls_at(worker, site));
    }
    return transfer->event;
}

// Other PEs change the list during a wait, so each search starts afresh.
static void await_marked(Worker *worker, int64_t site, bool of_group) {
    for (Transfer *transfer = worker->team->transfers; transfer;) {
        if (!transfer->is_ending || transfer->issuer != worker ||
            (transfer->serial > 0) != of_group) {
            transfer = transfer->next;
            continue;
        }
        device_await(worker->device, transfer->copy, stalls_at(worker, site));
        transfer->issuer = NULL;
        if (!of_group)
            drop(worker, transfer);
        transfer = worker->team->transfers;
    }
}

void opencl_await(Core *core, int64_t site, int64_t event, int64_t of_group) {
    Worker *worker = worker_of(core);
    for (Transfer *transfer = worker->team->transfers; transfer; transfer = transfer->next)
        if ((event == EVERY_EVENT || event == transfer->event) &&
            (transfer->serial ? of_group && transfer->serial <= worker->copies_passed
                              : transfer->issuer == worker))
            transfer->is_ending = true;
    await_marked(worker, site, false);
}

void copies_await_issued(Worker *worker, int64_t site) {
    await_marked(worker, site, true);
}

void copies_release(Worker *worker) {
    int64_t items = group_items(worker->launch);
    for (Transfer *transfer = worker->team->transfers, *next; transfer; transfer = next) {
        next = transfer->next;
        if (transfer->serial && transfer->arrivals != items)
            worker_fault(worker, transfer->site,
                         "divergent copy: only %" PRId64 " of the group's %" PRId64
                         " items make it (async_work_item_copy is for one item)",
                         transfer->arrivals, items);
        if (transfer->serial && transfer->is_ending && !transfer->issuer)
            drop(worker, transfer);
    }
}
