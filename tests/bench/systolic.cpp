// The word-level systolic multiply, written plainly in SystemC: the peer that `make bench` times.
// One thread a tile, FIFOs of 4, a cycle for a load or a store and two for a multiply-add.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <systemc>

#include <cstdio>
#include <cstdlib>
#include <vector>

using namespace sc_core;

struct Array : sc_module {
    int r, n, phases;
    std::vector<float> a, b, c;
    std::vector<sc_fifo<float> *> west, north, result;
    sc_time cycle{1, SC_NS};

    Array(const sc_module_name &name, int edge, int size, int phase_count)
        : sc_module(name), r(edge), n(size), phases(phase_count), a(n * n), b(n * n), c(n * n) {
        for (int i = 0; i < n * n; i++) {
            a[i] = static_cast<float>(i % 7);
            b[i] = static_cast<float>(i % 5);
        }
        for (int i = 0; i < r * r; i++) {
            west.push_back(new sc_fifo<float>(4));
            north.push_back(new sc_fifo<float>(4));
            result.push_back(new sc_fifo<float>(4));
            sc_spawn([this, i] { compute(i / r, i % r); });
        }
        for (int i = 0; i < r; i++) {
            sc_spawn([this, i] { feed_row(i); });
            sc_spawn([this, i] { feed_column(i); });
        }
    }

    void compute(int row, int column) {
        int tile = row * r + column;
        for (int phase = 0; phase < phases; phase++) {
            float sum = 0;
            for (int k = 0; k < n; k++) {
                float x = west[tile]->read();
                if (column + 1 < r)
                    west[tile + 1]->write(x);
                float y = north[tile]->read();
                if (row + 1 < r)
                    north[tile + r]->write(y);
                sum += x * y;
                wait(2 * cycle);
            }
            result[tile]->write(sum);
        }
    }

    void feed_row(int row) {
        for (int phase = 0; phase < phases; phase++) {
            int first = (phase / (n / r) * r + row) * n;
            for (int k = 0; k < n; k++) {
                wait(cycle);
                west[row * r]->write(a[first + k]);
            }
            for (int column = 0; column < r; column++) {
                c[first + phase % (n / r) * r + column] = result[row * r + column]->read();
                wait(cycle);
            }
        }
    }

    void feed_column(int column) {
        for (int phase = 0; phase < phases; phase++) {
            for (int k = 0; k < n; k++) {
                wait(cycle);
                north[column]->write(b[k * n + phase % (n / r) * r + column]);
            }
        }
    }
};

// systolic R N PHASES: runs the first phases of the multiply, and checks one element.
int sc_main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    Array array("array", std::atoi(argv[1]), std::atoi(argv[2]), std::atoi(argv[3]));
    sc_start();
    float expected = 0;
    for (int k = 0; k < array.n; k++)
        expected += array.a[k] * array.b[k * array.n + 1];
    return array.c[1] != expected;
}
