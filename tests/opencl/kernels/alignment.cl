// Sequence alignment along anti-diagonals, with a flag that ends the loop for the whole group.
//: problem:
//:   global: [16]
//:   args: {a: {shape: [16], fill: random, high: 4}, b: {shape: [8], fill: random, high: 4},
//:          penalty: 2, scores: {shape: [2, 8, 8]}}
//: mapping: {local: [8]}
__constant int similarity[4][4] = {{5, -1, -2, -1}, {-1, 5, -3, -2}, {-2, -3, 5, -1}, {-1, -2, -1, 5}};

__kernel void align(__global char *a, __constant char *b, char penalty, __global int (*scores)[8][8]) {
    __local int table[9][9];
    __local bool is_done;
    int row = get_local_id(0) + 1, diagonal = 0;
    table[row][0] = table[0][row] = -row * penalty;
    if (row == 1)
        table[0][0] = is_done = false;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (true) {
        int column = ++diagonal - row + 1;
        if (column >= 1 && column <= 8) {
            int match = table[row - 1][column - 1] + similarity[a[get_global_id(0)]][b[column - 1]];
            table[row][column] = max(match, max(table[row - 1][column], table[row][column - 1]) - penalty);
            if (row + column == 16)
                is_done = true;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_done)
            break;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 8; i++)
        scores[get_group_id(0)][row - 1][i] = table[row][i + 1];
}
