// IMA ADPCM: 16-bit samples to 4-bit codes, 1000 at a time, with the objects of MediaBench's
// rawcaudio. The codes must have the hash that Python's audioop.lin2adpcm gives for this signal.
#include <stdint.h>

enum { SAMPLES = 1000, FRAMES = 20 };

int16_t samples[SAMPLES];
uint8_t codes[SAMPLES / 2];
const int32_t index_table[16] = {-1, -1, -1, -1, 2, 4, 6, 8, -1, -1, -1, -1, 2, 4, 6, 8};
const int32_t step_table[89] = {
    7,     8,     9,     10,    11,    12,    13,    14,    16,    17,    19,   21,    23,
    25,    28,    31,    34,    37,    41,    45,    50,    55,    60,    66,   73,    80,
    88,    97,    107,   118,   130,   143,   157,   173,   190,   209,   230,  253,   279,
    307,   337,   371,   408,   449,   494,   544,   598,   658,   724,   796,  876,   963,
    1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,  2272,  2499,  2749, 3024,  3327,
    3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,  9493, 10442, 11487,
    12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767};
struct {
    int16_t predicted, index;
} state;

static int clamp(int value, int low, int high) {
    value = value < low ? low : value;
    return value > high ? high : value;
}

static inline int encode_sample(int sample, int *predicted, int *index) {
    int step = step_table[*index], difference = sample - *predicted;
    int negative = difference < 0, rest = negative ? -difference : difference;
    int code = 0, change = step >> 3;
    for (int bit = 0; bit < 3; bit++) {
        int fits = rest >= step >> bit, part = fits ? step >> bit : 0;
        code = 2 * code + fits;
        rest -= part;
        change += part;
    }
    code |= negative << 3;
    *predicted = clamp(*predicted + (negative ? -change : change), INT16_MIN, INT16_MAX);
    *index = clamp(*index + index_table[code], 0, 88);
    return code;
}

static void encode_frame(void) {
    int predicted = state.predicted, index = state.index;
    for (int i = 0; i < SAMPLES / 2; i++) {
        int first = encode_sample(samples[2 * i], &predicted, &index);
        codes[i] = (uint8_t)(first << 4 | encode_sample(samples[2 * i + 1], &predicted, &index));
    }
    state.predicted = (int16_t)predicted;
    state.index = (int16_t)index;
}

int main(void) {
    uint32_t hash = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < SAMPLES; i++)
            samples[i] = (int16_t)((i * (frame + 1) * 97 & 16383) - 8192);
        encode_frame();
        for (int i = 0; i < SAMPLES / 2; i++)
            hash = hash * 31 + codes[i];
    }
    return hash != 0x1f231e09;
}
