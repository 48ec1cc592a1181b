#include "frontends/opencl/host/binary.h"

#include <string.h>

static const char HEADING[] = "tilesim OpenCL binary, format 1\n";
// Its kind, what is relaxed in each language, and the modules of each.
#define CONTENTS "(yssaayaay)"

enum { HEADING_BYTES = sizeof HEADING - 1, CHECKSUM_BYTES = 64 };

static GVariant *pack_modules(const GPtrArray *modules) {
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("aay"));
    for (guint i = 0; i < modules->len; i++)
        g_variant_builder_add_value(
            &list, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, modules->pdata[i], true));
    return g_variant_builder_end(&list);
}

GBytes *binary_pack(const Bitcode *bitcode, BinaryKind kind) {
    g_autoptr(GVariant) contents = g_variant_ref_sink(
        g_variant_new("(yss@aay@aay)", kind, bitcode->relaxed, bitcode->relaxed_in_c,
                      pack_modules(bitcode->opencl), pack_modules(bitcode->natives)));
    const char *data = g_variant_get_data(contents);
    size_t bytes = g_variant_get_size(contents);
    g_autofree char *checksum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)data, bytes);
    GString *binary = g_string_append(g_string_new(HEADING), checksum);
    return g_string_free_to_bytes(g_string_append_len(binary, data, (gssize)bytes));
}

static void unpack_modules(GVariant *contents, size_t field, GPtrArray *modules) {
    g_autoptr(GVariant) list = g_variant_get_child_value(contents, field);
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        g_autoptr(GVariant) module = g_variant_get_child_value(list, i);
        g_ptr_array_add(modules, g_variant_get_data_as_bytes(module));
    }
}

// NULL if they do not match their checksum.
static GBytes *checked_contents(const char *data, size_t bytes) {
    if (bytes < CHECKSUM_BYTES)
        return NULL;
    g_autoptr(GBytes) contents = g_bytes_new(data + CHECKSUM_BYTES, bytes - CHECKSUM_BYTES);
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents);
    return memcmp(checksum, data, CHECKSUM_BYTES) == 0 ? g_steal_pointer(&contents) : NULL;
}

Bitcode *binary_unpack(const void *data, size_t bytes, BinaryKind *kind, GError **error) {
    if (bytes < HEADING_BYTES || memcmp(data, HEADING, HEADING_BYTES) != 0) {
        error_set(
            error, STATUS_BAD_INPUT,
            "the binary is for another device: make one from its source with tilesim compile");
        return NULL;
    }
    g_autoptr(GBytes) checked =
        checked_contents((const char *)data + HEADING_BYTES, bytes - HEADING_BYTES);
    if (!checked) {
        error_set(error, STATUS_BAD_INPUT, "the binary is damaged, or cut short");
        return NULL;
    }
    g_autoptr(GVariant) contents =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(CONTENTS), checked, false));
    guint8 stored_kind;
    const char *relaxed, *relaxed_in_c;
    g_variant_get(contents, "(y&s&saayaay)", &stored_kind, &relaxed, &relaxed_in_c, NULL, NULL);
    Bitcode *bitcode = bitcode_new();
    *kind = stored_kind;
    bitcode->relaxed = g_intern_string(relaxed);
    bitcode->relaxed_in_c = g_intern_string(relaxed_in_c);
    unpack_modules(contents, 3, bitcode->opencl);
    unpack_modules(contents, 4, bitcode->natives);
    return bitcode;
}
