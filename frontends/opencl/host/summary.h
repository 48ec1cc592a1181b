// What the compiler says of a kernel, read from the file that summary_format.h describes.
#pragma once

#include "frontends/opencl/compiler/summary_format.h"
#include "frontends/opencl/device/abi.h"
#include "models/pe/timing.h"
#include "sim/data/layout.h"

typedef struct {
    const char *name;
    const char *qualifiers; // such as "restrict const"
    AddressSpace space;
    bool is_pointer, is_written;
    int64_t slot;   // among the 64-bit words that the arguments take
    Layout *layout; // of its value, or of what it points to
} KernelParameter;

// An array or a constant of the program's own.
typedef struct {
    const char *name;
    AddressSpace space;
    int64_t bytes;
    Storage storage;
} ProgramObject;

typedef struct {
    const char *file;
    int number;
} SourceLine;

typedef struct {
    int line; // its index among the lines
    AddressSpace space;
    int64_t bytes;
    int flags;
} ProgramSite;

typedef struct {
    int line;
    InstructionKind kind;
    int64_t elements, bits, result_bits;
    int flags;
    AddressSpace space; // of a load
    int operands[INSTRUCTION_MAX_OPERANDS];
} BlockRow;

typedef struct {
    BlockShape shape;
    GArray *rows;
} ProgramBlock;

// Its texts are interned.
typedef struct {
    const char *entry;
    int required_axes; // 3 if it has a reqd_work_group_size, and otherwise 0
    int64_t required[3];
    int64_t hinted[3]; // its work_group_size_hint, or zeros
    GArray *parameters, *objects, *lines, *sites, *blocks;
    int step_count;
    NativeNeeds native;
    bool has_variables, has_dropped_hints;
    int64_t slot_count, frame_bytes;
} Summary;

bool summary_read(Summary *summary, const char *path, GError **error);
void summary_clear(Summary *summary);

// Whether it needs a cluster for each work-item.
static inline bool summary_is_native(const Summary *summary) {
    return summary->native.is_needed;
}

static inline const KernelParameter *summary_parameter(const Summary *summary, guint index) {
    return &g_array_index(summary->parameters, KernelParameter, index);
}

static inline const SourceLine *summary_line(const Summary *summary, guint index) {
    return &g_array_index(summary->lines, SourceLine, index);
}
