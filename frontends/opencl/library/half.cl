// Loads and stores of 16-bit floats: a part of real.cl. The aligned forms give three the room of four.

#define HALF_AT(space, stride) ((space ushort *)p)[offset * (stride) + i]
#define HALF_LOAD(name, space, stride)                                                             \
    BY_LANE(T, JOIN(name, N), (size_t offset, const space half *p), from_half(HALF_AT(space, stride)))
#define HALF_STORE(name, space, stride, mode)                                                      \
    BUILTIN void JOIN(JOIN(name, N), mode)(T x, size_t offset, space half *p) {                    \
        LANES HALF_AT(space, stride) = to_half(LANE(x), ROUND##mode);                              \
    }
#define HALF_STORES_BY(space, mode)                                                                \
    HALF_STORE(vstore_half, space, WIDTH, mode)                                                    \
    HALF_STORE(vstorea_half, space, WIDTH + (WIDTH == 3), mode)
#define HALF_STORES(space)                                                                         \
    HALF_STORES_BY(space, ) HALF_STORES_BY(space, _rte) HALF_STORES_BY(space, _rtz)                \
    HALF_STORES_BY(space, _rtp) HALF_STORES_BY(space, _rtn)
#define HALF_LOADS(space)                                                                          \
    HALF_LOAD(vload_half, space, WIDTH) HALF_LOAD(vloada_half, space, WIDTH + (WIDTH == 3))

EACH_WRITABLE_SPACE(HALF_STORES)
#if BITS == 32
EACH_SPACE(HALF_LOADS)
#endif
