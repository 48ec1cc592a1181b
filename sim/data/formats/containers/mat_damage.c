#include "sim/data/formats/containers/mat_damage.h"
#include "sim/arithmetic.h"

#include <zlib.h>

static bool refuse_short(GError **error) {
    return error_set(error, STATUS_BAD_INPUT, "it is cut short");
}

static bool read_words(FILE *stream, int64_t position, guint32 *words, size_t count) {
    return fseeko(stream, position, SEEK_SET) == 0 &&
           fread(words, sizeof *words, count, stream) == count;
}

// Each variable is five words, its name and its numbers. The tens of the first word say their type.
bool mat4_expect_undamaged(Reading *reading, guint variable, GError **error) {
    enum { TYPE, ROWS, COLUMNS, IS_COMPLEX, NAME_BYTES, WORDS };
    static const int number_bytes[10] = {8, 4, 4, 2, 2, 1};
    int64_t end = 0;
    for (guint i = 0; i <= variable; i++) {
        guint32 header[WORDS];
        if (!read_words(reading->stream, end, header, WORDS))
            return refuse_short(error);
        bool is_big_endian = header[TYPE] > UINT16_MAX;
        for (int word = 0; is_big_endian && word < WORDS; word++)
            header[word] = GUINT32_FROM_BE(header[word]);
        int element_bytes = number_bytes[header[TYPE] / 10 % 10] * (header[IS_COMPLEX] ? 2 : 1);
        int64_t bytes = multiply_capped((int64_t)header[ROWS] * element_bytes, header[COLUMNS]);
        end = add_capped(end + (int64_t)sizeof header + header[NAME_BYTES], bytes);
    }
    return end <= reading->bytes || refuse_short(error);
}

// zlib compares the checksum when it reaches the end.
static bool inflates(FILE *stream) {
    Bytef packed[1 << 16], unpacked[1 << 16];
    z_stream state = {0};
    int status = inflateInit(&state);
    while (status == Z_OK) {
        if (!state.avail_in) {
            state.avail_in = (uInt)fread(packed, 1, sizeof packed, stream);
            state.next_in = packed;
        }
        state.next_out = unpacked;
        state.avail_out = sizeof unpacked;
        status = inflate(&state, Z_NO_FLUSH);
    }
    inflateEnd(&state);
    return status == Z_STREAM_END;
}

// After the header, each variable is a type, a length and that many bytes.
bool mat5_expect_undamaged(Reading *reading, guint variable, GError **error) {
    enum { HEADER_BYTES = 128, COMPRESSED_TYPE = 15 };
    FILE *stream = reading->stream;
    fseeko(stream, HEADER_BYTES - 2, SEEK_SET);
    bool is_big_endian = getc(stream) == 'M';
    int64_t end = HEADER_BYTES;
    guint32 type = 0;
    for (guint i = 0; i <= variable; i++) {
        guint32 tag[2] = {0};
        if (!read_words(stream, end, tag, 2))
            return refuse_short(error);
        type = is_big_endian ? GUINT32_FROM_BE(tag[0]) : tag[0];
        end += (int64_t)sizeof tag + (is_big_endian ? GUINT32_FROM_BE(tag[1]) : tag[1]);
    }
    if (end > reading->bytes)
        return refuse_short(error);
    return type != COMPRESSED_TYPE || reading->options->count || inflates(stream) ||
           error_set(error, STATUS_BAD_INPUT,
                     "it is damaged: its compressed data has the wrong checksum");
}
