// What Kalray's __builtin_kvx_* functions compute. library/kvx.sh declares the same families.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

enum { KVX_MOST_OPERANDS = 3 };

typedef struct {
    Kernel *kernel;
    LLVMTypeRef result;
    LLVMValueRef operands[KVX_MOST_OPERANDS];
    int shift;             // the bits after the point, of a fixed-point number
    const char *modifiers; // as ".rz.s"
} KvxCall;

// Makes instructions where the builder is, and returns the result.
typedef LLVMValueRef KvxBuild(const KvxCall *call);

typedef struct {
    const char *name;
    // A letter for the result, and one for each operand: r for reals and i for integers, in
    // capitals if of twice the size; t for integers to test, of which a scalar has 64 bits; n for a
    // count.
    const char *types;
    const char *modifiers; // a regular expression of those that it takes
    KvxBuild *build;
    // If `build` takes several instructions for what is one on the chip: the one that is costed in
    // their place. Its first operands are the call's.
    KvxBuild *stand_in;
    bool takes_shift, is_complex;
} KvxFamily;

// It ends with an empty row.
extern const KvxFamily kvx_families[];
