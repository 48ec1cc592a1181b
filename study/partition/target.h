// The clustered machine of Chu and Mahlke. Each cluster has one unit of each kind and one memory.
// Units are pipelined, and one bus starts a move between clusters each cycle.
#pragma once

#include "study/partition/opcode.h"

#include <stdint.h>

enum { MOST_TARGET_CLUSTERS = 16, MOST_MOVE_CYCLES = 1000 };

typedef struct {
    int clusters, move_cycles;
    int64_t memory_bytes; // of each cluster
    double balance;       // the soft limit on a memory's bytes, over an even share
} Target;

typedef enum { UNIT_INTEGER, UNIT_FLOAT, UNIT_MEMORY, UNIT_BRANCH, UNIT_NONE } Unit;

typedef struct {
    Unit unit;
    int cycles;
} OpcodeCost;

static inline OpcodeCost opcode_cost(Opcode opcode) {
    static const OpcodeCost costs[] = {
        [OPCODE_JOIN] = {UNIT_NONE, 0},        [OPCODE_INTEGER] = {UNIT_INTEGER, 1},
        [OPCODE_MULTIPLY] = {UNIT_INTEGER, 3}, [OPCODE_DIVIDE] = {UNIT_INTEGER, 8},
        [OPCODE_FLOAT] = {UNIT_FLOAT, 4},      [OPCODE_FLOAT_SLOW] = {UNIT_FLOAT, 16},
        [OPCODE_LOAD] = {UNIT_MEMORY, 2},      [OPCODE_STORE] = {UNIT_MEMORY, 1},
        [OPCODE_BRANCH] = {UNIT_BRANCH, 1},
    };
    return costs[opcode];
}
