// Lists what each block costs, and sends accesses and built-ins to the device.
#include "frontends/opencl/compiler/blocks.h"
#include "frontends/opencl/compiler/functions.h"
#include "frontends/opencl/compiler/ir.h"
#include "frontends/opencl/compiler/library_lines.h"
#include "frontends/opencl/compiler/operations.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MOST_ARGUMENTS = 16 };

typedef struct {
    Kernel *kernel;
    GHashTable *on_data;
    GHashTable *sites; // from an instruction to its number
} Work;

static int64_t add_site(Kernel *kernel, LLVMValueRef instruction, AddressSpace space, int64_t bytes,
                        int flags) {
    json_t *sites = json_object_get(kernel->summary, "sites");
    int64_t line = ir_line(kernel, instruction);
    // Line 0 stands in for one that is not known.
    if (library_lines_include(kernel, line) || !line)
        flags |= SITE_IN_LIBRARY;
    json_array_append_new(
        sites, json_pack("[I i I i]", (json_int_t)line, space, (json_int_t)bytes, flags));
    return (int64_t)json_array_size(sites) - 1;
}

// A buffer may turn out to be further away than the block's schedule assumes. The block's loads
// then pay that once, unless one needs another's value or a store to their space comes between
// them.
typedef struct {
    GHashTable *depths; // for each instruction, the longest chain of loads that leads to it
    int paid_depth[SPACE_ANY + 1];
} Overlap;

static int note_depth(Overlap *overlap, LLVMValueRef instruction) {
    int depth = 0;
    for (int i = 0; !LLVMIsAPHINode(instruction) && i < LLVMGetNumOperands(instruction); i++)
        depth = MAX(depth, GPOINTER_TO_INT(g_hash_table_lookup(
                               overlap->depths, LLVMGetOperand(instruction, (unsigned)i))));
    depth += LLVMIsALoadInst(instruction) != NULL;
    g_hash_table_insert(overlap->depths, instruction, GINT_TO_POINTER(depth));
    return depth;
}

static int64_t list_access(Kernel *kernel, LLVMValueRef access, Overlap *overlap, int depth) {
    AddressSpace space = blocks_space_of(kernel, access);
    LLVMTypeRef type = ir_accessed_type(access);
    bool writes = LLVMIsAStoreInst(access), is_volatile = LLVMGetVolatile(access);
    bool waits = !writes && (is_volatile || depth > overlap->paid_depth[space]);
    if (writes || waits)
        overlap->paid_depth[space] = writes ? 0 : depth;
    return add_site(kernel, access, space, (int64_t)LLVMStoreSizeOfType(kernel->layout, type),
                    writes * SITE_WRITES | is_volatile * SITE_VOLATILE | waits * SITE_WAITS);
}

static void list_sites(const Work *work, LLVMBasicBlockRef block) {
    Kernel *kernel = work->kernel;
    g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
    Overlap overlap = {.depths = depths};
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        int depth = note_depth(&overlap, at);
        int64_t site = 0;
        if (ir_pointer_of(at)) {
            site = list_access(kernel, at, &overlap, depth);
        } else if (g_str_equal(ir_callee_name(at), HOOK_PREFIX "sync")) {
            overlap = (Overlap){.depths = depths};
            site =
                add_site(kernel, at, SPACE_ANY, LLVMConstIntGetSExtValue(LLVMGetOperand(at, 0)), 0);
        } else if (LLVMIsACallInst(at) || LLVMIsAUnreachableInst(at)) {
            site = add_site(kernel, at, SPACE_ANY, 0, 0);
        }
        g_hash_table_insert(work->sites, at, GSIZE_TO_POINTER((size_t)site));
    }
}

// Calls opencl_NAME(core, site, ...) where the builder is.
static LLVMValueRef call_runtime(const Kernel *kernel, const char *name, int64_t site,
                                 LLVMTypeRef result, const LLVMValueRef *values, unsigned count) {
    LLVMValueRef step = LLVMGetBasicBlockParent(LLVMGetInsertBlock(kernel->builder));
    LLVMValueRef arguments[MOST_ARGUMENTS] = {LLVMGetParam(step, 0), ir_int64(site)};
    for (unsigned i = 0; i < count; i++)
        arguments[i + 2] = ir_cast(kernel, values[i], pass_integer_type(64));
    g_autofree char *symbol = g_strconcat("opencl_", name, NULL);
    return ir_call(kernel, symbol, result, arguments, count + 2);
}

static void lower_access(const Kernel *kernel, LLVMValueRef access, int64_t site) {
    const json_t *row = json_array_get(json_object_get(kernel->summary, "sites"), (size_t)site);
    json_int_t space, bytes, flags;
    json_unpack((json_t *)row, "[I I I I]", &(json_int_t){0}, &space, &bytes, &flags);
    bool is_direct = (space == SPACE_PRIVATE || space == SPACE_LOCAL) && bytes <= DIRECT_BYTES &&
                     !(flags & SITE_VOLATILE);
    LLVMValueRef values[] = {ir_pointer_of(access), ir_int64(bytes), ir_int64(space == SPACE_LOCAL),
                             ir_int64(flags & SITE_WRITES)};
    LLVMValueRef place = call_runtime(kernel, is_direct ? "direct" : "access", site,
                                      pass_pointer_type(), values, is_direct ? 4 : 1);
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0,
                   ir_cast(kernel, place, LLVMPointerType(ir_accessed_type(access), 0)));
    LLVMSetAlignment(access, 1);
    LLVMSetOrdering(access, LLVMAtomicOrderingNotAtomic);
    LLVMSetMetadata(access, LLVMGetMDKindIDInContext(pass_context(), "tbaa", strlen("tbaa")), NULL);
}

static void lower_print(const Kernel *kernel, LLVMValueRef call, int64_t site) {
    LLVMBuilderRef builder = kernel->builder;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        LLVMTypeRef type = LLVMTypeOf(operand);
        for (unsigned lane = 0; lane < ir_elements(type); lane++) {
            LLVMValueRef value =
                type == ir_scalar(type)
                    ? operand
                    : LLVMBuildExtractElement(builder, operand, ir_int64(lane), "");
            if (ir_is_real(type))
                value = LLVMBuildBitCast(
                    builder,
                    LLVMBuildFPCast(builder, value, LLVMDoubleTypeInContext(pass_context()), ""),
                    pass_integer_type(64), "");
            call_runtime(kernel, "print_value", site, pass_void_type(), &value, 1);
        }
    }
    LLVMValueRef status = call_runtime(kernel, "print", site, pass_integer_type(64),
                                       (LLVMValueRef[]){LLVMGetOperand(call, 0)}, 1);
    ir_replace(call, ir_cast(kernel, status, LLVMTypeOf(call)));
}

static void lower_multiply_add(const Kernel *kernel, LLVMValueRef call, LLVMValueRef *operands) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    ir_replace(call,
               kernel->is_fused
                   ? ir_call_intrinsic(kernel, "llvm.fma", &type, 1, operands, 3)
                   : LLVMBuildFAdd(builder, LLVMBuildFMul(builder, operands[0], operands[1], ""),
                                   operands[2], ""));
}

static void lower_call(const Kernel *kernel, LLVMValueRef call, int64_t site) {
    const char *name = ir_callee_name(call);
    LLVMValueRef operands[MOST_ARGUMENTS] = {0};
    unsigned count = MIN(LLVMGetNumArgOperands(call), MOST_ARGUMENTS - 2);
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(call, i);
    if (g_regex_match_simple("^llvm\\.(lifetime|assume|experimental\\.noalias)|_hook_keep$", name,
                             0, 0)) {
        LLVMInstructionEraseFromParent(call);
    } else if (g_str_has_prefix(name, HOOK_PREFIX)) {
        bool has_result = LLVMTypeOf(call) != pass_void_type();
        LLVMValueRef result =
            call_runtime(kernel, name + strlen(HOOK_PREFIX), site,
                         has_result ? pass_integer_type(64) : pass_void_type(), operands, count);
        ir_replace(call, ir_cast(kernel, result, LLVMTypeOf(call)));
    } else if (LLVMIsAMemIntrinsic(call)) {
        ir_replace(call, call_runtime(kernel, LLVMIsAMemSetInst(call) ? "fill" : "move", site,
                                      pass_void_type(), operands, 3));
    } else if (function_is_trap(name)) {
        ir_replace(call, call_runtime(kernel, "trap", site, pass_void_type(), NULL, 0));
    } else if (g_str_equal(name, "printf")) {
        lower_print(kernel, call, site);
    } else if (g_str_has_prefix(name, "llvm.fmuladd.")) {
        lower_multiply_add(kernel, call, operands);
    }
}

// In OpenCL a division by zero gives some value, where the host would stop.
static void disarm_division(const Kernel *kernel, LLVMValueRef division, bool is_signed) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMTypeRef type = LLVMTypeOf(divisor), scalar = ir_scalar(type);
    LLVMValueRef traps = LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstNull(type), "");
    if (is_signed) {
        LLVMValueRef lowest =
            LLVMConstInt(scalar, UINT64_C(1) << (LLVMGetIntTypeWidth(scalar) - 1) % 64, false);
        LLVMValueRef overflows = LLVMBuildAnd(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(type), ""),
            LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetOperand(division, 0), ir_splat(lowest, type),
                          ""),
            "");
        traps = LLVMBuildOr(builder, traps, overflows, "");
    }
    LLVMSetOperand(division, 1,
                   LLVMBuildSelect(builder, traps, ir_integer_like(type, 1), divisor, ""));
}

static void lower(const Kernel *kernel, LLVMValueRef instruction, int64_t site) {
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMPositionBuilderBefore(kernel->builder, instruction);
    if (ir_pointer_of(instruction))
        lower_access(kernel, instruction, site);
    else if (opcode == LLVMCall)
        lower_call(kernel, instruction, site);
    else if (opcode == LLVMUnreachable)
        call_runtime(kernel, "trap", site, pass_void_type(), NULL, 0);
    else if (opcode == LLVMGetElementPtr)
        LLVMSetIsInBounds(instruction, false);
    else if (opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMUDiv || opcode == LLVMURem)
        disarm_division(kernel, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
}

// The index of a block's costs: the second of its two for each further iteration of a loop.
static LLVMValueRef costs_index(const Kernel *kernel, const GPtrArray *instructions,
                                int64_t number) {
    if (!blocks_is_loop(instructions))
        return ir_int64(BLOCK_COSTS * number);
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instructions->pdata[0]);
    LLVMPositionBuilderBefore(kernel->builder, instructions->pdata[0]);
    LLVMValueRef index = LLVMBuildPhi(kernel->builder, pass_integer_type(64), "");
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
         use = LLVMGetNextUse(use)) {
        LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(use));
        LLVMValueRef value = ir_int64(BLOCK_COSTS * number + (from == block));
        LLVMAddIncoming(index, &value, &from, 1);
    }
    return index;
}

static void tally_part(const Work *work, const GPtrArray *instructions, bool jumps_back) {
    Kernel *kernel = work->kernel;
    int64_t number = blocks_add(kernel, instructions, jumps_back, work->on_data);
    if (number < 0)
        return;
    LLVMValueRef index = costs_index(kernel, instructions, number), first = instructions->pdata[0];
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(kernel->builder, first);
    call_runtime(kernel, "block", 0, pass_void_type(), &index, 1);
}

// What comes after a barrier, a copy or a look at the clock must not be paid for before it.
static bool ends_part(LLVMValueRef instruction) {
    const char *name = ir_callee_name(instruction);
    return LLVMIsATerminatorInst(instruction) ||
           (g_str_has_prefix(name, HOOK_PREFIX) &&
            !g_strv_contains((const char *[]){"query", "argument", "keep", "own", "passed",
                                              "hand_over", "thread_number", "pe_count", NULL},
                             name + strlen(HOOK_PREFIX)));
}

// A call of a step is a branch, and so is the return from one.
static bool is_call_or_return(const Kernel *kernel, LLVMValueRef instruction) {
    LLVMValueRef step = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    return LLVMIsAReturnInst(instruction)
               ? step != kernel->steps->pdata[0]
               : g_str_equal(ir_callee_name(instruction), HOOK_PREFIX "call");
}

// Every loop has a jump to a block that is not further on. It takes time, and may end the piece.
static void tally_block(const Work *work, LLVMBasicBlockRef block, GHashTable *passed) {
    Kernel *kernel = work->kernel;
    list_sites(work, block);
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    bool loops = false;
    g_hash_table_add(passed, block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
        loops |= g_hash_table_contains(passed, LLVMGetSuccessor(last, i));
    g_autoptr(GPtrArray) part = g_ptr_array_new();
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        g_ptr_array_add(part, at);
        if (ends_part(at)) {
            tally_part(work, part, (loops && at == last) || is_call_or_return(kernel, at));
            g_ptr_array_set_size(part, 0);
        }
    }
    if (loops) {
        int64_t site = add_site(kernel, last, SPACE_ANY, 0, 0);
        LLVMPositionBuilderBefore(kernel->builder, last);
        call_runtime(kernel, "loop", site, pass_void_type(), NULL, 0);
    }
}

void instrument(Kernel *kernel) {
    g_autoptr(GPtrArray) instructions = ir_instructions_of_steps(kernel);
    g_autoptr(GHashTable) on_data = operations_on_data(instructions);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    Work work = {kernel, on_data, sites};
    // Site 0 is the end of an item.
    json_array_append_new(json_object_get(kernel->summary, "sites"),
                          json_pack("[i i i i]", 0, SPACE_ANY, SYNC_END, 0));
    for (guint i = 0; i < instructions->len; i++)
        if (LLVMIsATerminatorInst(instructions->pdata[i]))
            tally_block(&work, LLVMGetInstructionParent(instructions->pdata[i]), passed);
    for (guint i = 0; i < instructions->len; i++)
        lower(kernel, instructions->pdata[i],
              (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(sites, instructions->pdata[i])));
}
