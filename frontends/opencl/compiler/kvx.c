// A function's name is its family, the size of an element, and the number of elements:
//
//     fmin w o      b, h, w, d: 8, 16, 32 or 64 bits; two letters if the size changes
//                   c: complex
//                   p, q, o, x, v: 2, 4, 8, 16 or 32 elements
//                   s: all are shifted by one count
#include "frontends/opencl/compiler/kvx.h"

#include "frontends/opencl/compiler/c_calls.h"
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/kvx_operations.h"

#include <stdlib.h>
#include <string.h>

#define BUILTIN_PREFIX "__builtin_kvx_"
// An opaque call's name goes on with the function, its shift and its modifiers, between colons.
#define OPAQUE_PREFIX "tilesim.kvx:"

enum { MOST_SHIFT = 63 };

typedef struct {
    const KvxFamily *family; // NULL if there is no such function
    unsigned bits, elements; // of the narrower side
} Builtin;

static bool read_suffix(const char *suffix, Builtin *builtin) {
    static const char sizes[] = "bhwd", counts[] = "pqoxv";
    const KvxFamily *family = builtin->family;
    bool changes_size = strpbrk(family->types, "IR");
    g_autofree char *pattern = g_strdup_printf("^[%s]{%d}%s([%s]%s)?$", sizes, 1 + changes_size,
                                               family->is_complex ? "c" : "", counts,
                                               strchr(family->types, 'n') ? "s" : "");
    if (!g_regex_match_simple(pattern, suffix, 0, 0))
        return false;
    builtin->bits =
        8U << MIN(strchr(sizes, suffix[0]) - sizes, strchr(sizes, suffix[changes_size]) - sizes);
    const char *count = strpbrk(suffix, counts);
    builtin->elements = (count ? 2U << (strchr(counts, *count) - counts) : 1) << family->is_complex;
    return builtin->bits >= 32 || !strchr(family->types, 'r');
}

static Builtin find_builtin(const char *name) {
    for (Builtin builtin = {.family = kvx_families}; builtin.family->name; builtin.family++)
        if (g_str_has_prefix(name, builtin.family->name) &&
            read_suffix(name + strlen(builtin.family->name), &builtin))
            return builtin;
    return (Builtin){0};
}

// Place 0 is the result, and the operands follow.
static LLVMTypeRef type_at(const Builtin *builtin, unsigned place) {
    char letter = builtin->family->types[place];
    if (letter == 'n' || (letter == 't' && builtin->elements == 1))
        return pass_integer_type(letter == 'n' ? 32 : 64);
    unsigned bits = builtin->bits << g_ascii_isupper(letter);
    LLVMTypeRef scalar = g_ascii_tolower(letter) != 'r' ? pass_integer_type(bits)
                         : bits == 32                   ? LLVMFloatTypeInContext(pass_context())
                                                        : LLVMDoubleTypeInContext(pass_context());
    return builtin->elements > 1 ? LLVMVectorType(scalar, builtin->elements) : scalar;
}

static unsigned operand_count(const KvxFamily *family) {
    return (unsigned)strlen(family->types) - 1;
}

// NULL unless the pointer is the start of a constant string. A zero stands for an empty one.
static const char *constant_text(LLVMValueRef pointer) {
    if (LLVMIsNull(pointer))
        return "";
    while (ir_opcode(pointer = ir_without_casts(pointer)) == LLVMGetElementPtr &&
           LLVMIsNull(LLVMGetOperand(pointer, (unsigned)LLVMGetNumOperands(pointer) - 1)))
        pointer = LLVMGetOperand(pointer, 0);
    if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer) ||
        LLVMIsDeclaration(pointer))
        return NULL;
    LLVMValueRef text = LLVMGetInitializer(pointer);
    if (LLVMIsNull(text))
        return "";
    size_t length;
    return LLVMIsAConstantDataSequential(text) && LLVMIsConstantString(text)
               ? LLVMGetAsString(text, &length)
               : NULL;
}

// Returns what is wrong with them, or NULL.
static const char *read_arguments(LLVMValueRef instruction, const Builtin *builtin, KvxCall *call) {
    const KvxFamily *family = builtin->family;
    unsigned count = operand_count(family), given = c_calls_argument_count(instruction);
    for (unsigned i = 0; i < count; i++) {
        call->operands[i] = c_calls_argument(call->kernel, instruction, i, type_at(builtin, i + 1));
        if (!call->operands[i])
            return "differs from its declaration";
    }
    if (family->takes_shift) {
        LLVMValueRef shift =
            c_calls_argument(call->kernel, instruction, count++, pass_integer_type(64));
        if (!shift || !LLVMIsAConstantInt(shift) || LLVMConstIntGetZExtValue(shift) > MOST_SHIFT)
            return "takes a constant shift, from 0 to 63";
        call->shift = (int)LLVMConstIntGetZExtValue(shift);
    }
    if (given > count + 1)
        return "is given too many arguments";
    if (given > count)
        call->modifiers =
            constant_text(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1));
    return call->modifiers ? NULL : "takes its modifiers as a constant string";
}

static LLVMValueRef call_opaquely(const char *name, const KvxFamily *family, KvxCall *call) {
    g_autofree char *symbol =
        g_strdup_printf(OPAQUE_PREFIX "%s:%d:%s", name, call->shift, call->modifiers);
    LLVMValueRef result =
        ir_call_pure(call->kernel, symbol, call->result, call->operands, operand_count(family));
    ir_add_function_attribute(ir_callee(result), "speculatable");
    return result;
}

static bool read_call(Kernel *kernel, LLVMValueRef instruction, GError **error) {
    const char *symbol = ir_callee_name(instruction), *name = symbol + strlen(BUILTIN_PREFIX);
    Builtin builtin = find_builtin(name);
    const KvxFamily *family = builtin.family;
    if (!family)
        return ir_fail(kernel, instruction, error, "the built-in '%s' is not supported", symbol);
    KvxCall call = {kernel, type_at(&builtin, 0), .modifiers = ""};
    LLVMPositionBuilderBefore(kernel->builder, instruction);
    const char *mistake = read_arguments(instruction, &builtin, &call);
    if (mistake)
        return ir_fail(kernel, instruction, error, "'%s' %s", symbol, mistake);
    g_autofree char *pattern = g_strdup_printf("^%s$", family->modifiers);
    if (!g_regex_match_simple(pattern, call.modifiers, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return ir_fail(kernel, instruction, error,
                       "'%s' is not supported with the modifiers \"%s\"", symbol, call.modifiers);
    LLVMValueRef result =
        family->stand_in ? call_opaquely(name, family, &call) : family->build(&call);
    return c_calls_return(kernel, instruction, result) ||
           ir_fail(kernel, instruction, error, "'%s' differs from its declaration", symbol);
}

bool kvx_read(Kernel *kernel, GError **error) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++)
        if (g_str_has_prefix(ir_callee_name(instructions->pdata[i]), BUILTIN_PREFIX) &&
            !read_call(kernel, instructions->pdata[i], error))
            return false;
    return true;
}

typedef struct {
    const KvxFamily *family;
    KvxCall call;
    LLVMValueRef instruction;
} StandIn;

static void rebuild(StandIn *stand_in, KvxBuild *build) {
    LLVMValueRef old = stand_in->instruction;
    for (unsigned i = 0; i < operand_count(stand_in->family); i++)
        stand_in->call.operands[i] = LLVMGetOperand(old, i);
    LLVMPositionBuilderBefore(stand_in->call.kernel->builder, old);
    stand_in->instruction = build(&stand_in->call);
    ir_replace(old, stand_in->instruction);
}

static bool has_constant_operands(LLVMValueRef call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (!LLVMIsAConstant(LLVMGetOperand(call, i)))
            return false;
    return true;
}

static StandIn stand_in_for(Kernel *kernel, LLVMValueRef call) {
    g_auto(GStrv) parts = g_strsplit(ir_callee_name(call) + strlen(OPAQUE_PREFIX), ":", 3);
    return (StandIn){
        .family = find_builtin(parts[0]).family,
        .call = {kernel, LLVMTypeOf(call), .shift = (int)strtol(parts[1], NULL, 10),
                 .modifiers = g_intern_string(parts[2])},
        .instruction = call,
    };
}

GPtrArray *kvx_place_stand_ins(Kernel *kernel) {
    GPtrArray *stand_ins = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef call = instructions->pdata[i];
        if (!g_str_has_prefix(ir_callee_name(call), OPAQUE_PREFIX))
            continue;
        StandIn stand_in = stand_in_for(kernel, call);
        // The builder would fold a stand-in for constants, to the wrong value.
        if (has_constant_operands(call)) {
            rebuild(&stand_in, stand_in.family->build);
            continue;
        }
        rebuild(&stand_in, stand_in.family->stand_in);
        g_ptr_array_add(stand_ins, g_memdup2(&stand_in, sizeof stand_in));
    }
    return stand_ins;
}

void kvx_replace_stand_ins(const GPtrArray *stand_ins) {
    for (guint i = 0; i < stand_ins->len; i++) {
        StandIn *stand_in = stand_ins->pdata[i];
        rebuild(stand_in, stand_in->family->build);
    }
}
