// AES-128 with four lookup tables, in output feedback mode. The first block must be the example
// of FIPS 197, appendix C.1.
#include <stdint.h>

enum { ROUNDS = 10, BLOCKS = 256 };

uint8_t sbox[256];
uint32_t table0[256], table1[256], table2[256], table3[256];
uint32_t round_keys[4 * (ROUNDS + 1)];
uint32_t stream[BLOCKS + 1][4];

static uint32_t twice(uint32_t byte) {
    return byte << 1 ^ (byte >> 7) * 0x11b;
}

static uint32_t rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void make_tables(void) {
    uint8_t powers[255]; // of 3, which generates the field
    for (uint32_t i = 0, power = 1; i < 255; i++, power ^= twice(power))
        powers[i] = (uint8_t)power;
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        uint32_t inverse = powers[(255 - i) % 255];
        uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        sbox[powers[i]] = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
    }
    for (int i = 0; i < 256; i++) {
        uint32_t s = sbox[i], column = twice(s) << 24 | s << 16 | s << 8 | (twice(s) ^ s);
        table0[i] = column;
        table1[i] = rotate(column, 8);
        table2[i] = rotate(column, 16);
        table3[i] = rotate(column, 24);
    }
}

// Each of these takes one byte from each word.
static inline uint32_t substitute(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return (uint32_t)sbox[a >> 24] << 24 | (uint32_t)sbox[b >> 16 & 255] << 16 |
           (uint32_t)sbox[c >> 8 & 255] << 8 | sbox[d & 255];
}

static inline uint32_t mix(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return table0[a >> 24] ^ table1[b >> 16 & 255] ^ table2[c >> 8 & 255] ^ table3[d & 255];
}

static void expand_key(void) {
    for (uint32_t i = 4, constant = 1; i < 4 * (ROUNDS + 1); i++) {
        uint32_t word = round_keys[i - 1];
        if (i % 4 == 0) {
            word = rotate(word, 24);
            word = substitute(word, word, word, word) ^ constant << 24;
            constant = twice(constant);
        }
        round_keys[i] = round_keys[i - 4] ^ word;
    }
}

static void encrypt_block(const uint32_t *in, uint32_t *out) {
    const uint32_t *key = round_keys;
    uint32_t a = in[0] ^ key[0], b = in[1] ^ key[1], c = in[2] ^ key[2], d = in[3] ^ key[3];
    for (int round = 1; round < ROUNDS; round++) {
        key += 4;
        uint32_t next_a = mix(a, b, c, d) ^ key[0], next_b = mix(b, c, d, a) ^ key[1];
        uint32_t next_c = mix(c, d, a, b) ^ key[2], next_d = mix(d, a, b, c) ^ key[3];
        a = next_a;
        b = next_b;
        c = next_c;
        d = next_d;
    }
    out[0] = substitute(a, b, c, d) ^ key[4];
    out[1] = substitute(b, c, d, a) ^ key[5];
    out[2] = substitute(c, d, a, b) ^ key[6];
    out[3] = substitute(d, a, b, c) ^ key[7];
}

int main(void) {
    make_tables();
    for (uint32_t i = 0; i < 4; i++) {
        round_keys[i] = 0x00010203 + i * 0x04040404;
        stream[0][i] = 0x00112233 + i * 0x44444444;
    }
    expand_key();
    for (int block = 0; block < BLOCKS; block++)
        encrypt_block(stream[block], stream[block + 1]);
    const uint32_t *first = stream[1];
    return first[0] != 0x69c4e0d8 || first[1] != 0x6a7b0430 || first[2] != 0xd8cdb780 ||
           first[3] != 0x70b4c55a;
}
