// The 8 x 8 DCT with quantisation. Each block of the image is one cosine pattern, so it must give
// one known level and 63 zeros.
#include <math.h>
#include <stdint.h>

enum { BLOCKS = 64, AMPLITUDE = 400 };

uint8_t pixels[BLOCKS][8][8];
int16_t levels[BLOCKS][8][8];
float basis[8][8], reciprocal_steps[8][8];

static int step_of(int u, int v) {
    return 16 + 4 * (u + v);
}

static void transform(int block) {
    float rows[8][8];
    for (int y = 0; y < 8; y++)
        for (int v = 0; v < 8; v++) {
            float sum = 0;
            for (int x = 0; x < 8; x++)
                sum += basis[v][x] * (float)(pixels[block][y][x] - 128);
            rows[y][v] = sum;
        }
    for (int u = 0; u < 8; u++)
        for (int v = 0; v < 8; v++) {
            float sum = 0;
            for (int y = 0; y < 8; y++)
                sum += basis[u][y] * rows[y][v];
            levels[block][u][v] = (int16_t)rintf(sum * reciprocal_steps[u][v]);
        }
}

int main(void) {
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++) {
            basis[u][x] = (u ? 0.5F : sqrtf(0.125F)) * cosf((float)((2 * x + 1) * u) * 0.19634954F);
            reciprocal_steps[u][x] = 1 / (float)step_of(u, x);
        }
    for (int block = 0; block < BLOCKS; block++)
        for (int y = 0; y < 8; y++)
            for (int x = 0; x < 8; x++)
                pixels[block][y][x] =
                    (uint8_t)(128.5F + AMPLITUDE * basis[block >> 3][y] * basis[block & 7][x]);
    for (int block = 0; block < BLOCKS; block++)
        transform(block);
    int wrong = 0;
    for (int block = 0; block < BLOCKS; block++) {
        int u = block >> 3, v = block & 7, step = step_of(u, v), nonzero = 0;
        for (int i = 0; i < 64; i++)
            nonzero += levels[block][i >> 3][i & 7] != 0;
        int error = levels[block][u][v] * step - AMPLITUDE;
        wrong += nonzero != 1 || error > step / 2 + 4 || error < -step / 2 - 4;
    }
    return wrong != 0;
}
