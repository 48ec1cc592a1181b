// A converter that fills a buffer at a steady rate, frame after frame. Its writes queue at DDR with
// the PEs' own accesses, but do not cross the NoC. Only time is simulated here, and no values.
#pragma once

#include "models/parts/chip.h"
#include "models/parts/region.h"

typedef struct {
    ts_buffer *buffer;
    double bytes_per_cycle;
    void (*on_frame)(void *context); // from an event, when the whole of a frame has landed
    void *context;
} SensorDef;

typedef struct Sensor Sensor;

// It lasts as long as the chip.
Sensor *sensor_new(Chip *chip, SensorDef def);
// Starts a frame now or, if one is still arriving, straight after that.
void sensor_start_frame(Sensor *sensor);
bool sensor_has_delivered(const Sensor *sensor, int64_t frame);
// Makes DMA wait for each part of that frame that it reads through a buffer, until the next call.
const BufferOrder *sensor_order(Sensor *sensor, int64_t frame);
void sensor_snapshot(const Sensor *sensor, Snapshot *snapshot);
