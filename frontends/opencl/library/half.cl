// Loads and stores that convert from and to halves: a part of real.cl. The aligned forms give three
// the room of four.

#define HALVES JOIN(half, N)
#if WIDTH == 1
#define READ_HALVES(p) *(p)
#define WRITE_HALVES(x, p) *(p) = (x)
#else
#define READ_HALVES(p) JOIN(vload, N)(0, p)
#define WRITE_HALVES(x, p) JOIN(vstore, N)(x, 0, p)
#endif
#define HALF_LOAD(name, space, stride)                                                             \
    DEFINE(T, JOIN(name, N), (size_t offset, const space half *p),                                 \
           TO(T, READ_HALVES(p + offset * (stride))))
#define HALF_STORE(name, space, stride, mode)                                                      \
    BUILTIN void JOIN(JOIN(name, N), mode)(T x, size_t offset, space half *p) {                    \
        WRITE_HALVES(TO(JOIN(HALVES, mode), x), p + offset * (stride));                            \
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
#undef READ_HALVES
#undef WRITE_HALVES
