// The containers that need the runtime, against plain arrays.
#include <cassert>
#include <list>
#include <map>
#include <unordered_set>

// The black nodes on each path down, which must all have as many, with no two reds in a row.
static int black_height(const std::_Rb_tree_node_base *node) {
    if (!node)
        return 0;
    int height = black_height(node->_M_left);
    assert(height == black_height(node->_M_right));
    assert(node->_M_color == std::_S_black || node->_M_parent->_M_color == std::_S_black);
    return height + (node->_M_color == std::_S_black);
}

extern "C" int task(int which) {
    enum { KEYS = 64 };
    bool has[KEYS] = {};
    std::map<int, int> squares;
    std::unordered_set<int> keys;
    unsigned random = which;
    for (int step = 0; step < 500 + KEYS; step++) {
        random = random * 1664525 + 1013904223;
        int key = step < 500 ? random >> 26 : step - 500;
        has[key] = step < 500 && !has[key];
        if (has[key]) {
            squares[key] = key * key;
            keys.insert(key);
        } else {
            squares.erase(key);
            keys.erase(key);
        }
        black_height(squares.end()._M_node->_M_parent);
        auto up = squares.begin();
        auto down = squares.rbegin();
        for (int i = 0; step % 16 == 0 && i < KEYS; i++) {
            assert(keys.count(i) == has[i] && (!has[i] || up++->second == i * i));
            assert(!has[KEYS - 1 - i] || down++->first == KEYS - 1 - i);
        }
    }
    assert(squares.begin() == squares.end() && keys.empty());

    std::list<int> list{1, 2, 3}, other{4, 5}, empty;
    list.splice(++list.begin(), other);
    list.reverse();
    list.pop_front();
    list.swap(empty);
    int digits = 0;
    for (int digit : empty)
        digits = 10 * digits + digit;
    return list.begin() == list.end() ? digits : 0;
}
