#include "sim/data/formats/tensor_file.h"

#include "sim/data/formats/container.h"
#include "sim/data/formats/format.h"
#include "sim/data/formats/npy.h"
#include "sim/data/formats/pgm.h"
#include "sim/data/formats/png.h"
#include "sim/data/formats/raw.h"
#include "sim/data/formats/sigmf.h"
#include "sim/data/formats/text.h"
#include "sim/helper.h"

#include <inttypes.h>

static bool read_container(Reading *reading, const char *module, const char *library,
                           const char *package, GError **error) {
    g_autofree char *needs = g_strdup_printf("reading %s files needs %s: install the package %s",
                                             reading->origin.format, library, package);
    const ContainerModule *container = helper_load_module(module, needs, error);
    return container && container->read(reading, error);
}

static bool read_as(Reading *reading, Format format, GError **error) {
    switch (format.kind) {
    case FORMAT_NPY:
        return npy_read(reading, error);
    case FORMAT_NPZ:
        return read_container(reading, "npz", "libzip", "libzip-dev", error);
    case FORMAT_MAT:
        return read_container(reading, "mat", "matio", "libmatio-dev", error);
    case FORMAT_WAV:
        return read_container(reading, "wav", "libsndfile", "libsndfile1-dev", error);
    case FORMAT_SIGMF:
        return sigmf_read(reading, error);
    case FORMAT_SIGMF_ARCHIVE:
        return read_container(reading, "tar", "libarchive", "libarchive-dev", error);
    case FORMAT_PNG:
        return png_picture_read(reading, error);
    case FORMAT_PGM:
        return pgm_read(reading, error);
    case FORMAT_RAW:
        return raw_read(reading, error);
    default:
        return text_read(reading, error);
    }
}

// A key that changes nothing would let the user think that it had.
static bool expect_keys_apply(const ReadOptions *options, Format format, GError **error) {
    bool has_names = format.kind == FORMAT_NPZ || format.kind == FORMAT_MAT ||
                     format.kind == FORMAT_SIGMF_ARCHIVE;
    bool has_table_keys =
        options->has_header || options->has_index || options->decimal_mark || options->columns;
    const char *fault = NULL;
    if (options->name && !has_names)
        fault = "`name` is for files of several arrays";
    else if (options->header_bytes && format.kind != FORMAT_RAW)
        fault = "`header_bytes` is for raw samples";
    else if (has_table_keys && !format_is_text(format))
        fault = "`header`, `index`, `columns` and `decimal` are for text tables";
    return !fault ||
           error_set(error, STATUS_BAD_INPUT, "%s, but its format is %s", fault, format.name);
}

static bool transpose(Reading *reading, GError **error) {
    if (reading->tensor->shape.rank < 2)
        return error_set(error, STATUS_BAD_INPUT,
                         "`transpose` needs two axes, but it holds a vector");
    g_autoptr(Tensor) as_stored = reading->tensor;
    return (reading->tensor = tensor_transposed(as_stored, error)) != NULL;
}

static bool read_tensor(Reading *reading, GError **error) {
    const ReadOptions *options = reading->options;
    Format format;
    if (!format_find(reading, &format, error) || !expect_keys_apply(options, format, error))
        return false;
    reading->origin.format = format.kind == FORMAT_SIGMF ? "sigmf" : format.name;
    if (!read_as(reading, format, error) || (options->transposes && !transpose(reading, error)))
        return false;
    if (options->keeps_type || tensor_expect_finite(reading->tensor, error))
        return true;
    return format.kind == FORMAT_RAW &&
           error_append(error,
                        " (if its samples are not %s, `format` must say their type and byte order)",
                        format.name);
}

Tensor *tensor_stream_read(FILE *stream, const char *path, const ReadOptions *options,
                           Origin *origin, GPtrArray *notes, GError **error) {
    g_autoptr(GPtrArray) own_notes = g_ptr_array_new_with_free_func(g_free);
    Reading reading = {options, path, stream, file_size(stream), .notes = own_notes};
    if (!read_tensor(&reading, error)) {
        tensor_unref(reading.tensor);
        error_name_file(error, path);
        return NULL;
    }
    for (guint i = 0; i < own_notes->len; i++)
        g_ptr_array_add(notes, g_strconcat(path, ": ", own_notes->pdata[i], NULL));
    *origin = reading.origin;
    return reading.tensor;
}

Tensor *tensor_file_read(const char *path, const ReadOptions *options, Origin *origin,
                         GPtrArray *notes, GError **error) {
    g_autoptr(FILE) stream = file_open(path, error);
    return stream ? tensor_stream_read(stream, path, options, origin, notes, error) : NULL;
}

static SampleFormat samples_of(Format format) {
    SampleFormat samples = {0};
    raw_parse_format(format.name, &samples);
    return samples;
}

static bool find_output_format(const char *path, const char *name, const Shape *shape,
                               Format *format, GError **error) {
    if (name && !format_parse(name, format, error))
        return false;
    bool is_known = name || format_of_ending(path, format);
    bool is_picture = is_known && (format->kind == FORMAT_PNG || format->kind == FORMAT_PGM);
    bool is_raw = is_known && format->kind == FORMAT_RAW;
    if (!is_picture && !is_raw &&
        !(is_known && (format->kind == FORMAT_NPY || format_is_text(*format))))
        return error_set(
            error, STATUS_BAD_INPUT,
            "an output's ending, or its `format`, must be one of npy, csv, tsv, txt, png "
            "and pgm, or a type of raw samples such as cf32 or s16");
    if (shape->is_complex && is_picture)
        return error_set(error, STATUS_BAD_INPUT, "a picture cannot hold complex numbers");
    if (shape->is_complex && is_raw && !samples_of(*format).is_complex)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s samples are real, but the output is complex (c%s holds it)",
                         format->name, format->name);
    return true;
}

bool tensor_file_expect_writable(const char *path, const char *format, const Shape *shape,
                                 GError **error) {
    Format found;
    return find_output_format(path, format, shape, &found, error) || error_name_file(error, path);
}

static void write_raw(const Tensor *tensor, Format format, const Output *output, GPtrArray *notes) {
    int64_t clipped = raw_write(tensor, samples_of(format), output->stream);
    if (clipped)
        g_ptr_array_add(notes,
                        g_strdup_printf("%s: %" PRId64 " of its %" PRId64
                                        " numbers are out of the range of %s, and were clipped",
                                        output->path, clipped, shape_words(&tensor->shape),
                                        format.name));
}

static bool write_as(const Tensor *tensor, Format format, const Output *output, GPtrArray *notes,
                     GError **error) {
    switch (format.kind) {
    case FORMAT_PNG:
        return png_picture_write(tensor, output->stream, error);
    case FORMAT_PGM:
        pgm_write(tensor, output->stream);
        break;
    case FORMAT_NPY:
        npy_write(tensor, output->stream);
        break;
    case FORMAT_RAW:
        write_raw(tensor, format, output, notes);
        break;
    case FORMAT_TSV:
        text_write(tensor, '\t', output->stream);
        break;
    default:
        text_write(tensor, format.kind == FORMAT_CSV ? ',' : ' ', output->stream);
    }
    return true;
}

Output *tensor_file_write(const char *path, const char *format, const Tensor *tensor,
                          GPtrArray *notes, GError **error) {
    Format found;
    if (!find_output_format(path, format, &tensor->shape, &found, error)) {
        error_name_file(error, path);
        return NULL;
    }
    g_autoptr(Output) output = output_open(path, error);
    if (!output || write_as(tensor, found, output, notes, error))
        return g_steal_pointer(&output);
    error_name_file(error, path);
    return NULL;
}
