// What a compiled OpenCL kernel and the device know of each other.
//
// A pointer in the kernel is an object's number and an offset, so every access can be held to the
// bounds of the very buffer or array that it was derived from. A site is one instruction that calls
// the device. Every argument of such a call is passed as 64 bits.
#pragma once

#include "frontends/opencl/device/calls.h"
#include "models/include/device.h"

enum { OFFSET_BITS = 48, DIRECT_BYTES = 16 };

// OpenCL's address spaces, as LLVM numbers them, and that of a C pointer, which may be in any.
typedef enum { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_ANY } AddressSpace;

// An object, as one PE sees it.
typedef struct {
    // Its size, for a private or a local access that needs no help from the device; otherwise 0.
    uint64_t direct_bytes[2];
    uint64_t address;                  // in the scratchpad
    int64_t latency, uncached_latency; // of a load from it
} Window;

// A basic block has two costs: for its first run, and for each further iteration of a loop.
enum { BLOCK_COSTS = 2 };

// One of them, and how often it has been paid.
typedef struct {
    int64_t cycles, compute, memory, operations, runs;
} Block;

typedef struct {
    uintptr_t scratchpad; // where its address 0 is on the host
    uint64_t window_mask;
    Window *windows;
    uint64_t private_offset; // of the item, among those that the PE runs
    Block *blocks;
    const uint64_t *arguments;
    uint64_t answers[QUERY_COUNT][4]; // the last is for a dimension past the third
    DeviceTally tally;
} Core;

// Runs an item from the start, if `from` is 0, or else from that sync point's site. Returns the
// site of its next sync point, or 0 at its end. `frame` holds its registers in between.
typedef int64_t Step(Core *core, void *frame, int64_t from);

// The device's side. Those that a kernel spends its time in are in library/inline.c.
void opencl_pause(Core *core, int64_t site);
_Noreturn void opencl_trap(Core *core, int64_t site);
// The place on the host of the bytes that the site loads or stores.
void *opencl_access(Core *core, int64_t site, uint64_t pointer);
// Takes the time of a load from the PE's own scratchpad that the inline code did not find in the
// cache.
void opencl_look_further(Core *core, int64_t site, uint64_t address, uint64_t bytes,
                         uint64_t is_local);
void opencl_move(Core *core, int64_t site, uint64_t to, uint64_t from, uint64_t bytes);
void opencl_fill(Core *core, int64_t site, uint64_t to, uint64_t value, uint64_t bytes);
uint64_t opencl_atomic(Core *core, int64_t site, uint64_t operation, uint64_t pointer,
                       uint64_t bytes, uint64_t value, uint64_t compared);
int64_t opencl_copy(Core *core, int64_t site, uint64_t to, uint64_t from, int64_t run,
                    int64_t lines, int64_t planes, int64_t to_line, int64_t to_plane,
                    int64_t from_line, int64_t from_plane, int64_t event, int64_t of_group);
void opencl_await(Core *core, int64_t site, int64_t event, int64_t of_group);
void opencl_fork(Core *core, int64_t site, int64_t count, int64_t body, uint64_t context);
void opencl_mark(Core *core, int64_t site, uint64_t name, int64_t value);
// printf hands over its numbers one at a time, reals as doubles, and then its format.
void opencl_print_value(Core *core, int64_t site, uint64_t bits);
int64_t opencl_print(Core *core, int64_t site, uint64_t format);
