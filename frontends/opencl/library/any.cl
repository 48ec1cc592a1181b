// The built-ins of every type: choosing, shuffling, and vector loads and stores.

BUILTIN T min(T x, T y) {
    return y < x ? y : x;
}

BUILTIN T max(T x, T y) {
    return x < y ? y : x;
}

BUILTIN T bitselect(T a, T b, T c) {
    return AS(T, (U)((AS(U, a) & ~AS(U, c)) | (AS(U, b) & AS(U, c))));
}

BUILTIN T select(T a, T b, I c) {
    return c ? b : a;
}

BUILTIN T select(T a, T b, U c) {
    return AS(I, c) ? b : a;
}

// A hint, which the cache does not take.
BUILTIN void prefetch(const __global T *p, size_t count) {
}

#if WIDTH > 1
BUILTIN T min(T x, S y) {
    return min(x, (T)y);
}

BUILTIN T max(T x, S y) {
    return max(x, (T)y);
}

BUILTIN T clamp(T x, S low, S high) {
    return clamp(x, (T)low, (T)high);
}

// A vector of three takes the room of four, so it goes element by element.
#if WIDTH == 3
#define LOAD(space)                                                                                \
    BUILTIN T vload3(size_t offset, const space S *p) {                                            \
        return (T)(vload2(0, p + 3 * offset), p[3 * offset + 2]);                                  \
    }
#define STORE(space)                                                                               \
    BUILTIN void vstore3(T x, size_t offset, space S *p) {                                         \
        vstore2(x.xy, 0, p + 3 * offset);                                                          \
        p[3 * offset + 2] = x.z;                                                                   \
    }
#else
typedef T __attribute__((aligned(1), may_alias)) JOIN(loose_, T);
#define LOAD(space)                                                                                \
    BUILTIN T JOIN(vload, N)(size_t offset, const space S *p) {                                    \
        return ((const space JOIN(loose_, T) *)p)[offset];                                         \
    }
#define STORE(space)                                                                               \
    BUILTIN void JOIN(vstore, N)(T x, size_t offset, space S *p) {                                 \
        ((space JOIN(loose_, T) *)p)[offset] = x;                                                  \
    }
#endif
EACH_SPACE(LOAD)
EACH_WRITABLE_SPACE(STORE)
#undef LOAD
#undef STORE
#endif

#if WIDTH > 1 && WIDTH != 3
#define SHUFFLES(from)                                                                             \
    BUILTIN T shuffle(JOIN(S, from) x, U mask) {                                                   \
        T result;                                                                                  \
        LANES result[i] = x[mask[i] & (from - 1)];                                                 \
        return result;                                                                             \
    }                                                                                              \
    BUILTIN T shuffle2(JOIN(S, from) x, JOIN(S, from) y, U mask) {                                 \
        return (mask & (U)from) != (U)0 ? shuffle(y, mask) : shuffle(x, mask);                     \
    }
SHUFFLES(2)
SHUFFLES(4)
SHUFFLES(8)
SHUFFLES(16)
#undef SHUFFLES
#endif
