#include "sim/data/formats/format.h"

#include "sim/data/formats/raw.h"
#include "sim/words.h"

#include <string.h>

// The first of a format's names is its own.
static const char *const names[FORMAT_RAW][6] = {
    [FORMAT_NPY] = {"npy"},
    [FORMAT_NPZ] = {"npz"},
    [FORMAT_MAT] = {"mat", "matlab"},
    [FORMAT_WAV] = {"wav", "wave", "rf64", "w64", "flac"},
    [FORMAT_SIGMF] = {"sigmf-meta", "sigmf-data"},
    [FORMAT_SIGMF_ARCHIVE] = {"sigmf"},
    [FORMAT_PNG] = {"png"},
    [FORMAT_PGM] = {"pgm"},
    [FORMAT_CSV] = {"csv"},
    [FORMAT_TSV] = {"tsv"},
    [FORMAT_TXT] = {"txt", "text"},
};

// Each is too long to be the start of a recording by chance.
static const struct {
    FormatKind kind;
    size_t offset;
    const char *bytes;
} signatures[] = {
    {FORMAT_NPY, 0, "\x93NUMPY"},      {FORMAT_NPZ, 0, "PK\3\4"},
    {FORMAT_MAT, 0, "MATLAB 5.0 MAT"}, {FORMAT_MAT, 0, "MATLAB 7.3 MAT"},
    {FORMAT_WAV, 8, "WAVE"},           {FORMAT_WAV, 0, "fLaC"},
    {FORMAT_PNG, 0, "\x89PNG\r\n"},    {FORMAT_SIGMF_ARCHIVE, 257, "ustar"},
};

enum { START_BYTES = 4096 };

typedef struct {
    char bytes[START_BYTES + 1];
    size_t size;
} Start;

static Format format_of(FormatKind kind) {
    return (Format){kind, names[kind][0]};
}

bool format_parse(const char *name, Format *format, GError **error) {
    name += *name == '.';
    for (FormatKind kind = 0; kind < FORMAT_RAW; kind++) {
        for (const char *const *known = names[kind]; *known; known++) {
            *format = format_of(kind);
            if (names_match(name, *known))
                return true;
        }
    }
    SampleFormat samples;
    if (!raw_parse_format(name, &samples))
        return error_set(
            error, STATUS_BAD_INPUT,
            "unknown format '%.40s' (known: npy, npz, mat, wav, sigmf, csv, png, pgm, and raw f32, "
            "f64, s32, s16, s8, u16 or u8, with c before for complex and _be after for big-endian)",
            name);
    *format = (Format){FORMAT_RAW, raw_format_name(samples)};
    return true;
}

bool format_of_ending(const char *path, Format *format) {
    const char *ending = strrchr(path, '.');
    return ending && format_parse(ending, format, NULL);
}

static bool starts_as_text(const Start *start) {
    const char *end;
    // The last letter may have been cut in two.
    if (!g_utf8_validate_len(start->bytes, start->size, &end) &&
        end < start->bytes + MIN(start->size, START_BYTES - 4))
        return false;
    for (const char *at = start->bytes; at < end; at++)
        if (g_ascii_iscntrl(*at) && !g_ascii_isspace(*at))
            return false;
    return true;
}

static bool format_of_signature(const Start *start, Format *format) {
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        *format = format_of(signatures[i].kind);
        if (g_str_has_prefix(start->bytes + signatures[i].offset, signatures[i].bytes))
            return !starts_as_text(start);
    }
    return false;
}

static bool guess(const Start *start, Format *format, GError **error) {
    if (g_regex_match_simple("^P[25]\\s+[#\\d]", start->bytes, G_REGEX_RAW, 0))
        *format = format_of(FORMAT_PGM);
    else if (starts_as_text(start))
        *format = format_of(FORMAT_TXT);
    else if (g_str_has_prefix(start->bytes, "\x1f\x8b\x08"))
        return error_set(error, STATUS_BAD_INPUT, "it is compressed: unpack it with gunzip");
    else
        return error_set(
            error, STATUS_BAD_INPUT,
            "it is neither UTF-8 text nor a format that names its own type, so `format` "
            "must say what its samples are, such as cs16, cu8, cf32, s16 or f32");
    return true;
}

static void doubt_raw(Reading *reading, const Start *start, Format raw) {
    Format seen;
    if (reading->options->header_bytes)
        return;
    if (format_of_signature(start, &seen))
        reading_note(
            reading,
            "it is read as raw %s samples, header and all, but is a %s file (leave `format` out)",
            raw.name, seen.name);
    else if (start->size > 8 &&
             strspn(start->bytes, "0123456789+-.,;eEij() \t\r\n") > start->size * 3 / 4 &&
             starts_as_text(start))
        reading_note(
            reading,
            "it is read as raw %s samples, but looks like text (`format: csv` reads it so)",
            raw.name);
}

static bool find(Reading *reading, const Start *start, Format *format, GError **error) {
    const char *named = reading->options->format;
    Format ending;
    bool has_ending = format_of_ending(reading->path, &ending);
    if (named && !format_parse(named, format, error))
        return false;
    // One name serves for SigMF's pair of files and for its archive.
    if (named && format->kind == FORMAT_SIGMF_ARCHIVE && has_ending && ending.kind == FORMAT_SIGMF)
        *format = ending;
    if (named)
        return true;
    // The metadata alone says what a dataset holds.
    if (!(has_ending && ending.kind == FORMAT_SIGMF) && format_of_signature(start, format))
        return true;
    // MATLAB's `save -ascii` and Octave write text under this ending too.
    if (!has_ending || (ending.kind == FORMAT_MAT && starts_as_text(start)))
        return guess(start, format, error);
    *format = ending;
    return true;
}

bool format_find(Reading *reading, Format *format, GError **error) {
    Start start = {0};
    start.size = fread(start.bytes, 1, START_BYTES, reading->stream);
    rewind(reading->stream);
    if (!find(reading, &start, format, error))
        return false;
    if (format->kind == FORMAT_RAW)
        doubt_raw(reading, &start, *format);
    return true;
}
