// The data objects of a program: globals, what is left on the stack, and calls that allocate.
#pragma once

#include "study/partition/compiler/walk.h"

#include <jansson.h>

typedef struct {
    GPtrArray *values;   // the globals, allocas and calls
    GHashTable *numbers; // from those, and their places in the source, to their objects plus one
    json_t *json;        // each one's name, kind, and bytes if they are known before the run
} Objects;

// Before optimisation: marks each local with the name of its function, and gives each struct that
// is passed by value a place in the callee's frame.
void objects_prepare(LLVMModuleRef module);
Objects objects_find(LLVMModuleRef module);

// The numbers of the objects whose address may reach `pointer` through registers, on any path.
// `joins` is from walk_joins.
json_t *objects_behind(const Objects *objects, GHashTable *joins, LLVMValueRef pointer);
