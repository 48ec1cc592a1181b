// Disjoint sets of the numbers from 0: each entry leads towards the root of its set.
#pragma once

#include <glib.h>

static inline int *sets_new(int count) {
    int *sets = g_new(int, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        sets[i] = i;
    return sets;
}

static inline int sets_root(int *sets, int member) {
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}

// The lower root stays one.
static inline void sets_join(int *sets, int a, int b) {
    a = sets_root(sets, a);
    b = sets_root(sets, b);
    sets[MAX(a, b)] = MIN(a, b);
}
