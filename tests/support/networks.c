#include "tests/support/networks.h"

char *random_network(GRand *random, int round, const char *more, int *nodes) {
    static const char *const topologies[] = {"mesh", "torus", "ring", "crossbar"};
    static const char *const orders[] = {"xy", "yx", "+x+y", "-y-x", "-xy"};
    int columns = g_rand_int_range(random, 1, 7);
    int rows = g_rand_int_range(random, 1, 7);
    int buffer = g_rand_int_range(random, 1, 10);
    int piece = g_rand_int_range(random, 1, buffer + 1);
    *nodes = columns * rows;
    return g_strdup_printf(
        "topology: %s, routing: %s, columns: %d, rows: %d, buffer_flits: %d, piece_flits: %d, %s",
        topologies[round % 4], orders[round % 5], columns, rows, buffer, piece, more);
}
