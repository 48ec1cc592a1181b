// IMA ADPCM: 4-bit codes to 16-bit samples, 1000 at a time. The samples must have the hash that
// Python's audioop.adpcm2lin gives for these codes.
#include <stdint.h>

enum { SAMPLES = 1000, FRAMES = 20 };

uint8_t codes[SAMPLES / 2];
int16_t samples[SAMPLES];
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

static inline int16_t decode_sample(int code, int *predicted, int *index) {
    int step = step_table[*index], change = step >> 3;
    for (int bit = 0; bit < 3; bit++)
        change += code & 4 >> bit ? step >> bit : 0;
    *predicted = clamp(*predicted + (code & 8 ? -change : change), INT16_MIN, INT16_MAX);
    *index = clamp(*index + index_table[code], 0, 88);
    return (int16_t)*predicted;
}

static void decode_frame(void) {
    int predicted = state.predicted, index = state.index;
    for (int i = 0; i < SAMPLES / 2; i++) {
        samples[2 * i] = decode_sample(codes[i] >> 4, &predicted, &index);
        samples[2 * i + 1] = decode_sample(codes[i] & 15, &predicted, &index);
    }
    state.predicted = (int16_t)predicted;
    state.index = (int16_t)index;
}

int main(void) {
    uint32_t hash = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < SAMPLES / 2; i++)
            codes[i] = (uint8_t)((i * 73 + frame) & (i & 1 ? 0xfb : 0xbb));
        decode_frame();
        for (int i = 0; i < SAMPLES; i++)
            hash = hash * 31 + (uint16_t)samples[i];
    }
    return hash != 0x17df6d38;
}
