// At a sync point an item saves the values that it still needs and returns, so that one PE can run
// a whole group, region by region, with no stack for each item.
#include "frontends/opencl/compiler/ir.h"

typedef struct {
    LLVMValueRef site;
    LLVMBasicBlockRef before, after;
    LLVMBasicBlockRef resume; // restores the values, and goes to `after`
} SyncPoint;

// Moves the call and all before it into a new block, which takes the old one's place. The old
// one keeps the terminator, so the phis of its successors stay right.
static void split_at(const Kernel *kernel, LLVMValueRef call) {
    LLVMBasicBlockRef after = LLVMGetInstructionParent(call),
                      before = LLVMInsertBasicBlockInContext(pass_context(), after, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(after)));) {
        LLVMValueRef jump = LLVMGetUser(use);
        for (unsigned way = 0; way < LLVMGetNumSuccessors(jump); way++)
            if (LLVMGetSuccessor(jump, way) == after)
                LLVMSetSuccessor(jump, way, before);
    }
    LLVMPositionBuilderAtEnd(kernel->builder, before);
    for (LLVMValueRef first = NULL; first != call;) {
        LLVMInstructionRemoveFromParent(first = LLVMGetFirstInstruction(after));
        LLVMInsertIntoBuilder(kernel->builder, first);
    }
    LLVMBuildBr(kernel->builder, after);
}

static GHashTable *predecessors_of(LLVMValueRef step) {
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(step); block;
         block = LLVMGetNextBasicBlock(block))
        g_hash_table_insert(table, block, g_ptr_array_new());
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(step); block;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        for (unsigned way = 0; way < LLVMGetNumSuccessors(jump); way++)
            g_ptr_array_add(g_hash_table_lookup(table, LLVMGetSuccessor(jump, way)), block);
    }
    return table;
}

static bool is_stored_before(LLVMValueRef load, LLVMValueRef variable) {
    for (LLVMValueRef at = load; (at = LLVMGetPreviousInstruction(at));)
        if (LLVMIsAStoreInst(at) && ir_pointer_of(at) == variable)
            return true;
    return false;
}

// The blocks at whose start the variable holds a value that may yet be read.
static GHashTable *live_blocks(LLVMValueRef variable, GHashTable *predecessors) {
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user))
            g_hash_table_add(writers, LLVMGetInstructionParent(user));
        else if (!is_stored_before(user, variable))
            g_ptr_array_add(pending, LLVMGetInstructionParent(user));
    }
    GHashTable *live = g_hash_table_new(NULL, NULL);
    while (pending->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index_fast(pending, pending->len - 1);
        const GPtrArray *earlier = g_hash_table_lookup(predecessors, block);
        for (guint i = g_hash_table_add(live, block) ? 0 : earlier->len; i < earlier->len; i++)
            if (!g_hash_table_contains(writers, earlier->pdata[i]))
                g_ptr_array_add(pending, earlier->pdata[i]);
    }
    return live;
}

static void copy(const Kernel *kernel, LLVMBasicBlockRef block, LLVMValueRef variable,
                 int64_t offset, bool saves) {
    LLVMBuilderRef builder = kernel->builder;
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(block));
    LLVMValueRef place = LLVMBuildGEP2(builder, pass_integer_type(8),
                                       LLVMGetParam(LLVMGetBasicBlockParent(block), 1),
                                       (LLVMValueRef[]){ir_int64(offset)}, 1, "");
    place = ir_cast(kernel, place, LLVMTypeOf(variable));
    LLVMValueRef load = LLVMBuildLoad2(builder, type, saves ? variable : place, "");
    LLVMValueRef store = LLVMBuildStore(builder, load, saves ? place : variable);
    LLVMSetAlignment(saves ? store : load, 1);
}

// Every value that crosses blocks is in a variable of the first block by now. Returns the frame's
// size.
static int64_t make_resumable(const Kernel *kernel, LLVMValueRef step, GArray *sync_points) {
    LLVMBuilderRef builder = kernel->builder;
    g_autoptr(GHashTable) predecessors = predecessors_of(step);
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(step));
    LLVMPositionBuilderBefore(builder, jump);
    LLVMValueRef choice = LLVMBuildSwitch(builder, LLVMGetParam(step, 2), LLVMGetSuccessor(jump, 0),
                                          sync_points->len);
    LLVMInstructionEraseFromParent(jump);
    for (guint i = 0; i < sync_points->len; i++) {
        SyncPoint *sync_point = &g_array_index(sync_points, SyncPoint, i);
        LLVMPositionBuilderAtEnd(builder, sync_point->resume = pass_append_block(step));
        LLVMBuildBr(builder, sync_point->after);
        LLVMAddCase(choice, sync_point->site, sync_point->resume);
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(sync_point->before));
        LLVMPositionBuilderAtEnd(builder, sync_point->before);
        LLVMBuildRet(builder, sync_point->site);
    }
    int64_t bytes = 0;
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(step)); at;
         at = LLVMGetNextInstruction(at)) {
        if (!LLVMIsAAllocaInst(at))
            continue;
        g_autoptr(GHashTable) live = live_blocks(at, predecessors);
        int64_t offset = bytes;
        for (guint i = 0; i < sync_points->len; i++) {
            const SyncPoint *sync_point = &g_array_index(sync_points, SyncPoint, i);
            if (!g_hash_table_contains(live, sync_point->after))
                continue;
            copy(kernel, sync_point->before, at, offset, true);
            copy(kernel, sync_point->resume, at, offset, false);
            bytes = offset + (int64_t)LLVMABISizeOfType(kernel->layout, LLVMGetAllocatedType(at));
        }
    }
    return bytes;
}

bool sync_points_split(Kernel *kernel, GError **error) {
    LLVMValueRef step = kernel->steps->pdata[0];
    g_autoptr(GPtrArray) instructions = ir_instructions(step);
    g_autoptr(GArray) sync_points = g_array_new(false, false, sizeof(SyncPoint));
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    LLVMSetCurrentDebugLocation2(kernel->builder, NULL);
    for (guint i = 0; i < instructions->len; i++)
        if (g_str_equal(ir_callee_name(instructions->pdata[i]), "opencl_sync"))
            g_ptr_array_add(calls, instructions->pdata[i]);
    if (!calls->len)
        return true;
    for (guint i = 0; i < calls->len; i++)
        split_at(kernel, calls->pdata[i]);
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(step);
    LLVMPositionBuilderAtEnd(kernel->builder,
                             LLVMInsertBasicBlockInContext(pass_context(), first, ""));
    LLVMBuildBr(kernel->builder, first);
    if (!pass_optimise(kernel->module, "function(reg2mem)", error))
        return false;
    for (guint i = 0; i < calls->len; i++) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(calls->pdata[i]);
        SyncPoint sync_point = {LLVMGetOperand(calls->pdata[i], 1), block,
                                LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0), NULL};
        g_array_append_val(sync_points, sync_point);
        LLVMInstructionEraseFromParent(calls->pdata[i]);
    }
    json_object_set_new(kernel->summary, "frame_bytes",
                        json_integer(MAX(make_resumable(kernel, step, sync_points), 1)));
    return true;
}
