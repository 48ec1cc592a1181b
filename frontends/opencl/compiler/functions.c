#include "frontends/opencl/compiler/functions.h"

#include "frontends/opencl/compiler/ir.h"

// The functions that a kernel may call, by the kind of instruction that each is.
static const struct {
    const char *names;
    InstructionKind kind;
} functions[] = {
    {"fma|fmuladd", INSTRUCTION_MULTIPLY_ADD},
    {"fabs|copysign|fmin|fmax|minnum|maxnum", INSTRUCTION_COMPARE},
    {"(_Z\\d+)?convert_(half|float|double)\\d*_rt[zpn]\\w*", INSTRUCTION_CONVERT},
    {"ldexp|i?logb|floor|ceil|trunc|l?l?(rint|round)|nearbyint", INSTRUCTION_ROUND},
    {"sqrt", INSTRUCTION_ROOT},
    {"hypot", INSTRUCTION_HYPOT},
    {"exp(2|10|m1)?", INSTRUCTION_EXP},
    {"log(2|10|1p)?", INSTRUCTION_LOG},
    {"sin|cos|tan", INSTRUCTION_TRIG},
    {"powi?|cbrt", INSTRUCTION_POW},
    {"a?(sin|cos|tan)h?|atan2|erfc?|[lt]gamma|fmod|remainder", INSTRUCTION_OTHER_FUNCTION},
    {"l?abs", INSTRUCTION_INTEGER},
};

bool function_is_among(const char *name, const char *choices) {
    g_autofree char *pattern = g_strdup_printf("^(llvm\\.)?(%s)(f?$|\\.)", choices);
    return g_regex_match_simple(pattern, name, 0, 0);
}

// INSTRUCTION_MOVE if it is none of them.
static InstructionKind kind_of_function(const char *name) {
    if (!*name || g_str_has_prefix(name, HOOK_PREFIX))
        return INSTRUCTION_MOVE;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (function_is_among(name, functions[i].names))
            return functions[i].kind;
    return INSTRUCTION_MOVE;
}

// A long block calls the same few functions many times.
InstructionKind function_kind(LLVMValueRef call) {
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    const char *name = g_intern_string(ir_callee_name(call));
    void *kind;
    if (!g_hash_table_lookup_extended(known, name, NULL, &kind))
        g_hash_table_insert(known, (void *)name, kind = GINT_TO_POINTER(kind_of_function(name)));
    return (InstructionKind)GPOINTER_TO_INT(kind);
}

bool function_is_library(const char *name) {
    return kind_of_function(name) != INSTRUCTION_MOVE;
}

bool function_is_trap(const char *name) {
    return *name && function_is_among(name, "trap|abort|exit|_exit|_Exit|quick_exit|__assert_fail");
}
