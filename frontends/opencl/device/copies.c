// Asynchronous copies. The last item of a group to reach one hands it to the DMA engine, and each
// item must leave its memory alone from its own call until the wait.
#include "frontends/opencl/device/pointers.h"
#include "frontends/opencl/device/team.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_COPIES = 4096 };

typedef struct {
    Object *object;
    DeviceExtent extent;
    int64_t span_bytes; // from its first byte to its last
} Side;

struct AsyncCopy {
    AsyncCopy *next;
    Side to, from;
    int64_t site, event;
    int64_t serial;   // among its group's copies, from 1; 0 for an item's own
    int64_t arrivals; // the items that have called it
    Member *issuer;
    int64_t item; // that issued it; in linearized mode they all have one PE
    ts_dma dma;
    bool is_ending;
};

static int64_t present_item(const Member *member) {
    const uint64_t *ids = member->core.answers[QUERY_LOCAL_ID];
    const uint64_t *sizes = member->core.answers[QUERY_LOCAL_SIZE];
    return (int64_t)(ids[0] + sizes[0] * (ids[1] + sizes[1] * ids[2]));
}

static bool touches(const Side *side, const Object *object, const DeviceExtent *extent) {
    int64_t span = extent->run_bytes + (extent->count[0] - 1) * extent->stride[0] +
                   (extent->count[1] - 1) * extent->stride[1];
    return side->object == object && extent->offset < side->extent.offset + side->span_bytes &&
           side->extent.offset < extent->offset + span &&
           device_extents_overlap(&side->extent, extent);
}

static void guard_team(const Member *member, const Team *team, int64_t site, const Object *object,
                       const DeviceExtent *extent, bool writes) {
    for (const AsyncCopy *copy = team->copies_under_way; copy; copy = copy->next) {
        if (team == member->team && copy->serial > member->copies_passed)
            continue;
        bool is_target = touches(&copy->to, object, extent);
        if (is_target || (writes && touches(&copy->from, object, extent)))
            member_fault(
                member, site,
                "DMA hazard: it %s '%s', the %s of %s copy at line %d, before the copy's wait",
                writes ? "writes" : "reads", object->name, is_target ? "target" : "source",
                team == member->team ? "the" : "another group's",
                member->dispatch->sites[copy->site].line);
    }
}

void copies_guard(const Member *member, int64_t site, const Object *object,
                  const DeviceExtent *extent, bool writes) {
    const TeamSet *set = member->team->set;
    if (!object->buffer)
        guard_team(member, member->team, site, object, extent, writes);
    for (int64_t i = 0; object->buffer && i < set->team_count; i++)
        guard_team(member, &set->teams[i], site, object, extent, writes);
}

static void count_claim(const Member *member, Object *object, int change) {
    if (!object)
        return;
    object->copies += change;
    bool is_free = true;
    for (const AsyncCopy *at = member->team->copies_under_way; at && is_free; at = at->next)
        is_free = at->to.object != object && at->from.object != object;
    for (int rank = 0; !object->buffer && rank < member->team->size; rank++)
        memory_set_window(&member->team->members[rank], (int)(object - member->dispatch->objects),
                          is_free);
}

// An empty copy has no objects.
static Side side_of(Member *member, int64_t site, uint64_t pointer, const int64_t *sizes,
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
        member_fault(member, site, "out of bounds: the copy's size or stride is negative, or vast");
    side.span_bytes = (int64_t)span;
    side.object = memory_locate(member, site, pointer, (uint64_t)span, writes, &side.extent);
    side.extent = (DeviceExtent){side.extent.buffer,
                                 side.extent.offset,
                                 sizes[0],
                                 {sizes[1], sizes[2]},
                                 {sizes[1] > 1 ? line_bytes : 0, sizes[2] > 1 ? plane_bytes : 0}};
    return side;
}

static void guard_both(const Member *member, const AsyncCopy *copy) {
    if (!copy->to.object)
        return;
    copies_guard(member, copy->site, copy->to.object, &copy->to.extent, true);
    copies_guard(member, copy->site, copy->from.object, &copy->from.extent, false);
}

static AsyncCopy *add(Member *member, AsyncCopy wanted) {
    Team *team = member->team;
    guard_both(member, &wanted);
    if (++team->copy_count > MOST_COPIES)
        member_fault(member, wanted.site, "more than %d copies have not been waited for",
                     MOST_COPIES);
    AsyncCopy *copy = team->spare_copies;
    if (copy)
        team->spare_copies = copy->next;
    else
        copy = ts_host_memory(team->set->plan, 1, sizeof *copy);
    *copy = wanted;
    copy->event = wanted.event ? wanted.event : ++team->events;
    copy->next = team->copies_under_way;
    team->copies_under_way = copy;
    count_claim(member, copy->to.object, 1);
    count_claim(member, copy->from.object, 1);
    return copy;
}

static void drop(const Member *member, AsyncCopy *copy) {
    Team *team = member->team;
    AsyncCopy **link = &team->copies_under_way;
    while (*link != copy)
        link = &(*link)->next;
    *link = copy->next;
    count_claim(member, copy->to.object, -1);
    count_claim(member, copy->from.object, -1);
    copy->next = team->spare_copies;
    team->spare_copies = copy;
    team->copy_count--;
}

static AsyncCopy *join(Member *member, AsyncCopy wanted) {
    wanted.serial = member->copies_passed + 1;
    AsyncCopy *copy = member->team->copies_under_way;
    while (copy && copy->serial != wanted.serial)
        copy = copy->next;
    if (!copy)
        copy = add(member, wanted);
    else if (copy->site != wanted.site || memcmp(&copy->to, &wanted.to, sizeof(Side)) != 0 ||
             memcmp(&copy->from, &wanted.from, sizeof(Side)) != 0)
        member_fault(member, wanted.site,
                     "divergent copy: all items of a group must make it with the same arguments "
                     "(async_work_item_copy is for one item)");
    member->copies_passed++;
    return copy;
}

int64_t opencl_copy(Core *core, int64_t site, uint64_t to, uint64_t from, int64_t run,
                    int64_t lines, int64_t planes, int64_t to_line, int64_t to_plane,
                    int64_t from_line, int64_t from_plane, int64_t event, int64_t of_group) {
    Member *member = member_of(core);
    const int64_t sizes[] = {run, lines, planes};
    opencl_pause(core, site);
    AsyncCopy wanted = {
        .to = side_of(member, site, to, sizes, to_line, to_plane, true),
        .from = side_of(member, site, from, sizes, from_line, from_plane, false),
        .site = site,
        .event = event,
    };
    AsyncCopy *copy = of_group ? join(member, wanted) : add(member, wanted);
    if (!of_group || ++copy->arrivals == group_items(member->dispatch)) {
        copy->issuer = member;
        copy->item = present_item(member);
        if (copy->to.object)
            copy->dma = device_copy(member->device, &copy->to.extent, &copy->from.extent,
                                    stalls_at(member, site));
    }
    return copy->event;
}

// Other PEs change the list during a wait, so each search starts afresh.
static void await_marked(Member *member, int64_t site, bool of_group) {
    for (AsyncCopy *copy = member->team->copies_under_way; copy;) {
        if (!copy->is_ending || copy->issuer != member || (copy->serial > 0) != of_group) {
            copy = copy->next;
            continue;
        }
        device_await(member->device, copy->dma, stalls_at(member, site));
        copy->issuer = NULL;
        if (!of_group)
            drop(member, copy);
        copy = member->team->copies_under_way;
    }
}

void opencl_await(Core *core, int64_t site, int64_t event, int64_t of_group) {
    Member *member = member_of(core);
    for (AsyncCopy *copy = member->team->copies_under_way; copy; copy = copy->next)
        if ((event == EVERY_EVENT || event == copy->event) &&
            (copy->serial ? of_group && copy->serial <= member->copies_passed
                          : copy->issuer == member))
            copy->is_ending = true;
    await_marked(member, site, false);
}

static void end_unawaited(const Member *member, AsyncCopy *copy) {
    if (!copy->is_ending)
        member->dispatch->sites[copy->site].is_unawaited = true;
    copy->is_ending = true;
}

void copies_finish_own(Member *member, int64_t site) {
    for (AsyncCopy *copy = member->team->copies_under_way; copy; copy = copy->next)
        if (!copy->serial && copy->issuer == member && copy->item == present_item(member))
            end_unawaited(member, copy);
    await_marked(member, site, false);
}

void copies_finish_group(Member *member) {
    for (AsyncCopy *copy = member->team->copies_under_way; copy; copy = copy->next)
        if (copy->serial && copy->serial <= member->copies_passed)
            end_unawaited(member, copy);
}

void copies_await_issued(Member *member, int64_t site) {
    await_marked(member, site, true);
}

void copies_release(Member *member) {
    int64_t items = group_items(member->dispatch);
    for (AsyncCopy *copy = member->team->copies_under_way, *next; copy; copy = next) {
        next = copy->next;
        if (copy->serial && copy->arrivals != items)
            member_fault(member, copy->site,
                         "divergent copy: only %" PRId64 " of the group's %" PRId64
                         " items make it (async_work_item_copy is for one item)",
                         copy->arrivals, items);
        if (copy->serial && copy->is_ending && !copy->issuer)
            drop(member, copy);
    }
}
