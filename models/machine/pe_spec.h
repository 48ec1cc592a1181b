// A PE as its machine's file describes it, and the table of costs that follows from that.
#pragma once

#include "models/machine/instruction_kind.h"
#include "models/machine/matrix_unit.h"

#include <stdbool.h>
#include <stdint.h>

enum { PE_MAX_ACCUMULATORS = 16 };

// What instructions compete for in a cycle.
typedef enum {
    UNIT_SLOT, // which all but a branch need
    UNIT_REAL,
    UNIT_INTEGER,
    UNIT_SELECT,
    UNIT_RECIPROCAL,
    UNIT_BRANCH,
    UNIT_LOAD_STORE,
    UNIT_THIRD_OPERAND, // a port of the registers
    UNITS
} PeUnit;

// A row of a PE's table.
typedef struct {
    uint8_t uses[UNITS];    // how many of each it holds
    int64_t issue_cycles;   // for which it holds them
    int64_t latency_cycles; // from its issue until its result can be used; no less than the first
    int64_t width_bits;     // that one instruction works on; 0 for one element
    int64_t doubles;        // that it works on, where that is fewer than its width; otherwise 0
    int operations;         // on each element, as a report counts them
    bool is_call;           // nothing issues beside it
} InstructionCost;

// A key that is 0 here was left at `auto`.
typedef struct {
    int64_t lanes, integer_lanes, lane_bits, issue_slots, register_words, register_bytes;
    int64_t access_bytes, loads_in_flight;
    bool fma, wide_add, parallel_access, shared_store_port, hardware_loops, software_divide;
    struct {
        int64_t integer, select, reciprocal, branch;
    } units;
    int64_t fma_cycles, add_cycles, half_cycles, integer_multiply_cycles;
    int64_t pack_cycles, branch_cycles;
    int64_t divide_cycles, root_cycles, integer_divide_cycles;
    struct {
        int64_t hypot_cycles, round_cycles, saturate_cycles;
        int64_t exp_cycles, log_cycles, trig_cycles, pow_cycles, other_cycles;
    } library;
    struct {
        int64_t divide_cycles, root_cycles;
        int64_t exp_cycles, log_cycles, trig_cycles, pow_cycles, other_cycles;
    } relaxed;
    MatrixUnitSpec matrix;

    // These follow from the keys: see pe_table.c.
    InstructionCost costs[INSTRUCTION_KINDS];
    int64_t capacity[UNITS];
    int64_t registers;
    int64_t accumulators; // the sums that keep the real unit busy, as far as registers allow
    bool overlaps;        // an instruction can issue before the last one's result is ready
} PeSpec;
