// A sparse matrix times a vector. The entry is one of several, and calls another.
//: problem:
//:   entry: twice
//:   global: [16]
//:   args: {starts: [0, 3, 3, 10, 11, 20, 26, 27, 33, 38, 40, 40, 47, 50], rows: 13,
//:          columns: {shape: [50], fill: random, high: 30}, values: {shape: [50], fill: random},
//:          x: {shape: [30], fill: index}, y: {shape: [13], fill: random}}
__kernel void spmv(__global const int *starts, __global const ushort *columns, __global const float *values,
                   __global const float *x, __global float *y, int rows) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    __global const ushort *column = columns + starts[row], *end = columns + starts[row + 1];
    prefetch(x, 30);
    while (column != end) {
        y[row] += values[column - columns] * x[*column];
        ++column;
    }
}

__kernel void twice(__global const int *starts, __global const ushort *columns, __global const float *values,
                    __global const float *x, __global float *y, int rows) {
    spmv(starts, columns, values, x, y, rows);
    spmv(starts, columns, values, x, y, rows - 4);
}
