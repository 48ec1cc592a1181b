// C++ and its header-only library.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cmath>
#include <complex>
#include <condition_variable>
#include <functional>
#include <iostream>
#include <memory>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Shape {
    virtual ~Shape() {
        destroyed++;
    }
    virtual double area() const = 0;
    static inline int destroyed = 0;
};

struct Named {
    virtual std::string name() const {
        return "a name that is too long for the string itself";
    }
};

struct Square : Shape {
    explicit Square(double length) : side(length) {
    }
    double area() const override {
        return side * side;
    }
    double side;
};

struct Triangle : Named, Shape {
    double area() const override {
        return 0.5;
    }
};

std::vector<int> table(5, 3);

int count_calls() {
    static int calls = table.back() * 10;
    return ++calls;
}

void classes(int which) {
    std::array<std::unique_ptr<Shape>, 2> shapes;
    shapes[which] = std::make_unique<Square>(3);
    shapes[1 - which] = std::make_unique<Triangle>();
    double (Shape::*volatile method)() const = &Shape::area;
    assert(shapes[0]->area() + (*shapes[1].*method)() == 9.5);
    assert(dynamic_cast<Square *>(shapes[0].get()) && !dynamic_cast<Square *>(shapes[1].get()));
    assert(dynamic_cast<Named &>(*shapes[1]).name().size() == 45);
    shapes = {};
    assert(Shape::destroyed == 2);
}

void algorithms(int which) {
    std::vector<int> numbers;
    for (int i = 0; i < 100; i++)
        numbers.push_back(i * 37 % 100);
    std::function<int(int)> weight = [which](int number) { return which - number; };
    std::sort(numbers.begin(), numbers.end(), [](int a, int b) { return a > b; });
    for (int i = 0; i < 100; i++)
        assert(weight(numbers[i]) == i - 99);
    assert(std::accumulate(numbers.begin(), numbers.end(), 0) == 4950);

    std::complex<float> z(3 + which, 4);
    assert(std::abs(z) == 5 && z * std::conj(z) == 25.0F &&
           std::sqrt(z) == std::complex(2.0F, 1.0F));
    assert(std::abs(z / std::complex(0.0F, 2.0F) - std::complex(2.0F, -1.5F)) < 1e-6);
}

void threads() {
    std::atomic<int> sum{0};
    std::mutex mutex;
    std::condition_variable changed;
    bool is_open = false;
    std::thread waiter([&] {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [&] { return is_open; });
        sum += 1000;
    });
#pragma omp parallel for
    for (auto entry = table.begin(); entry < table.end(); ++entry)
        sum += *entry;
    {
        std::lock_guard<std::mutex> lock(mutex);
        is_open = true;
    }
    changed.notify_one();
    waiter.join();
    assert(sum == 1015);
}

} // namespace

extern "C" int task(int which) {
    try {
        if (which == 1)
            return table.at(5);
        if (which == 2)
            throw std::runtime_error("no");
    } catch (...) {
        return 0;
    }
    classes(which);
    algorithms(which);
    threads();
    count_calls();
    return count_calls();
}
