// Floyd-Steinberg dithering of a grey ramp. Each band of columns must keep its mean brightness.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 128, HEIGHT = 64, BAND = 16 };

uint8_t grey[HEIGHT][WIDTH], dots[HEIGHT][WIDTH];
// In sixteenths, with a column of margin on each side.
int error_here[WIDTH + 2], error_below[WIDTH + 2];

static void dither_row(int y) {
    int right = 0, below_left = 0, below = 0;
    for (int x = 0; x < WIDTH; x++) {
        int wanted = grey[y][x] + ((error_here[x + 1] + right + 8) >> 4);
        int shown = wanted < 128 ? 0 : 255, error = wanted - shown;
        dots[y][x] = (uint8_t)shown;
        right = 7 * error;
        error_below[x] = below_left + 3 * error;
        below_left = below + 5 * error;
        below = error;
    }
    error_below[WIDTH] = below_left;
    memcpy(error_here, error_below, sizeof error_here);
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            grey[y][x] = (uint8_t)(32 + x + y);
    for (int y = 0; y < HEIGHT; y++)
        dither_row(y);
    int wrong = 0;
    for (int left = 0; left < WIDTH; left += BAND) {
        int excess = 0;
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < BAND; x++)
                excess += (dots[y][left + x] ? 255 : 0) - grey[y][left + x];
        wrong += abs(excess) > 3 * BAND * HEIGHT;
    }
    return wrong != 0;
}
