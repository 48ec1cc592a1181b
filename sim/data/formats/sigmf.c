#include "sim/data/formats/sigmf.h"

#include "sim/data/file.h"
#include "sim/data/formats/raw.h"

#include <jansson.h>
#include <string.h>

static json_t *parse(GBytes *text, GError **error) {
    json_error_t fault;
    size_t size;
    const char *data = g_bytes_get_data(text, &size);
    json_t *meta = json_loadb(size ? data : "", size, JSON_DECODE_INT_AS_REAL, &fault);
    if (!meta)
        error_set(error, STATUS_BAD_INPUT, "its metadata is no JSON, on line %d: %s", fault.line,
                  fault.text);
    return meta;
}

// Leaves *count alone if the key is absent.
static bool read_count(const json_t *object, const char *key, int least, int64_t *count,
                       GError **error) {
    const json_t *value = json_object_get(object, key);
    if (!value)
        return true;
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number < least || number > 0x1p40 || number != (double)(int64_t)number)
        return error_set(error, STATUS_BAD_INPUT, "its %s must be a whole number from %d up", key,
                         least);
    *count = (int64_t)number;
    return true;
}

static bool read_header_bytes(const json_t *captures, int64_t *bytes, GError **error) {
    for (size_t i = 1; i < json_array_size(captures); i++)
        if (json_number_value(json_object_get(json_array_get(captures, i), "core:header_bytes")) !=
            0)
            return error_set(error, STATUS_BAD_INPUT,
                             "it has headers between its captures, which tilesim cannot skip");
    return read_count(json_array_get(captures, 0), "core:header_bytes", 0, bytes, error);
}

static bool describe(const json_t *meta, RawSamples *samples, GError **error) {
    const json_t *global = json_object_get(meta, "global");
    const char *type = json_string_value(json_object_get(global, "core:datatype"));
    if (!type)
        return error_set(error, STATUS_BAD_INPUT, "its metadata has no core:datatype in 'global'");
    if (!raw_parse_format(type, &samples->format))
        return error_set(error, STATUS_BAD_INPUT, "its core:datatype '%.40s' is not one of SigMF's",
                         type);
    int64_t header = 0, trailer = 0;
    if (!read_count(global, "core:num_channels", 1, &samples->channels, error) ||
        !read_count(global, "core:trailing_bytes", 0, &trailer, error) ||
        !read_header_bytes(json_object_get(meta, "captures"), &header, error))
        return false;
    samples->start += header;
    samples->bytes -= header + trailer;
    return true;
}

bool sigmf_read_dataset(Reading *reading, GBytes *meta, FILE *stream, int64_t start, int64_t bytes,
                        GError **error) {
    RawSamples samples = {.start = start, .bytes = bytes, .channels = 1};
    json_t *parsed = parse(meta, error);
    bool is_described = parsed && describe(parsed, &samples, error);
    json_decref(parsed);
    return is_described && raw_read_samples(reading, stream, &samples, error);
}

static bool has_ending(const char *path, const char *ending) {
    const char *own = strrchr(path, '.');
    return own && g_ascii_strcasecmp(own, ending) == 0;
}

static char *with_ending(const char *path, const char *ending) {
    const char *name = strrchr(path, '/'), *own = strrchr(name ? name : path, '.');
    return g_strdup_printf("%.*s%s", (int)(own ? (size_t)(own - path) : strlen(path)), path,
                           ending);
}

// The metadata may name a file of another program's, in its own folder.
static char *dataset_path(const char *meta_path, GBytes *text) {
    json_t *meta = text ? parse(text, NULL) : NULL;
    const char *name =
        json_string_value(json_object_get(json_object_get(meta, "global"), "core:dataset"));
    g_autofree char *folder = g_path_get_dirname(meta_path);
    char *path = name ? g_build_filename(folder, name, NULL) : with_ending(meta_path, SIGMF_DATA);
    json_decref(meta);
    return path;
}

char *sigmf_partner(const char *path) {
    if (has_ending(path, SIGMF_DATA))
        return with_ending(path, SIGMF_META);
    if (!has_ending(path, SIGMF_META))
        return NULL;
    g_autoptr(GBytes) meta = file_read(path, SIGMF_MAX_META_BYTES, NULL);
    return dataset_path(path, meta);
}

bool sigmf_read(Reading *reading, GError **error) {
    bool is_meta = has_ending(reading->path, SIGMF_META);
    g_autofree char *meta_path =
        is_meta ? g_strdup(reading->path) : with_ending(reading->path, SIGMF_META);
    g_autoptr(GBytes) meta = file_read(meta_path, SIGMF_MAX_META_BYTES, error);
    if (!meta)
        return error_append(error, " (without it, `format` can say what the samples are)");
    if (!is_meta)
        return sigmf_read_dataset(reading, meta, reading->stream, 0, reading->bytes, error);
    g_autofree char *path = dataset_path(meta_path, meta);
    g_autoptr(FILE) dataset = file_open(path, error);
    return dataset && sigmf_read_dataset(reading, meta, dataset, 0, file_size(dataset), error);
}
