#include "models/pe/flow.h"

#include "models/pe/access.h"
#include "models/pe/store_buffer.h"
#include "sim/arithmetic.h"

struct Flow {
    Flow *next;
    Region region;
    RegionCursor cursor; // at the first byte that has not been requested
    bool writes;
    int64_t request_bytes;
    int64_t untaken_bytes, unrequested_bytes;
    int64_t held_bytes;    // that have come, and have not been taken
    Trip *oldest, *newest; // its requests
    int64_t credits;       // how many more it may have under way
};

static int cluster_at(const ts_buffer *buffer, int64_t offset) {
    return buffer->at.memory == MEMORY_DDR ? IN_DDR : buffer_cluster_at(buffer, offset);
}

bool flow_applies(const ts_task *task, const Region *region) {
    const ts_buffer *buffer = region->buffer;
    if (buffer->at.memory == MEMORY_DDR)
        return access_has_no_cache(task) && !access_uses_port(task, buffer);
    if (buffer->at.memory != MEMORY_SCRATCHPAD)
        return false;
    if (!buffer->at.slab_bytes && !buffer->at.tiling)
        return buffer->at.cluster != task->cluster;
    int64_t low, high;
    region_bounds(region, &low, &high);
    return cluster_at(buffer, low) != task->cluster ||
           cluster_at(buffer, high - 1) != task->cluster;
}

Flow *flow_open(ts_task *task, const Region *region, int64_t times, bool writes) {
    MemoryPath *path = &task->path;
    Flow *flow = path->spare_flows ? path->spare_flows : arena_take(task->arena, sizeof *flow);
    path->spare_flows = flow->next;
    int64_t bytes = region_bytes(region) * times;
    *flow = (Flow){
        .region = *region,
        .writes = writes,
        .request_bytes = request_bytes(task->machine, cluster_at(region->buffer, region->offset)),
        .untaken_bytes = bytes,
        .unrequested_bytes = bytes,
    };
    flow->cursor = region_begin(&flow->region);
    Flow **end = &path->flows;
    while (*end)
        end = &(*end)->next;
    return *end = flow;
}

static int64_t next_address(const Flow *flow) {
    return flow->region.buffer->at.address + region_next_offset(&flow->cursor);
}

// Moves on by consecutive bytes that one request can hold, and returns how many.
static int64_t advance(Flow *flow, int64_t most) {
    int64_t room = flow->request_bytes - next_address(flow) % flow->request_bytes;
    int64_t bytes = region_take(&flow->cursor, MIN(room, most));
    flow->unrequested_bytes -= bytes;
    return bytes;
}

// One request brings all the next runs that lie in the same aligned piece, gaps and all.
static void request(ts_task *task, Flow *flow) {
    int cluster = cluster_at(flow->region.buffer, region_next_offset(&flow->cursor));
    int64_t low = next_address(flow), high = low, piece = low / flow->request_bytes;
    int64_t wanted_bytes = 0;
    while (flow->unrequested_bytes && next_address(flow) / flow->request_bytes == piece) {
        int64_t address = next_address(flow), bytes = advance(flow, flow->unrequested_bytes);
        low = MIN(low, address);
        high = MAX(high, address + bytes);
        wanted_bytes += bytes;
    }
    Trip *trip = trip_new(task, (MemoryRange){cluster, low, high - low}, false);
    trip->wanted_bytes = wanted_bytes;
    if (flow->oldest)
        flow->newest->next = trip;
    else
        flow->oldest = trip;
    flow->newest = trip;
    trip_send(trip, 0);
}

static void read_ahead(ts_task *task, Flow *flow) {
    for (; flow->credits && flow->unrequested_bytes; flow->credits--)
        request(task, flow);
}

static void take_loaded(ts_task *task, Flow *flow, int64_t bytes) {
    while (flow->held_bytes < bytes) {
        Trip *trip = flow->oldest;
        flow->oldest = trip->next;
        flow->held_bytes += trip->wanted_bytes;
        trip_finish(trip);
        flow->credits++;
        read_ahead(task, flow);
    }
    flow->held_bytes -= bytes;
}

static void store(ts_task *task, Flow *flow, int64_t bytes) {
    for (int64_t run; bytes > 0; bytes -= run) {
        int64_t offset = region_next_offset(&flow->cursor);
        run = advance(flow, bytes);
        access_memory(task, flow->region.buffer, offset, run, ACCESS_WRITES);
    }
}

void flow_take(ts_task *task, Flow *flow, int64_t bytes) {
    flow->untaken_bytes -= bytes;
    if (flow->writes)
        store(task, flow, bytes);
    else
        take_loaded(task, flow, bytes);
}

int64_t flows_start(ts_task *task) {
    int64_t readers = 0, requests = 0;
    for (const Flow *flow = task->path.flows; flow; flow = flow->next) {
        readers += !flow->writes;
        requests = MAX(requests, divide_up(flow->untaken_bytes, flow->request_bytes));
    }
    for (Flow *flow = task->path.flows; flow && readers; flow = flow->next) {
        if (flow->writes)
            continue;
        flow->credits = MAX(task->machine->pe.loads_in_flight / readers, 1);
        task->chip->use.has_read_ahead = true;
        read_ahead(task, flow);
    }
    return requests;
}

void flows_take_piece(ts_task *task, int64_t pieces_left) {
    for (Flow *flow = task->path.flows; flow; flow = flow->next)
        flow_take(task, flow, divide_up(flow->untaken_bytes, pieces_left));
}

void flows_close(ts_task *task) {
    MemoryPath *path = &task->path;
    while (path->flows) {
        Flow *flow = path->flows;
        path->flows = flow->next;
        flow->next = path->spare_flows;
        path->spare_flows = flow;
    }
}
