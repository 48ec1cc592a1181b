#include "sim/data/formats/raw.h"

#include "sim/data/formats/records.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const other_names[][2] = {
    {"complex64", "cf32"}, {"complex128", "cf64"}, {"cfile", "cf32"}, {"fc32", "cf32"},
    {"fc64", "cf64"},      {"sc8", "cs8"},         {"sc16", "cs16"},  {"sc32", "cs32"},
    {"c8", "cs8"},         {"c16", "cs16"},        {"float", "f32"},  {"double", "f64"},
};

static const char *usual_name(const char *type) {
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (g_str_equal(type, other_names[i][0]))
            return other_names[i][1];
    return type;
}

// Cuts "_le", "be" or the like from after the type's digits. Returns whether it was big-endian.
static bool cut_byte_order(char *name) {
    char *digits = strpbrk(name, "0123456789");
    char *order = digits ? digits + strspn(digits, "0123456789") : name;
    const char *word = order + (*order == '_' || *order == '-');
    bool is_big_endian = g_str_equal(word, "be");
    if (is_big_endian || g_str_equal(word, "le"))
        *order = '\0';
    return is_big_endian;
}

bool raw_parse_format(const char *name, SampleFormat *format) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    format->is_big_endian = cut_byte_order(lower);
    const char *type = usual_name(lower);
    if (!g_regex_match_simple("^[cr]?((f|float)(16|32|64)|(s|i|u|u?int)(8|16|32|64))$", type,
                              G_REGEX_RAW, 0))
        return false;
    format->is_complex = *type == 'c';
    char kind = type[*type == 'c' || *type == 'r'];
    int bits = (int)g_ascii_strtoll(strpbrk(type, "0123456789"), NULL, 10);
    format->type = (NumberType){(char)(kind == 's' ? 'i' : kind), bits / 8};
    return true;
}

const char *raw_format_name(SampleFormat format) {
    g_autofree char *name = g_strdup_printf(
        "%s%c%d%s", format.is_complex ? "c" : "", format.type.kind == 'i' ? 's' : format.type.kind,
        8 * format.type.bytes, format.is_big_endian ? "_be" : "");
    return g_intern_string(name);
}

// A radio's unsigned samples swing about the middle of their range: 127.5 for bytes.
static double centre_of(SampleFormat format) {
    bool is_centred = format.is_complex && format.type.kind == 'u';
    return is_centred ? ldexp(1, 8 * format.type.bytes - 1) - 0.5 : 0;
}

// Bytes of another type or order give floats whose exponents are extreme, or anything at all. A
// signal's keep within a few tens of one another.
static bool has_wild_exponents(const Tensor *tensor) {
    enum { MOST_SAMPLED = 4096, EXTREME = 64, LIMIT = 200 };
    int counts[2 * LIMIT + 1] = {0}, sampled = 0, extreme = 0;
    int64_t words = shape_words(&tensor->shape);
    // An odd step meets real and imaginary parts alike.
    for (int64_t i = 0; i < words; i += words / MOST_SAMPLED | 1) {
        long double value = tensor_number(tensor, i);
        if (value == 0)
            continue;
        int exponent = isfinite(value) ? CLAMP(ilogbl(value), -LIMIT, LIMIT) : LIMIT;
        counts[exponent + LIMIT]++;
        extreme += abs(exponent) > EXTREME;
        sampled++;
    }
    int spread = 0; // of all but the lowest and the highest tenth
    for (int i = 0, below = 0; i <= 2 * LIMIT; below += counts[i++])
        spread += 10 * below > sampled && 10 * below < 9 * sampled;
    return 2 * extreme > sampled || spread > EXTREME;
}

static bool expect_whole_samples(const Reading *reading, const RawSamples *samples,
                                 int64_t sample_bytes, GError **error) {
    if (samples->bytes < 0)
        return error_set(error, STATUS_BAD_INPUT, "it is shorter than its header");
    if (samples->bytes % sample_bytes == 0 || reading->options->count)
        return true;
    return error_set(error, STATUS_BAD_INPUT,
                     "its %" PRId64 " bytes are no whole number of %" PRId64
                     "-byte samples of %s (if it was cut short, `count: %" PRId64
                     "` takes the whole ones)",
                     samples->bytes, sample_bytes, raw_format_name(samples->format),
                     MAX(samples->bytes / sample_bytes - reading->options->offset, 0));
}

bool raw_read_samples(Reading *reading, FILE *stream, const RawSamples *samples, GError **error) {
    SampleFormat format = samples->format;
    RecordField number = {format.type, format.is_big_endian, 0};
    Records records = {samples->start, format.type.bytes, &number, 1, .centre = centre_of(format)};
    int64_t sample_bytes = samples->channels * format.type.bytes * (format.is_complex ? 2 : 1);
    StoredArray array = {
        .shape = {samples->channels > 1 ? 2 : 1,
                  {samples->bytes / sample_bytes, samples->channels},
                  format.is_complex},
        .type = format.type,
        .has_channels = samples->channels > 1,
        .is_centred = records.centre != 0,
    };
    if (!expect_whole_samples(reading, samples, sample_bytes, error) ||
        !reading_select(reading, &array, error) || !records_read(reading, stream, &records, error))
        return false;
    if (format.type.kind == 'f' && has_wild_exponents(reading->tensor))
        reading_note(reading,
                     "read as %s, many of its values are denormal, tiny or huge, so it may hold "
                     "another type or byte order (say which, as in `format: %ss16`)",
                     raw_format_name(format), format.is_complex ? "c" : "");
    return true;
}

bool raw_read(Reading *reading, GError **error) {
    int64_t start = reading->options->header_bytes;
    RawSamples samples = {.start = start, .bytes = reading->bytes - start, .channels = 1};
    raw_parse_format(reading->origin.format, &samples.format);
    return raw_read_samples(reading, reading->stream, &samples, error);
}

// Returns whether the format holds the value, to within rounding.
static bool write_number(long double value, SampleFormat format, FILE *stream) {
    uint8_t number[sizeof(long double)];
    value += centre_of(format);
    number_store_nearest(number, format.type, value);
    long double stored = number_load(number, format.type);
    if (format.is_big_endian)
        records_swap_bytes(number, format.type.bytes);
    fwrite(number, (size_t)format.type.bytes, 1, stream);
    if (format.type.kind == 'f')
        return isfinite(stored) || !isfinite(value);
    return fabsl(stored - value) <= 0.5L;
}

int64_t raw_write(const Tensor *tensor, SampleFormat format, FILE *stream) {
    bool adds_zeros = format.is_complex && !tensor->shape.is_complex;
    int64_t clipped = 0;
    for (int64_t i = 0, words = shape_words(&tensor->shape); i < words; i++) {
        clipped += !write_number(tensor_number(tensor, i), format, stream);
        if (adds_zeros)
            write_number(0, format, stream);
    }
    return clipped;
}
