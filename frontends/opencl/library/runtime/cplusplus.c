// What C++ needs of its compiled library, under the names that the Itanium ABI and libstdc++ give.
#include "frontends/opencl/library/runtime/runtime.h"

#include <pthread.h>

// ---- Static objects. A cluster's program never ends, so they are never destroyed. ----

char __dso_handle, __libc_single_threaded;

int __cxa_atexit(void (*destructor)(void *), void *object, void *library) {
    return 0;
}

typedef struct {
    bool is_constructed; // which clang reads itself
    unsigned state;
} Guard;

int __cxa_guard_acquire(Guard *guard) {
    return once_begin(&guard->state);
}

void __cxa_guard_release(Guard *guard) {
    *(volatile bool *)&guard->is_constructed = true;
    counter_advance(&guard->state);
}

// So that a file may include <iostream>.
MANGLED("_ZNSt8ios_base4InitC1Ev", void, streams_construct, void *streams) {
}

MANGLED("_ZNSt8ios_base4InitD1Ev", void, streams_destroy, void *streams) {
}

// ---- Exceptions, each of which is a fault ----

#define THROWS(type) "it throws " type ", and exceptions are not supported"
#define FAULT(mangled, name, text, ...)                                                            \
    MANGLED(mangled, _Noreturn void, name, __VA_ARGS__) {                                          \
        device_fault(text);                                                                        \
    }
// std::__throw_NAME, whose name has that length.
#define THROWER(length, name, mangled_parameters, ...)                                             \
    FAULT("_ZSt" #length "__throw_" #name mangled_parameters, throw_##name, THROWS("std::" #name), \
          __VA_ARGS__)

void *__cxa_allocate_exception(size_t bytes) {
    device_fault(THROWS("an exception"));
}

FAULT("__cxa_rethrow", rethrow, THROWS("an exception"), void)
FAULT("__cxa_bad_cast", bad_dynamic_cast, THROWS("std::bad_cast"), void)
FAULT("__cxa_bad_typeid", bad_typeid, THROWS("std::bad_typeid"), void)
FAULT("__cxa_throw_bad_array_new_length", bad_length, THROWS("std::bad_array_new_length"), void)
FAULT("__cxa_pure_virtual", pure_virtual, "it calls a pure virtual function", void)
FAULT("__cxa_deleted_virtual", deleted_virtual, "it calls a deleted virtual function", void)
FAULT("_ZSt9terminatev", terminate, "it calls std::terminate", void)
FAULT("_ZSt21__glibcxx_assert_failPKciS0_S0_", library_assertion,
      "an assertion of C++'s library fails", const char *file, int line, const char *function,
      const char *condition)
THROWER(17, bad_alloc, "v", void)
THROWER(16, bad_cast, "v", void)
THROWER(28, bad_array_new_length, "v", void)
THROWER(25, bad_function_call, "v", void)
THROWER(20, system_error, "i", int error)
THROWER(19, logic_error, "PKc", const char *text)
THROWER(20, domain_error, "PKc", const char *text)
THROWER(24, invalid_argument, "PKc", const char *text)
THROWER(20, length_error, "PKc", const char *text)
THROWER(20, out_of_range, "PKc", const char *text)
THROWER(21, runtime_error, "PKc", const char *text)
THROWER(22, overflow_error, "PKc", const char *text)
FAULT("_ZSt24__throw_out_of_range_fmtPKcz", throw_out_of_range_with_format,
      THROWS("std::out_of_range"), const char *format, ...)

// ---- Types at run time ----

typedef struct TypeInfo TypeInfo;

typedef struct {
    const TypeInfo *type;
    long offset_and_flags;
} Base;

enum { BASE_IS_VIRTUAL = 1, BASE_IS_PUBLIC = 2, BASE_OFFSET_SHIFT = 8 };

struct TypeInfo {
    const void *kind; // in one of the tables below
    const char *name;
    union {
        const TypeInfo *only_base;
        struct {
            unsigned flags, base_count;
            Base bases[1];
        };
    };
};

// Only their addresses matter. A table's functions would start after two words.
#define TABLE(name, mangled) const void *const name[3] __asm__("_ZTV" mangled) = {0}
TABLE(kind_without_base, "N10__cxxabiv117__class_type_infoE");
TABLE(kind_with_one_base, "N10__cxxabiv120__si_class_type_infoE");
TABLE(kind_with_bases, "N10__cxxabiv121__vmi_class_type_infoE");
TABLE(kind_of_pointer, "N10__cxxabiv119__pointer_type_infoE");
TABLE(kind_of_function, "N10__cxxabiv120__function_type_infoE");
TABLE(kind_of_enumeration, "N10__cxxabiv116__enum_type_infoE");

typedef struct {
    const char *source;
    const TypeInfo *source_type, *wanted_type;
    const char *around_source; // the wanted part of which the source is a public base
    const char *elsewhere;     // a wanted part that is a public base of the whole
    bool is_ambiguous, source_is_public;
} Search;

// `within` is the wanted part that this one is a public base of, or NULL.
static void search_parts(Search *search, const TypeInfo *type, const char *part, const char *within,
                         bool is_public) {
    if (type == search->wanted_type) {
        within = part;
        search->is_ambiguous |= search->elsewhere && search->elsewhere != part;
        search->elsewhere = is_public ? part : search->elsewhere;
    }
    if (type == search->source_type && part == search->source) {
        search->around_source = within ? within : search->around_source;
        search->source_is_public |= is_public;
    }
    if (type->kind == &kind_with_one_base[2])
        search_parts(search, type->only_base, part, within, is_public);
    for (unsigned i = 0; type->kind == &kind_with_bases[2] && i < type->base_count; i++) {
        const Base *base = type->bases + i;
        long offset = base->offset_and_flags >> BASE_OFFSET_SHIFT;
        if (base->offset_and_flags & BASE_IS_VIRTUAL)
            offset =
                *(const long *)(*(const char *const *)part + offset); // NOLINT(*NullDereference)
        bool is_open = base->offset_and_flags & BASE_IS_PUBLIC;
        search_parts(search, base->type, part + offset, is_open ? within : NULL,
                     is_public && is_open);
    }
}

// Before an object's table of functions are its type, and its distance from the whole object.
const void *__dynamic_cast(const char *source, const TypeInfo *source_type,
                           const TypeInfo *wanted_type, long hint) {
    const long *table = *(const long *const *)source;
    Search search = {source, source_type, .wanted_type = wanted_type};
    search_parts(&search, (const TypeInfo *)table[-1], source + table[-2], NULL, true);
    if (search.around_source)
        return search.around_source;
    return search.source_is_public && !search.is_ambiguous ? search.elsewhere : NULL;
}

// ---- <thread>, <mutex>, <condition_variable> and <chrono> ----

typedef struct ThreadState {
    const struct {
        void (*destroy)(struct ThreadState *state), (*delete)(struct ThreadState *state);
        void (*run)(struct ThreadState *state);
    } * methods;
} ThreadState;

TABLE(thread_state_table, "NSt6thread6_StateE");

MANGLED("_ZNSt6thread6_StateD2Ev", void, thread_state_destroy, ThreadState *state) {
}

static void *run_thread_state(void *argument) {
    ThreadState *state = argument;
    state->methods->run(state);
    state->methods->delete (state);
    return NULL;
}

MANGLED("_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
        void, std_thread_start, pthread_t *thread, ThreadState **state, void (*unused)(void)) {
    if (pthread_create(thread, NULL, run_thread_state, *state))
        device_fault("there is no room for another thread");
    *state = NULL;
}

MANGLED("_ZNSt6thread4joinEv", void, std_thread_join, pthread_t *thread) {
    if (pthread_join(*thread, NULL))
        device_fault("it joins a std::thread that is not joinable");
    *thread = 0;
}

MANGLED("_ZNSt6thread6detachEv", void, std_thread_detach, pthread_t *thread) {
    if (pthread_detach(*thread))
        device_fault("it detaches a std::thread that is not joinable");
    *thread = 0;
}

MANGLED("_ZNSt6thread20hardware_concurrencyEv", int, std_thread_count, void) {
    return device_pe_count();
}

// std::call_once leaves its function and its argument here, and calls pthread_once.
_Thread_local void *once_callable __asm__("_ZSt15__once_callable");
_Thread_local void (*once_call)(void) __asm__("_ZSt11__once_call");

void __once_proxy(void) {
    once_call();
}

#define CONDITION "_ZNSt18condition_variable"

MANGLED(CONDITION "C1Ev", void, condition_construct, pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

MANGLED(CONDITION "D1Ev", void, condition_destroy, pthread_cond_t *condition) {
}

// A std::unique_lock starts with the pointer to its mutex.
MANGLED(CONDITION "4waitERSt11unique_lockISt5mutexE", void, condition_wait,
        pthread_cond_t *condition, pthread_mutex_t **mutex) {
    pthread_cond_wait(condition, *mutex);
}

MANGLED(CONDITION "10notify_oneEv", void, condition_notify_one, pthread_cond_t *condition) {
    pthread_cond_signal(condition);
}

MANGLED(CONDITION "10notify_allEv", void, condition_notify_all, pthread_cond_t *condition) {
    pthread_cond_broadcast(condition);
}

MANGLED("_ZNSt6chrono3_V212steady_clock3nowEv", long long, steady_clock_now, void) {
    return device_nanoseconds();
}

MANGLED("_ZNSt6chrono3_V212system_clock3nowEv", long long, system_clock_now, void) {
    return device_nanoseconds();
}
