// The built-ins that the device serves: work-items, barriers, copies and atomics.

PURE ulong tilesim_hook_query(ulong query, ulong dimension);
void tilesim_hook_sync(ulong sync_point);
void tilesim_hook_pause(void);
void *tilesim_hook_copy(ulong to, ulong from, ulong run, ulong lines, ulong planes, ulong to_line,
                        ulong to_plane, ulong from_line, ulong from_plane, void *event,
                        ulong of_group);
void tilesim_hook_await(ulong event, ulong of_group);
ulong tilesim_hook_atomic(ulong operation, ulong pointer, ulong bytes, ulong value, ulong compared);

#define QUERY(name, query)                                                                         \
    BUILTIN size_t name(uint dimension) {                                                          \
        return tilesim_hook_query(query, dimension);                                               \
    }
QUERY(get_global_id, QUERY_GLOBAL_ID)
QUERY(get_local_id, QUERY_LOCAL_ID)
QUERY(get_group_id, QUERY_GROUP_ID)
QUERY(get_global_size, QUERY_GLOBAL_SIZE)
QUERY(get_local_size, QUERY_LOCAL_SIZE)
QUERY(get_num_groups, QUERY_GROUPS)
QUERY(get_global_offset, QUERY_OFFSET)

BUILTIN uint get_work_dim(void) {
    return tilesim_hook_query(QUERY_DIMENSIONS, 0);
}

BUILTIN void barrier(cl_mem_fence_flags flags) {
    tilesim_hook_sync(SYNC_BARRIER);
}

#define FENCE(name)                                                                                \
    BUILTIN void name(cl_mem_fence_flags flags) {                                                  \
        tilesim_hook_pause();                                                                      \
    }
FENCE(mem_fence)
FENCE(read_mem_fence)
FENCE(write_mem_fence)

void *tilesim_copy(ulong to, ulong from, ulong run, ulong lines, ulong planes, ulong to_line,
                   ulong to_plane, ulong from_line, ulong from_plane, void *event, bool of_group) {
    event = tilesim_hook_copy(to, from, run, lines, planes, to_line, to_plane, from_line, from_plane,
                              event, of_group);
    if (of_group)
        tilesim_hook_sync(SYNC_COPY);
    return event;
}

void tilesim_wait(int count, void *const *events, bool of_group) {
    for (int i = 0; i < count; i++)
        tilesim_hook_await((ulong)events[i], of_group);
    if (of_group)
        tilesim_hook_sync(SYNC_WAIT);
}

void tilesim_fence(bool of_group) {
    void *event = (void *)(long)EVERY_EVENT;
    tilesim_wait(1, &event, of_group);
}

#define ATOMIC(name, type, space, operation, value, compared, ...)                                 \
    BUILTIN type name(volatile space type *p, ##__VA_ARGS__) {                                     \
        return tilesim_hook_atomic(operation, (ulong)p, sizeof(type), value, compared);            \
    }
#define ATOMICS_IN(space, prefix, type, order)                                                     \
    ATOMIC(prefix##add, type, space, ATOMIC_ADD, x, 0, type x)                                     \
    ATOMIC(prefix##sub, type, space, ATOMIC_ADD, -(ulong)x, 0, type x)                             \
    ATOMIC(prefix##inc, type, space, ATOMIC_ADD, 1, 0)                                             \
    ATOMIC(prefix##dec, type, space, ATOMIC_ADD, -1L, 0)                                           \
    ATOMIC(prefix##xchg, type, space, ATOMIC_EXCHANGE, x, 0, type x)                               \
    ATOMIC(prefix##cmpxchg, type, space, ATOMIC_COMPARE_EXCHANGE, x, old, type old, type x)        \
    ATOMIC(prefix##min, type, space, order##MIN, x, 0, type x)                                     \
    ATOMIC(prefix##max, type, space, order##MAX, x, 0, type x)                                     \
    ATOMIC(prefix##and, type, space, ATOMIC_AND, x, 0, type x)                                     \
    ATOMIC(prefix##or, type, space, ATOMIC_OR, x, 0, type x)                                       \
    ATOMIC(prefix##xor, type, space, ATOMIC_XOR, x, 0, type x)
#define ATOMICS(space)                                                                             \
    ATOMICS_IN(space, atomic_, int, ATOMIC_SIGNED_)                                                \
    ATOMICS_IN(space, atomic_, uint, ATOMIC_)                                                      \
    ATOMICS_IN(space, atom_, int, ATOMIC_SIGNED_)                                                  \
    ATOMICS_IN(space, atom_, uint, ATOMIC_)                                                        \
    ATOMICS_IN(space, atom_, long, ATOMIC_SIGNED_)                                                 \
    ATOMICS_IN(space, atom_, ulong, ATOMIC_)                                                       \
    BUILTIN float atomic_xchg(volatile space float *p, float x) {                                  \
        return as_float(atomic_xchg((volatile space uint *)p, as_uint(x)));                        \
    }
ATOMICS(__global)
ATOMICS(__local)
