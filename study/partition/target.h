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

typedef enum { ON_INTEGER_UNIT, ON_FLOAT_UNIT, ON_MEMORY_UNIT, ON_BRANCH_UNIT, ON_NO_UNIT } Unit;

typedef struct {
    Unit unit;
    int cycles;
} OpcodeCost;

static inline OpcodeCost opcode_cost(Opcode opcode) {
    static const OpcodeCost costs[] = {
        [OPCODE_JOIN] = {ON_NO_UNIT, 0},          [OPCODE_INTEGER] = {ON_INTEGER_UNIT, 1},
        [OPCODE_MULTIPLY] = {ON_INTEGER_UNIT, 3}, [OPCODE_DIVIDE] = {ON_INTEGER_UNIT, 8},
        [OPCODE_FLOAT] = {ON_FLOAT_UNIT, 4},      [OPCODE_FLOAT_SLOW] = {ON_FLOAT_UNIT, 16},
        [OPCODE_LOAD] = {ON_MEMORY_UNIT, 2},      [OPCODE_STORE] = {ON_MEMORY_UNIT, 1},
        [OPCODE_BRANCH] = {ON_BRANCH_UNIT, 1},
    };
    return costs[opcode];
}
