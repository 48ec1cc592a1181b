// Sobel edge detection. On the image x^2 + 3y^2 + xy, the two gradients are known exactly.
#include <stdint.h>
#include <stdlib.h>

enum { WIDTH = 66, HEIGHT = 50, THRESHOLD = 2000 };

int16_t image[HEIGHT][WIDTH];
int16_t across[HEIGHT][WIDTH], down[HEIGHT][WIDTH];
uint8_t edges[HEIGHT][WIDTH];

static void find_gradients(void) {
    for (int y = 1; y < HEIGHT - 1; y++) {
        const int16_t *above = image[y - 1], *row = image[y], *below = image[y + 1];
        for (int x = 1; x < WIDTH - 1; x++) {
            int falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
            across[y][x] = (int16_t)(falling + rising + 2 * (row[x + 1] - row[x - 1]));
            down[y][x] = (int16_t)(falling - rising + 2 * (below[x] - above[x]));
        }
    }
}

static void mark_edges(void) {
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 1; x < WIDTH - 1; x++)
            edges[y][x] = abs(across[y][x]) + abs(down[y][x]) > THRESHOLD;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            image[y][x] = (int16_t)(x * x + 3 * y * y + x * y);
    find_gradients();
    mark_edges();
    int wrong = 0;
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 1; x < WIDTH - 1; x++)
            wrong += (across[y][x] != 8 * (2 * x + y)) | (down[y][x] != 8 * (6 * y + x)) |
                     (edges[y][x] != (8 * (3 * x + 7 * y) > THRESHOLD));
    return wrong != 0;
}
