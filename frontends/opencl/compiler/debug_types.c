// LLVM's C interface has no call for a type's base or members, and the order of a node's operands
// changes from release to release. So a part is found by its kind, and never by its position.
#include "frontends/opencl/compiler/debug_types.h"

#include "frontends/opencl/compiler/ir.h"

#include <llvm-c/DebugInfo.h>

static bool is_of_kind(LLVMValueRef node, LLVMMetadataKind kind) {
    return node && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) == kind;
}

// The operand of that kind, or NULL. It is not `scope`, which may be NULL.
static LLVMValueRef part_of(LLVMValueRef node, LLVMMetadataKind kind, LLVMValueRef scope) {
    g_autoptr(GPtrArray) operands = ir_node_operands(node);
    for (guint i = 0; i < operands->len; i++)
        if (operands->pdata[i] != scope && is_of_kind(operands->pdata[i], kind))
            return operands->pdata[i];
    return NULL;
}

// The type that a node is made from. A member also names its struct, which is given as `scope`. So
// may an enum, but its base is no composite, and is found first.
static LLVMValueRef base_of(LLVMValueRef node, LLVMValueRef scope) {
    static const LLVMMetadataKind kinds[] = {LLVMDIBasicTypeMetadataKind,
                                             LLVMDIDerivedTypeMetadataKind,
                                             LLVMDICompositeTypeMetadataKind};
    LLVMValueRef base = NULL;
    for (size_t i = 0; !base && i < G_N_ELEMENTS(kinds); i++)
        base = part_of(node, kinds[i], scope);
    return base;
}

int64_t debug_type_bytes(LLVMValueRef type) {
    return (int64_t)LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8;
}

// Of the derived types, typedefs and qualifiers have no size, and pointers have one.
static LLVMValueRef underlying(LLVMValueRef type) {
    while (is_of_kind(type, LLVMDIDerivedTypeMetadataKind) && !debug_type_bytes(type))
        type = base_of(type, NULL);
    return type;
}

// A function's type lists its result, and then its parameters.
LLVMValueRef debug_type_of_parameter(LLVMValueRef function, unsigned index) {
    LLVMValueRef program = LLVMMetadataAsValue(pass_context(), LLVMGetSubprogram(function));
    LLVMValueRef signature = part_of(program, LLVMDISubroutineTypeMetadataKind, NULL);
    return underlying(ir_list_item(part_of(signature, LLVMMDTupleMetadataKind, NULL), index + 1));
}

bool debug_type_is_pointer(LLVMValueRef type) {
    return is_of_kind(type, LLVMDIDerivedTypeMetadataKind);
}

LLVMValueRef debug_type_target(LLVMValueRef pointer) {
    return underlying(base_of(pointer, NULL));
}

// A pointer has no name, and counts as unsigned.
static const char *number_kind(LLVMValueRef type) {
    size_t length;
    const char *text = LLVMDITypeGetName(LLVMValueAsMetadata(type), &length);
    g_autofree char *name = g_strndup(text, length);
    if (!length || g_regex_match_simple("unsigned|ool", name, 0, 0))
        return "u";
    return g_regex_match_simple("float|double|half|16", name, 0, 0) ? "f" : "i";
}

static void add_fields(json_t *fields, LLVMValueRef type, int64_t offset);

// Of a union, the first member counts.
static void add_members(json_t *fields, LLVMValueRef record, const GPtrArray *members,
                        int64_t offset) {
    int64_t end = 0;
    for (guint i = 0; i < members->len; i++) {
        LLVMValueRef member = members->pdata[i];
        if (!is_of_kind(member, LLVMDIDerivedTypeMetadataKind))
            continue;
        int64_t start = (int64_t)LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(member)) / 8;
        if (start < end)
            continue;
        add_fields(fields, underlying(base_of(member, record)), offset + start);
        end = start + debug_type_bytes(member);
    }
}

// An array or a vector has a range for each axis, whose only constant is its count. The size would
// not do, since a vector of three takes the room of four.
static void add_elements(json_t *fields, LLVMValueRef array, const GPtrArray *ranges,
                         int64_t offset) {
    LLVMValueRef element = underlying(base_of(array, NULL));
    int64_t count = 1;
    for (guint i = 0; i < ranges->len; i++)
        count *= LLVMConstIntGetSExtValue(
            part_of(ranges->pdata[i], LLVMConstantAsMetadataMetadataKind, NULL));
    for (int64_t i = 0; i < MIN(count, MOST_FIELDS + 1); i++)
        add_fields(fields, element, offset + i * debug_type_bytes(element));
}

static void add_fields(json_t *fields, LLVMValueRef type, int64_t offset) {
    if (!type || !debug_type_bytes(type) || json_array_size(fields) > MOST_FIELDS)
        return;
    if (!is_of_kind(type, LLVMDICompositeTypeMetadataKind)) {
        json_array_append_new(fields,
                              json_pack("[s I I]", number_kind(type),
                                        (json_int_t)debug_type_bytes(type), (json_int_t)offset));
        return;
    }
    g_autoptr(GPtrArray) parts = ir_node_operands(part_of(type, LLVMMDTupleMetadataKind, NULL));
    LLVMValueRef first = parts->len ? parts->pdata[0] : NULL;
    if (is_of_kind(first, LLVMDISubrangeMetadataKind))
        add_elements(fields, type, parts, offset);
    else if (is_of_kind(first, LLVMDIEnumeratorMetadataKind))
        add_fields(fields, underlying(base_of(type, NULL)), offset);
    else
        add_members(fields, type, parts, offset);
}

json_t *debug_type_fields(LLVMValueRef type) {
    json_t *fields = json_array();
    add_fields(fields, type, 0);
    return fields;
}
