#include "models/parts/host_link.h"

#include "models/parts/memory_access.h"
#include "sim/arithmetic.h"

// Together they cover DDR's latency several times over, at any likely rate of the link.
enum { PIECE_BYTES = 1024, PIECES = 64 };

typedef enum { STEP_READ, STEP_CROSS, STEP_WRITE, STEP_END } PieceStep;

typedef struct {
    Event event;
    struct LinkLane *lane;
    PieceStep step; // the next
    RegionCursor from, to;
    int64_t bytes;
    MemoryAccess access;
} Piece;

typedef struct LinkLane {
    Chip *chip;
    Resource *link;             // NULL for copies
    HostTransfer *first, *last; // the one that is under way, and those that wait
    Event begin;
    RegionCursor from, to;
    int64_t unsent_bytes;
    int pieces_under_way;
    Piece pieces[PIECES];
} LinkLane;

static void take_step(Event *event);

static void served(MemoryAccess *access, Cycle end) {
    Piece *piece = CONTAINER_OF(access, Piece, access);
    const Chip *chip = piece->lane->chip;
    Cycle latency = access->writes ? 0 : memory_access_latency(chip->machine, access);
    engine_schedule(chip->engine, &piece->event, end + latency, take_step);
}

static void access_memory(Piece *piece, RegionCursor cursor, bool writes) {
    piece->access = memory_access_at(piece->lane->chip, cursor);
    piece->access.bytes = piece->bytes;
    piece->access.writes = writes;
    piece->access.served = served;
    memory_access_submit(piece->lane->chip, &piece->access);
}

static void cross_link(Piece *piece) {
    const Chip *chip = piece->lane->chip;
    double cycles = (double)piece->bytes / chip->machine->host.bytes_per_cycle;
    Cycle end =
        resource_use_fraction(piece->lane->link, engine_now(chip->engine), cycles, piece->bytes);
    engine_schedule(chip->engine, &piece->event, end, take_step);
}

// A piece lies in one channel of DDR.
static int64_t most_bytes_at(const Machine *machine, const RegionCursor *cursor) {
    const ts_buffer *buffer = cursor->region->buffer;
    if (!buffer || buffer->at.memory != MEMORY_DDR)
        return PIECE_BYTES;
    int64_t address = buffer->at.address + region_next_offset(cursor);
    int64_t block_bytes = machine->ddr.interleave_bytes;
    return MIN(PIECE_BYTES, block_bytes - address % block_bytes);
}

static void send_piece(LinkLane *lane, Piece *piece) {
    const Machine *machine = lane->chip->machine;
    int64_t most = MIN(most_bytes_at(machine, &lane->from), most_bytes_at(machine, &lane->to));
    *piece = (Piece){.lane = lane, .from = lane->from, .to = lane->to};
    piece->bytes = region_take(&lane->from, most);
    region_take(&lane->to, piece->bytes);
    lane->unsent_bytes -= piece->bytes;
    lane->pieces_under_way++;
    take_step(&piece->event);
}

static void begin_sending(Event *event) {
    LinkLane *lane = CONTAINER_OF(event, LinkLane, begin);
    lane->from = region_begin(&lane->first->from);
    lane->to = region_begin(&lane->first->to);
    lane->unsent_bytes = region_bytes(&lane->first->from);
    for (int i = 0; i < PIECES && lane->unsent_bytes; i++)
        send_piece(lane, &lane->pieces[i]);
}

static void start_first(LinkLane *lane) {
    Engine *engine = lane->chip->engine;
    lane->first->start = engine_now(engine);
    engine_schedule(engine, &lane->begin,
                    lane->first->start + lane->chip->machine->host.latency_cycles, begin_sending);
}

static void end_piece(Piece *piece) {
    LinkLane *lane = piece->lane;
    lane->pieces_under_way--;
    if (lane->unsent_bytes)
        send_piece(lane, piece);
    if (lane->pieces_under_way)
        return;
    HostTransfer *transfer = lane->first;
    transfer->end = engine_now(lane->chip->engine);
    if ((lane->first = transfer->next))
        start_first(lane);
    transfer->ended(transfer);
}

// Every piece has at least one step that takes time.
static void take_step(Event *event) {
    Piece *piece = CONTAINER_OF(event, Piece, event);
    PieceStep step = piece->step++;
    if (step == STEP_END)
        end_piece(piece);
    else if (step == STEP_READ && piece->from.region->buffer)
        access_memory(piece, piece->from, false);
    else if (step == STEP_CROSS && piece->lane->link)
        cross_link(piece);
    else if (step == STEP_WRITE && piece->to.region->buffer)
        access_memory(piece, piece->to, true);
    else
        take_step(event);
}

static LinkLane *lanes_of(Chip *chip) {
    if (chip->host_lanes)
        return chip->host_lanes;
    LinkLane *lanes = chip->host_lanes = chip_memory(chip, HOST_LANES * sizeof(LinkLane));
    for (HostLane lane = 0; lane < HOST_LANES; lane++)
        lanes[lane].chip = chip;
    lanes[HOST_WRITES].link = resource_new(chip->engine, "host", 0, HOST_WRITES, "host.writes");
    lanes[HOST_READS].link = resource_new(chip->engine, "host", 0, HOST_READS, "host.reads");
    return lanes;
}

void host_link_submit(Chip *chip, HostTransfer *transfer) {
    LinkLane *lane = &lanes_of(chip)[transfer->lane];
    transfer->start = transfer->end = CYCLE_NEVER;
    transfer->next = NULL;
    bool is_idle = !lane->first;
    *(is_idle ? &lane->first : &lane->last->next) = transfer;
    lane->last = transfer;
    if (is_idle)
        start_first(lane);
}
