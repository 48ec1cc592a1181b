#include "models/parts/sensor.h"

#include "models/parts/memory_access.h"
#include "sim/arithmetic.h"

#include <math.h>

// If DDR falls further behind than this, samples wait in the converter.
enum { PIECE_BYTES = 1024, PIECES = 64 };

typedef struct {
    Event event;
    Sensor *sensor;
    int64_t bytes;
    bool has_landed;
    MemoryAccess access;
} Piece;

// Its counts of bytes run on through all frames.
struct Sensor {
    Chip *chip;
    SensorDef def;
    Region frame;
    int64_t started_bytes, sent_bytes;
    Cycle resumed;  // when it last had to wait for a frame to start
    double sampled; // so long after that, the bytes that were sent had been sampled
    Event due;
    bool is_due_scheduled;
    int64_t pieces_sent, pieces_landed;
    Piece pieces[PIECES]; // a ring
    EventCount landed;    // with no gap before them
    BufferOrder order;
};

Sensor *sensor_new(Chip *chip, SensorDef def) {
    Sensor *sensor = chip_memory(chip, sizeof *sensor);
    *sensor = (Sensor){chip, def, region_of_bytes(def.buffer, 0, def.buffer->bytes),
                       .landed = {.engine = chip->engine}};
    return sensor;
}

static void send_due_pieces(Sensor *sensor);

static void land(Event *event) {
    Piece *piece = CONTAINER_OF(event, Piece, event);
    Sensor *sensor = piece->sensor;
    piece->has_landed = true;
    while (sensor->pieces_landed < sensor->pieces_sent &&
           sensor->pieces[sensor->pieces_landed % PIECES].has_landed) {
        event_count_advance(&sensor->landed,
                            sensor->pieces[sensor->pieces_landed++ % PIECES].bytes);
        if (sensor->landed.value % sensor->def.buffer->bytes == 0)
            sensor->def.on_frame(sensor->def.context);
    }
    send_due_pieces(sensor);
}

static void served(MemoryAccess *access, Cycle end) {
    Piece *piece = CONTAINER_OF(access, Piece, access);
    engine_schedule(piece->sensor->chip->engine, &piece->event, end, land);
}

// A piece lies in one frame, and in one channel of DDR.
static int64_t next_piece_bytes(const Sensor *sensor) {
    const ts_buffer *buffer = sensor->def.buffer;
    int64_t offset = sensor->sent_bytes % buffer->bytes;
    int64_t bytes = MIN(PIECE_BYTES, buffer->bytes - offset);
    if (buffer->at.memory != MEMORY_DDR)
        return bytes;
    int64_t block_bytes = sensor->chip->machine->ddr.interleave_bytes;
    return MIN(bytes, block_bytes - (buffer->at.address + offset) % block_bytes);
}

static void send_piece(Sensor *sensor, int64_t bytes) {
    Piece *piece = &sensor->pieces[sensor->pieces_sent++ % PIECES];
    *piece = (Piece){.sensor = sensor, .bytes = bytes};
    RegionCursor cursor = region_begin(&sensor->frame);
    cursor.taken = sensor->sent_bytes % sensor->def.buffer->bytes;
    sensor->sent_bytes += bytes;
    // A memory tile takes it at no cost.
    if (sensor->def.buffer->at.memory != MEMORY_DDR) {
        served(&piece->access, 0);
        return;
    }
    piece->access = memory_access_at(sensor->chip, cursor);
    piece->access.bytes = bytes;
    piece->access.writes = true;
    piece->access.served = served;
    memory_access_submit(sensor->chip, &piece->access);
}

static void become_due(Event *event) {
    Sensor *sensor = CONTAINER_OF(event, Sensor, due);
    sensor->is_due_scheduled = false;
    send_due_pieces(sensor);
}

static void send_due_pieces(Sensor *sensor) {
    Engine *engine = sensor->chip->engine;
    while (!sensor->is_due_scheduled && sensor->sent_bytes < sensor->started_bytes &&
           sensor->pieces_sent - sensor->pieces_landed < PIECES) {
        int64_t bytes = next_piece_bytes(sensor);
        double sampled = sensor->sampled + (double)bytes / sensor->def.bytes_per_cycle;
        if (sampled > (double)(engine_now(engine) - sensor->resumed)) {
            sensor->is_due_scheduled = true;
            engine_schedule(engine, &sensor->due, sensor->resumed + (Cycle)ceil(sampled),
                            become_due);
            return;
        }
        sensor->sampled = sampled;
        send_piece(sensor, bytes);
    }
}

void sensor_start_frame(Sensor *sensor) {
    if (sensor->sent_bytes == sensor->started_bytes) {
        sensor->resumed = engine_now(sensor->chip->engine);
        sensor->sampled = 0;
    }
    sensor->started_bytes += sensor->def.buffer->bytes;
    send_due_pieces(sensor);
}

bool sensor_has_delivered(const Sensor *sensor, int64_t frame) {
    return sensor->landed.value / sensor->def.buffer->bytes > frame;
}

const BufferOrder *sensor_order(Sensor *sensor, int64_t frame) {
    sensor->order = (BufferOrder){.readable = {&sensor->landed, frame * sensor->def.buffer->bytes},
                                  .fills_in_order = true};
    return &sensor->order;
}

void sensor_snapshot(const Sensor *sensor, Snapshot *snapshot) {
    SNAPSHOT_ADD(snapshot, sensor->started_bytes - sensor->sent_bytes,
                 sensor->started_bytes - sensor->landed.value, sensor->is_due_scheduled);
    if (sensor->sent_bytes < sensor->started_bytes) {
        SNAPSHOT_ADD(snapshot, sensor->resumed - snapshot->now);
        snapshot_add_bytes(snapshot, &sensor->sampled, sizeof sensor->sampled);
    }
    for (int64_t piece = sensor->pieces_landed; piece < sensor->pieces_sent; piece++)
        SNAPSHOT_ADD(snapshot, sensor->pieces[piece % PIECES].has_landed);
    for (const CountWaiter *waiter = sensor->landed.waiters; waiter; waiter = waiter->next)
        SNAPSHOT_ADD(snapshot, waiter->threshold - sensor->landed.value);
}
