// A program as regions of operations. A region is a basic block, or its part up to a call.
//
// The JSON has `objects`; `regions`, each with `function`, `file`, `line` and, if it ends in a call
// of the library, `calls`; and `operations`, in order, each with `region`, `opcode`, `line` and
// `inputs`. A load or store adds `objects`, and the `unknowns`, `offset` and `bytes` of its
// address.
#pragma once

#include "study/partition/compiler/objects.h"

typedef enum { SITE_REGION, SITE_REPEAT, SITE_ACCESS } SiteKind;

// Something to profile, just before an instruction.
typedef struct {
    SiteKind kind;
    LLVMValueRef instruction;
    int number;         // of the region or operation
    LLVMValueRef value; // the pointer of an access, or the length of a repeat
    int bytes_each;     // of a repeat
} Site;

typedef struct {
    json_t *json;
    Objects objects;
    GArray *sites; // of Site
} Graph;

// Fails past the limits of opcode.h.
Graph *graph_of(LLVMModuleRef module, GError **error);
