#include "models/parts/memory_access.h"

#include "sim/arithmetic.h"

MemoryAccess memory_access_at(const Chip *chip, RegionCursor cursor) {
    const ts_buffer *buffer = cursor.region->buffer;
    int64_t offset = region_next_offset(&cursor);
    if (buffer->at.memory != MEMORY_DDR)
        return (MemoryAccess){cursor, .node = buffer_cluster_at(buffer, offset)};
    const Tiling *tiling = buffer->at.tiling;
    Resource *channel =
        tiling ? chip->ddr.channels[tiling_tile_at(tiling, offset) % chip->ddr.spec->channels]
               : ddr_channel_of(&chip->ddr, buffer->at.address + offset);
    return (MemoryAccess){cursor, .ddr_channel = channel, .node = channel->from};
}

static int64_t bytes_of_bursts(const DdrSpec *spec, MemoryAccess *access) {
    const Location *at = &access->cursor.region->buffer->at;
    if (at->tiling)
        return round_up(access->bytes, spec->burst_bytes);
    int64_t bytes = 0;
    for (int64_t left = access->bytes, run; left > 0; left -= run) {
        int64_t address = at->address + region_next_offset(&access->cursor);
        run = region_take(&access->cursor, left);
        bytes += round_up(address % spec->burst_bytes + run, spec->burst_bytes);
    }
    return bytes;
}

static void submit_to_flat_ddr(Ddr *ddr, MemoryAccess *access) {
    double cycles = (double)bytes_of_bursts(ddr->spec, access) / ddr->spec->bytes_per_cycle;
    access->served(access, resource_use_fraction(access->ddr_channel, engine_now(ddr->engine),
                                                 cycles, access->bytes));
}

static void served_by_dram(DramRequest *request, Cycle end) {
    MemoryAccess *access = CONTAINER_OF(request, MemoryAccess, in_dram);
    access->served(access, end);
}

// In its channel, of the tile that the access is in.
static int64_t address_of_tile(const Ddr *ddr, const MemoryAccess *access) {
    const Location *at = &access->cursor.region->buffer->at;
    int64_t tile = tiling_tile_at(at->tiling, region_next_offset(&access->cursor));
    return ddr_address_in_channel(ddr, at->address) +
           tile / ddr->spec->channels * tiling_tile_bytes(at->tiling);
}

static void submit_to_dram(Ddr *ddr, MemoryAccess *access) {
    const ts_buffer *buffer = access->cursor.region->buffer;
    DramController *controller = ddr->controllers[access->ddr_channel->to];
    DramRequest *request = &access->in_dram;
    *request = (DramRequest){access->writes, .served = served_by_dram};
    // A buffer with no size stands for a channel's memory at large.
    if (!buffer->bytes || buffer->at.tiling) {
        int64_t address = buffer->bytes ? address_of_tile(ddr, access)
                                        : ddr_stream_address(ddr, access->ddr_channel,
                                                             access->bytes, access->writes);
        dram_controller_add(controller, request, address, access->bytes);
        return;
    }
    for (int64_t left = access->bytes, run; left > 0; left -= run) {
        int64_t address = buffer->at.address + region_next_offset(&access->cursor);
        run = region_take(&access->cursor, left);
        dram_controller_add(controller, request, ddr_address_in_channel(ddr, address), run);
    }
}

static void submit_to_ddr(Ddr *ddr, MemoryAccess *access) {
    if (access->writes)
        ddr->written_bytes += access->bytes;
    else
        ddr->read_bytes += access->bytes;
    if (ddr->controllers)
        submit_to_dram(ddr, access);
    else
        submit_to_flat_ddr(ddr, access);
}

static void submit_to_banks(Scratchpad *pad, MemoryAccess *access) {
    int64_t base = access->cursor.region->buffer->at.address;
    BankDemand demand;
    bank_demand_reset(&demand, pad->spec);
    for (int64_t left = access->bytes, run; left > 0; left -= run) {
        int64_t address = base + region_next_offset(&access->cursor);
        run = region_take(&access->cursor, left);
        bank_demand_add(&demand, pad->spec, address, run, 1);
    }
    access->served(access, scratchpad_serve(pad, &demand));
}

void memory_access_submit(Chip *chip, MemoryAccess *access) {
    if (access->ddr_channel)
        submit_to_ddr(&chip->ddr, access);
    else
        submit_to_banks(&chip->scratchpads[access->node], access);
}

Cycle memory_access_latency(const Machine *machine, const MemoryAccess *access) {
    return access->ddr_channel ? machine->ddr.fabric_cycles
                               : machine->scratchpad.latency_cycles - 1;
}
