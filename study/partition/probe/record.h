// What a profiled program writes to a file that tilesim has mapped too, so that it outlasts any
// kind of exit.
#pragma once

#include <stdint.h>

enum { RECORD_DESCRIPTOR = 3 };

typedef struct {
    int64_t bytes; // of the whole record
    int64_t regions, objects, memory_bytes;
    int64_t last_region, last_access; // where the program is; the access is -1 before the first
    int64_t words[];
} Record;

// How often each region was entered.
static inline int64_t *record_counts(Record *record) {
    return record->words;
}

// The most bytes that each object held at once.
static inline int64_t *record_peaks(Record *record) {
    return record->words + record->regions;
}

// A bit for each object that the operation touched.
static inline uint8_t *record_touched(Record *record, int64_t operation) {
    return (uint8_t *)(record_peaks(record) + record->objects) +
           operation * ((record->objects + 7) / 8);
}
