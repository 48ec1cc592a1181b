// Linked into the program that is profiled. The LLVM helper puts in the calls to these hooks.
#include "record.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Every object starts on a granule, and a shadow of the address space says whose each granule is.
enum { GRANULE_BITS = 4, GRANULE = 1 << GRANULE_BITS, CHUNK_BITS = 26, ADDRESS_BITS = 48 };
enum { MOST_STACK_OBJECTS = 1 << 25 };

typedef struct {
    uint16_t owner; // the object's number plus one, or 0
    uint8_t bytes;
    bool is_last;
} Granule;

static Record *record;
static Granule **chunks;
static int64_t *live_bytes;
static uintptr_t *stack, *stack_top;

static void *map(size_t bytes, int flags, int descriptor) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
    if (memory == MAP_FAILED)
        __builtin_trap();
    return memory;
}

static void *zeros(size_t bytes) {
    return map(bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

static Granule *granule_at(uintptr_t address) {
    Granule **chunk = &chunks[(address >> CHUNK_BITS) % (1 << (ADDRESS_BITS - CHUNK_BITS))];
    if (!*chunk)
        *chunk = zeros(sizeof(Granule) << (CHUNK_BITS - GRANULE_BITS));
    return *chunk + address % (1 << CHUNK_BITS) / GRANULE;
}

static void disown(Granule *granule) {
    live_bytes[granule->owner] -= granule->bytes;
    *granule = (Granule){0};
}

void tilesim_release(uintptr_t address) {
    for (bool is_last = false; !is_last; address += GRANULE) {
        Granule *granule = granule_at(address);
        is_last = granule->is_last || !granule->owner;
        disown(granule);
    }
}

// `replaced` is the block that realloc was given, or else 0.
void tilesim_claim(int64_t object, uintptr_t address, int64_t bytes, uintptr_t replaced) {
    if (replaced && (address || !bytes))
        tilesim_release(replaced);
    int64_t *peak = &record_peaks(record)[object];
    if (bytes > record->memory_bytes || bytes < 0) {
        *peak = bytes < 0 ? INT64_MAX : bytes;
        _exit(0);
    }
    for (int64_t at = 0; address && at < bytes; at += GRANULE) {
        Granule *granule = granule_at(address + (uintptr_t)at);
        disown(granule);
        bool is_last = bytes - at <= GRANULE;
        *granule =
            (Granule){(uint16_t)(object + 1), is_last ? (uint8_t)(bytes - at) : GRANULE, is_last};
        live_bytes[object + 1] += granule->bytes;
    }
    if (live_bytes[object + 1] > *peak)
        *peak = live_bytes[object + 1];
    if (*peak > record->memory_bytes)
        _exit(0);
}

void tilesim_claim_string(int64_t object, const char *text) {
    tilesim_claim(object, (uintptr_t)text, text ? (int64_t)__builtin_strlen(text) + 1 : 0, 0);
}

// For posix_memalign.
void tilesim_claim_through(int64_t object, const uintptr_t *address, int64_t bytes, int64_t error) {
    tilesim_claim(object, error ? 0 : *address, bytes, 0);
}

void tilesim_push(int64_t object, uintptr_t address, int64_t bytes) {
    tilesim_claim(object, address, bytes, 0);
    if (bytes > 0 && stack_top < stack + MOST_STACK_OBJECTS)
        *stack_top++ = address;
}

// The stack has shrunk to `limit`.
void tilesim_unwind(uintptr_t limit) {
    while (stack_top > stack && stack_top[-1] < limit)
        tilesim_release(*--stack_top);
}

void tilesim_enter(int64_t region) {
    record_counts(record)[region]++;
    record->last_region = region;
    record->last_access = -1;
}

// A block copy or fill, as a loop.
void tilesim_repeat(int64_t region, int64_t bytes, int64_t bytes_each) {
    record_counts(record)[region] += (bytes + bytes_each - 1) / bytes_each;
}

void tilesim_touch(int64_t operation, uintptr_t address) {
    record->last_access = operation;
    int object = granule_at(address)->owner - 1;
    if (object >= 0)
        record_touched(record, operation)[object / 8] |= (uint8_t)(1 << object % 8);
}

// For a main that returns void, and so would leave any status.
void tilesim_exit(int64_t status) {
    exit((int)status);
}

void tilesim_claim_globals(void);

__attribute__((constructor(101))) static void start(void) {
    const Record *head = map(sizeof *head, MAP_SHARED, RECORD_DESCRIPTOR);
    record = map((size_t)head->bytes, MAP_SHARED, RECORD_DESCRIPTOR);
    close(RECORD_DESCRIPTOR);
    chunks = zeros(sizeof *chunks << (ADDRESS_BITS - CHUNK_BITS));
    live_bytes = zeros((size_t)(record->objects + 1) * sizeof *live_bytes);
    stack = stack_top = zeros(MOST_STACK_OBJECTS * sizeof *stack);
    tilesim_claim_globals();
}
