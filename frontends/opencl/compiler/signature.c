// A kernel's arguments. Their layout comes from the debug information, because pointers are opaque.
#include "frontends/opencl/compiler/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MOST_FIELDS = 65536 };
// Where debug nodes keep their parts, for which the C API has no calls.
enum { OPERAND_COUNT = 0, OPERAND_BASE = 3, OPERAND_ELEMENTS = 4, OPERAND_SIGNATURE = 4 };

static LLVMValueRef operand_of(LLVMValueRef node, unsigned index) {
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
    if (index >= count)
        return NULL;
    LLVMGetMDNodeOperands(node, operands);
    return operands[index];
}

static LLVMValueRef attached(LLVMValueRef function, const char *name) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) ==
            LLVMGetMDKindID(name, (unsigned)strlen(name)))
            node = LLVMMetadataAsValue(LLVMGetGlobalContext(),
                                       LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

static LLVMMetadataKind kind_of(LLVMValueRef node) {
    return LLVMGetMetadataKind(LLVMValueAsMetadata(node));
}

static int64_t own_bytes(LLVMValueRef type) {
    return (int64_t)LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8;
}

// Typedefs and qualifiers have no size. NULL is void.
static LLVMValueRef underlying(LLVMValueRef type) {
    while (type && !own_bytes(type))
        type = operand_of(type, OPERAND_BASE);
    return type;
}

static const char *number_kind(LLVMValueRef type) {
    size_t length;
    const char *text = LLVMDITypeGetName(LLVMValueAsMetadata(type), &length);
    g_autofree char *name = g_strndup(length ? text : "unsigned", length ? length : 8);
    return g_regex_match_simple("unsigned|ool", name, 0, 0)           ? "u"
           : g_regex_match_simple("float|double|half|16", name, 0, 0) ? "f"
                                                                      : "i";
}

static void add_fields(json_t *fields, LLVMValueRef named, int64_t offset) {
    LLVMValueRef type = underlying(named);
    if (!type || json_array_size(fields) > MOST_FIELDS)
        return;
    if (kind_of(type) != LLVMDICompositeTypeMetadataKind) {
        json_array_append_new(fields, json_pack("[s I I]", number_kind(type),
                                                (json_int_t)own_bytes(type), (json_int_t)offset));
        return;
    }
    LLVMValueRef base = underlying(operand_of(type, OPERAND_BASE)), part;
    int64_t count = 1, end = 0;
    for (unsigned i = 0; (part = operand_of(operand_of(type, OPERAND_ELEMENTS), i)); i++) {
        if (kind_of(part) == LLVMDISubrangeMetadataKind)
            count *= LLVMConstIntGetSExtValue(operand_of(part, OPERAND_COUNT));
        if (base || kind_of(part) != LLVMDIDerivedTypeMetadataKind)
            continue;
        // Of a union, the first member counts.
        int64_t start = (int64_t)LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(part)) / 8;
        if (start >= end) {
            add_fields(fields, operand_of(part, OPERAND_BASE), offset + start);
            end = start + own_bytes(part);
        }
    }
    for (int64_t i = 0; base && i < MIN(count, MOST_FIELDS + 1); i++)
        add_fields(fields, base, offset + i * own_bytes(base));
}

static char *text_of(LLVMValueRef function, const char *list, unsigned index) {
    unsigned length;
    const char *text = LLVMGetMDString(operand_of(attached(function, list), index), &length);
    return g_strndup(length ? text : "", length);
}

static bool describe_argument(Kernel *kernel, LLVMValueRef function, unsigned index,
                              GError **error) {
    g_autofree char *name = text_of(function, "kernel_arg_name", index);
    g_autofree char *type_name = text_of(function, "kernel_arg_type", index);
    g_autofree char *base_name = text_of(function, "kernel_arg_base_type", index);
    if (g_regex_match_simple("^(image[123]d\\w*|sampler)_t$", base_name, 0, 0))
        return ir_fail(kernel, function, error,
                       "argument '%s' is an %s, but the device has no images or samplers", name,
                       base_name);
    LLVMValueRef signature = operand_of(attached(function, "dbg"), OPERAND_SIGNATURE);
    LLVMValueRef type = underlying(operand_of(operand_of(signature, OPERAND_BASE), index + 1));
    bool is_pointer = kind_of(type) == LLVMDIDerivedTypeMetadataKind;
    if (is_pointer)
        type = underlying(operand_of(type, OPERAND_BASE));
    json_t *fields = json_array();
    add_fields(fields, type, 0);
    bool is_bytes = !json_array_size(fields);
    if (is_bytes)
        json_array_append_new(fields, json_pack("[s i i]", "u", 1, 0));
    if (json_array_size(fields) > MOST_FIELDS)
        return ir_fail(kernel, function, error,
                       "the type of argument '%s' is past the limit of %d numbers", name,
                       MOST_FIELDS);
    LLVMValueRef space = operand_of(attached(function, "kernel_arg_addr_space"), index);
    json_array_append_new(json_object_get(kernel->summary, "arguments"),
                          json_pack("{ss ss sI sb sI so}", "name", name, "type", type_name, "space",
                                    LLVMConstIntGetSExtValue(space), "is_pointer", is_pointer,
                                    "bytes", (json_int_t)(is_bytes ? 1 : own_bytes(type)), "fields",
                                    fields));
    return true;
}

static LLVMValueRef find_entry(const Kernel *kernel, const char *name, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    LLVMValueRef entry = NULL;
    FOR_EACH_FUNCTION(function, kernel->module) {
        if (LLVMIsDeclaration(function) ||
            LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
            continue;
        g_strv_builder_add(builder, ir_name(function));
        if (!*name || strcmp(name, ir_name(function)) == 0)
            entry = function;
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (entry && (*name || !names[1]))
        return entry;
    g_autofree char *list = g_strjoinv(", ", names);
    if (!*names)
        error_set(error, STATUS_BAD_INPUT, "the file has no __kernel function");
    else if (*name)
        error_set(error, STATUS_BAD_INPUT, "problem.entry is '%s', but the kernels are: %s", name,
                  list);
    else
        error_set(error, STATUS_BAD_INPUT, "problem.entry must choose among the kernels: %s", list);
    return NULL;
}

LLVMValueRef signature_read(Kernel *kernel, const char *name, GError **error) {
    LLVMValueRef entry = find_entry(kernel, name, error);
    if (!entry)
        return NULL;
    // So that line 0 is the kernel's own.
    ir_line(kernel, entry);
    json_t *required = json_array();
    LLVMValueRef size;
    for (unsigned i = 0; (size = operand_of(attached(entry, "reqd_work_group_size"), i)); i++)
        json_array_append_new(required, json_integer(LLVMConstIntGetSExtValue(size)));
    json_object_update_new(kernel->summary,
                           json_pack("{ss so}", "entry", ir_name(entry), "required", required));
    for (unsigned i = 0; i < LLVMCountParams(entry); i++)
        if (!describe_argument(kernel, entry, i, error))
            return NULL;
    return entry;
}
