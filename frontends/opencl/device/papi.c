// PAPI's timers and event sets, answered from the simulated counters. A set belongs to its PE.
#include "frontends/opencl/device/papi.h"

#include "frontends/opencl/device/papi_codes.h"
#include "frontends/opencl/device/team.h"
#include "models/include/device_counters.h"
#include "models/plan/plan.h"

enum { MOST_SETS = 64, MOST_EVENTS = 16, NOT_SIMULATED = -1 };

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
    DeviceCounter counter;
    int preset_code;
} simulated_events[] = {
    {"PCC", .counter = COUNTER_CYCLES},
    {"DARSC", .counter = COUNTER_MEMORY_STALL_CYCLES},
    {"SC", .counter = COUNTER_STALL_CYCLES},
    {"PAPI_TOT_CYC", COUNTER_CYCLES, PAPI_TOT_CYC},
    {"PAPI_FP_OPS", COUNTER_OPERATIONS, PAPI_FP_OPS},
    {"PAPI_RES_STL", COUNTER_STALL_CYCLES, PAPI_RES_STL},
};

typedef struct {
    int code, counter;
    int64_t value, last_reading;
} Count;

struct EventSet {
    bool exists, is_running;
    int size;
    Count events[MOST_EVENTS];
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

static int counter_of(const char *name) {
    for (int i = 0; i < TS_COUNT(simulated_events); i++)
        if (g_str_equal(simulated_events[i].name, name))
            return (int)simulated_events[i].counter;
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
    if (!member->event_sets)
        member->event_sets = ts_host_memory(member->team->set->plan, MOST_SETS, sizeof(EventSet));
    for (int i = 0; i < MOST_SETS; i++) {
        if (!member->event_sets[i].exists) {
            member->event_sets[i] = (EventSet){.exists = true};
            return i;
        }
    }
    return PAPI_ENOMEM;
}

static EventSet *find_set(Core *core, uint64_t handle) {
    EventSet *sets = member_of(core)->event_sets;
    return sets && handle < MOST_SETS && sets[handle].exists ? &sets[handle] : NULL;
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

static void update(Core *core, int64_t site, EventSet *set) {
    opencl_pause(core, site);
    for (Count *event = set->events; event < set->events + set->size; event++) {
        if (event->counter == NOT_SIMULATED)
            continue;
        int64_t reading = device_counter(member_of(core)->task, (DeviceCounter)event->counter);
        if (set->is_running)
            event->value += reading - event->last_reading;
        event->last_reading = reading;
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
