// The operations of the clustered machine, as the LLVM helper names them in a program's graph.
#pragma once

typedef enum {
    OPCODE_JOIN, // a value that enters a region by one of several ways: a phi, parameter or result
    OPCODE_INTEGER,
    OPCODE_MULTIPLY,
    OPCODE_DIVIDE,
    OPCODE_FLOAT,
    OPCODE_FLOAT_SLOW, // a division, a root or a function of the maths library
    OPCODE_LOAD,
    OPCODE_STORE,
    OPCODE_BRANCH, // also a call or a return; always the last of its region
} Opcode;

enum {
    MOST_REGION_OPERATIONS = 512, // a longer block is cut
    MOST_PROGRAM_OPERATIONS = 200000,
    MOST_PROGRAM_OBJECTS = 4096,
};
