// PAPI's timers and event sets, answered from the simulated counters. A set belongs to its PE.
#include "frontends/opencl/device/papi.h"

#include "frontends/opencl/device/papi_codes.h"
#include "frontends/opencl/device/pointers.h"
#include "models/include/device_counters.h"
#include "models/plan/plan.h"

enum { MOST_SETS = 64, MOST_EVENTS = 16 };

typedef enum {
    NOT_SIMULATED,
    CYCLES,
    OPERATIONS,
    MEMORY_STALL_CYCLES,
    WAIT_CYCLES,
    STALL_CYCLES, // both of those
    LOADS,
    STORES,
    MISALIGNED_ACCESSES,
    LOAD_HITS,
    LOAD_MISSES,
    COUNTER_COUNT,
} Counter;

// Coolidge's events, in the order of their codes, from perf_event.h in Kalray's Linux.
static const char *const native_events[] = {
    "PCC",   "ICC",   "EBE",   "ENIE",  "ENSE",  "ICHE", "ICME",   "ICMABE", "MNGIC",
    "MIMHE", "MIMME", "IATSC", "FE",    "PBSC",  "PNVC", "PSC",    "TADBE",  "TABE",
    "TBE",   "MDMHE", "MDMME", "DATSC", "DCLHE", "DCHE", "DCLME",  "DCME",   "DARSC",
    "LDSC",  "DCNGC", "DMAE",  "LCFSC", "MNGDC", "MACC", "TACC",   "IWC",    "WISC",
    "SISC",  "DDSC",  "SC",    "ELE",   "ELNBE", "ELUE", "ELUNBE", "ESE",    "ESNBE",
    "EAE",   "CIRE",  "CIE",   "SE",    "RE",    "FSC",
};

static const struct {
    const char *name;
    Counter counter;
    int preset_code;
} simulated_events[] = {
    {"PCC", .counter = CYCLES},
    {"DARSC", .counter = MEMORY_STALL_CYCLES},
    {"IWC", .counter = WAIT_CYCLES},
    {"SC", .counter = STALL_CYCLES},
    {"ELE", .counter = LOADS},
    {"ESE", .counter = STORES},
    {"DMAE", .counter = MISALIGNED_ACCESSES},
    {"DCLHE", .counter = LOAD_HITS},
    {"DCHE", .counter = LOAD_HITS},
    {"DCLME", .counter = LOAD_MISSES},
    {"DCME", .counter = LOAD_MISSES},
    {"PAPI_TOT_CYC", CYCLES, PAPI_TOT_CYC},
    {"PAPI_FP_OPS", OPERATIONS, PAPI_FP_OPS},
    {"PAPI_RES_STL", STALL_CYCLES, PAPI_RES_STL},
    {"PAPI_L1_DCH", LOAD_HITS, PAPI_L1_DCH},
    {"PAPI_L1_DCM", LOAD_MISSES, PAPI_L1_DCM},
    {"PAPI_L1_LDM", LOAD_MISSES, PAPI_L1_LDM},
};

typedef struct {
    int code;
    Counter counter;
    int64_t value, last_reading;
} Count;

typedef struct {
    bool exists, is_running;
    int size;
    Count events[MOST_EVENTS];
} EventSet;

struct Monitors {
    int64_t readings[COUNTER_COUNT];
    int64_t cache_fills; // when they were last looked at
    EventSet sets[MOST_SETS];
};

// NULL if there is no such event.
static const char *name_of(int code) {
    if (code >= PAPI_NATIVE_MASK && code - PAPI_NATIVE_MASK < TS_COUNT(native_events))
        return native_events[code - PAPI_NATIVE_MASK];
    for (int i = 0; code && i < TS_COUNT(simulated_events); i++)
        if (simulated_events[i].preset_code == code)
            return simulated_events[i].name;
    return NULL;
}

static Counter counter_of(const char *name) {
    for (int i = 0; i < TS_COUNT(simulated_events); i++)
        if (g_str_equal(simulated_events[i].name, name))
            return simulated_events[i].counter;
    return NOT_SIMULATED;
}

int64_t opencl_papi_code(Core *core, int64_t site, uint64_t pointer) {
    const char *name = memory_string(member_of(core), site, pointer);
    for (int i = 0; i < TS_COUNT(native_events); i++)
        if (g_str_equal(native_events[i], name))
            return PAPI_NATIVE_MASK + i;
    for (int i = 0; i < TS_COUNT(simulated_events); i++)
        if (g_str_equal(simulated_events[i].name, name))
            return simulated_events[i].preset_code;
    return PAPI_NULL;
}

int64_t opencl_papi_cycles(Core *core, int64_t site) {
    opencl_pause(core, site);
    return device_now(member_of(core)->device);
}

int64_t opencl_papi_nanoseconds(Core *core, int64_t site) {
    double cycles = (double)opencl_papi_cycles(core, site);
    return (int64_t)(cycles * 1e3 / member_of(core)->team->set->plan->machine->clock_mhz);
}

int64_t opencl_papi_create(Core *core, int64_t site) {
    (void)site;
    Member *member = member_of(core);
    if (!member->monitors)
        member->monitors = ts_host_memory(member->team->set->plan, 1, sizeof(Monitors));
    EventSet *sets = member->monitors->sets;
    for (int i = 0; i < MOST_SETS; i++) {
        if (!sets[i].exists) {
            sets[i] = (EventSet){.exists = true};
            return i;
        }
    }
    return PAPI_ENOMEM;
}

static EventSet *find_set(Core *core, uint64_t handle) {
    Monitors *monitors = member_of(core)->monitors;
    return monitors && handle < MOST_SETS && monitors->sets[handle].exists ? &monitors->sets[handle]
                                                                           : NULL;
}

// Most calls need a set that exists, and is not running.
static int status_of(const EventSet *set) {
    return !set ? PAPI_ENOEVST : set->is_running ? PAPI_EISRUN : PAPI_OK;
}

int64_t opencl_papi_destroy(Core *core, int64_t site, uint64_t handle) {
    (void)site;
    EventSet *set = find_set(core, handle);
    if (status_of(set) != PAPI_OK)
        return status_of(set);
    set->exists = set->size > 0;
    return set->exists ? PAPI_EINVAL : PAPI_OK;
}

int64_t opencl_papi_empty(Core *core, int64_t site, uint64_t handle) {
    (void)site;
    EventSet *set = find_set(core, handle);
    if (status_of(set) == PAPI_OK)
        set->size = 0;
    return status_of(set);
}

int64_t opencl_papi_size(Core *core, int64_t site, uint64_t handle) {
    (void)site;
    const EventSet *set = find_set(core, handle);
    return set ? set->size : PAPI_ENOEVST;
}

int64_t opencl_papi_add(Core *core, int64_t site, uint64_t handle, uint64_t code) {
    EventSet *set = find_set(core, handle);
    const char *name = name_of((int)code);
    if (status_of(set) != PAPI_OK)
        return status_of(set);
    if (!name)
        return PAPI_ENOEVNT;
    for (int i = 0; i < set->size; i++)
        if (set->events[i].code == (int)code)
            return PAPI_ECNFLCT;
    if (set->size == MOST_EVENTS)
        return PAPI_ECNFLCT;
    set->events[set->size++] = (Count){.code = (int)code, .counter = counter_of(name)};
    if (counter_of(name) == NOT_SIMULATED)
        member_of(core)->dispatch->sites[site].unsimulated_events |=
            UINT64_C(1) << ((int)code - PAPI_NATIVE_MASK);
    return PAPI_OK;
}

void opencl_papi_count(Core *core, int64_t site, uint64_t pointer) {
    Member *member = member_of(core);
    Monitors *monitors = member->monitors;
    if (!monitors)
        return;
    const Site *access = &member->dispatch->sites[site];
    const ts_buffer *buffer = member->dispatch->objects[pointer >> OFFSET_BITS].buffer;
    int64_t fills = device_counters(member->task).cache_fills;
    monitors->readings[access->flags & SITE_WRITES ? STORES : LOADS]++;
    monitors->readings[MISALIGNED_ACCESSES] +=
        (pointer & OFFSET_MASK) % (uint64_t)access->bytes != 0;
    if (!(access->flags & (SITE_WRITES | SITE_VOLATILE)) &&
        device_is_cached(member->task, buffer ? buffer : member->team->memory))
        monitors->readings[fills == monitors->cache_fills ? LOAD_HITS : LOAD_MISSES]++;
    monitors->cache_fills = fills;
}

static const int64_t *take_readings(Core *core, int64_t site) {
    Monitors *monitors = member_of(core)->monitors;
    int64_t *readings = monitors->readings;
    readings[CYCLES] = opencl_papi_cycles(core, site);
    DeviceCounters counters = device_counters(member_of(core)->task);
    readings[OPERATIONS] = counters.operations;
    readings[MEMORY_STALL_CYCLES] = counters.memory_stall_cycles;
    readings[WAIT_CYCLES] = counters.wait_cycles;
    readings[STALL_CYCLES] = counters.memory_stall_cycles + counters.wait_cycles;
    monitors->cache_fills = counters.cache_fills;
    return readings;
}

static void update(Core *core, int64_t site, EventSet *set) {
    const int64_t *readings = take_readings(core, site);
    for (Count *event = set->events; event < set->events + set->size; event++) {
        if (set->is_running)
            event->value += readings[event->counter] - event->last_reading;
        event->last_reading = readings[event->counter];
    }
}

int64_t opencl_papi_reset(Core *core, int64_t site, uint64_t handle) {
    EventSet *set = find_set(core, handle);
    if (!set)
        return PAPI_ENOEVST;
    update(core, site, set);
    for (int i = 0; i < set->size; i++)
        set->events[i].value = 0;
    return PAPI_OK;
}

int64_t opencl_papi_start(Core *core, int64_t site, uint64_t handle) {
    EventSet *set = find_set(core, handle);
    if (status_of(set) != PAPI_OK)
        return status_of(set);
    if (!set->size)
        return PAPI_EINVAL;
    opencl_papi_reset(core, site, handle);
    set->is_running = true;
    return PAPI_OK;
}

int64_t opencl_papi_read(Core *core, int64_t site, uint64_t handle, uint64_t stops) {
    EventSet *set = find_set(core, handle);
    if (!set)
        return PAPI_ENOEVST;
    if (stops && !set->is_running)
        return PAPI_ENOTRUN;
    update(core, site, set);
    set->is_running &= !stops;
    return set->size;
}

int64_t opencl_papi_value(Core *core, int64_t site, uint64_t handle, uint64_t index) {
    (void)site;
    const EventSet *set = find_set(core, handle);
    return set && index < (uint64_t)set->size ? set->events[index].value : 0;
}

char *papi_event_names(uint64_t events) {
    GString *names = g_string_new(NULL);
    for (int i = 0; i < TS_COUNT(native_events); i++)
        if (events >> i & 1)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", native_events[i]);
    return g_string_free(names, false);
}
