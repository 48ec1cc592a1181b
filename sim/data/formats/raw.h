// Raw samples, as radios and converters record them: numbers of one type and nothing else. A
// complex sample is its real part and then its imaginary part.
#pragma once

#include "sim/data/formats/reading.h"

typedef struct {
    NumberType type;
    bool is_complex, is_big_endian;
} SampleFormat;

// Takes "cs16" or "f32_be", and the names that SigMF, UHD, GNU Radio and NumPy have for them.
bool raw_parse_format(const char *name, SampleFormat *format);
// In the first of those forms. The text is interned.
const char *raw_format_name(SampleFormat format);

// Where the samples are in a stream.
typedef struct {
    SampleFormat format;
    int64_t start, bytes;
    int64_t channels; // whose samples alternate
} RawSamples;

bool raw_read_samples(Reading *reading, FILE *stream, const RawSamples *samples, GError **error);
// A whole file of the format that reading->origin names.
bool raw_read(Reading *reading, GError **error);

// Rounds each number to the nearest that the format holds. Returns how many were out of its range.
int64_t raw_write(const Tensor *tensor, SampleFormat format, FILE *stream);
