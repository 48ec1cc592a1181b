#include "models/machine/pe_table.h"

#include <string.h>

// Assumed: a range reduction and a polynomial, in software.
enum { LIBRARY_CYCLES = 40 };

void pe_table_fill(PeSpec *pe) {
    const int64_t lanes = 8 * WORD_BYTES * pe->lanes, access = 8 * pe->access_bytes, one = 0;
    const int64_t multiply_add = pe->fma ? 1 : 2;
    // A latency of 0 stands for that of the issue: a compiler is taken to have hidden the rest.
    // clang-format off
    const InstructionCost costs[INSTRUCTION_KINDS] = {
        //                              unit             issue              latency         width   ops overhead
        [INSTRUCTION_MOVE]           = {UNIT_ARITHMETIC, 0,                 0,              lanes,  0,  false},
        [INSTRUCTION_REAL]           = {UNIT_ARITHMETIC, 1,                 0,              lanes,  1,  false},
        [INSTRUCTION_MULTIPLY_ADD]   = {UNIT_ARITHMETIC, multiply_add,      pe->fma_cycles, lanes,  2,  false},
        [INSTRUCTION_DIVIDE]         = {UNIT_ARITHMETIC, pe->divide_cycles, 0,              lanes,  1,  false},
        [INSTRUCTION_ROOT]           = {UNIT_ARITHMETIC, pe->root_cycles,   0,              lanes,  1,  false},
        [INSTRUCTION_LIBRARY]        = {UNIT_ARITHMETIC, LIBRARY_CYCLES,    0,              one,    1,  false},
        [INSTRUCTION_CONVERT]        = {UNIT_ARITHMETIC, 1,                 0,              lanes,  0,  false},
        [INSTRUCTION_INTEGER]        = {UNIT_ARITHMETIC, 1,                 0,              lanes,  0,  false},
        [INSTRUCTION_INDEX]          = {UNIT_ARITHMETIC, 1,                 0,              lanes,  0,  true},
        [INSTRUCTION_INTEGER_DIVIDE] = {UNIT_ARITHMETIC, pe->divide_cycles, 0,              one,    0,  true},
        [INSTRUCTION_ACCESS]         = {UNIT_LOAD_STORE, 1,                 0,              access, 0,  false},
    };
    // clang-format on
    memcpy(pe->costs, costs, sizeof costs);
    pe->peak_operations = pe->lanes * costs[INSTRUCTION_MULTIPLY_ADD].operations / multiply_add;
    pe->has_latencies = false;
    for (InstructionCost *cost = pe->costs; cost < pe->costs + INSTRUCTION_KINDS; cost++) {
        cost->latency_cycles = MAX(cost->latency_cycles, cost->issue_cycles);
        pe->has_latencies |= cost->latency_cycles > cost->issue_cycles;
    }
}
