// The part of a program that ran: its data, and its operations in regions.
#pragma once

#include "study/partition/profile.h"
#include "study/partition/target.h"

typedef struct {
    int *items;
    int count;
} Indices;

typedef struct {
    char *name;
    const char *kind; // global, literal, stack or heap
    int64_t bytes;
    int group;
} DataObject;

typedef struct {
    Opcode opcode;
    int region;
    int group; // of a load or store; -1 for the rest, and for memory that is the library's
    Indices inputs, users;
    Indices after; // the loads and stores of its region that it must follow
} Operation;

typedef struct {
    int first, size; // its operations, with inputs before their users but for those of joins
    int64_t count;
} CodeRegion;

typedef struct {
    const char *name; // interned
    int64_t count;
} LibraryCall;

typedef struct {
    DataObject *objects;
    int object_count;
    // Objects that one operation may touch form a group, and share a memory. The groups that are
    // used come first.
    int64_t *group_bytes;
    int group_count, used_group_count;
    Operation *operations;
    int operation_count;
    CodeRegion *regions; // the most often run first
    int region_count;
    int64_t executed;      // operations, each times its region's count
    GArray *library_calls; // of LibraryCall, in the order of their first calls
} Program;
