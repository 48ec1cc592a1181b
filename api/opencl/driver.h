// The one chip of a process, and the lock that every call takes.
//
// The host's own work takes no simulated time. The chip's clock moves only while the host waits,
// so the times of a program do not depend on the computer that runs it. commands.c has the one
// exception, for a program that waits where the driver cannot see it.
#pragma once

#include "api/opencl/objects.h"
#include "models/runtime/runtime.h"
#include "study/exec/ledger.h"

typedef struct {
    cl_platform_id platform;
    cl_device_id device; // NULL if the machine could not be read
    Machine *machine;
    Runtime *runtime;
    int64_t linearized_items; // the most in a work-group
    Setup setup;
    Ledger ledger;
} Driver;

extern Driver driver;

static inline Cycle driver_now(void) {
    return engine_now(driver.runtime->engine);
}

// While a thread has the lock, it has C's locale and the default rounding, whatever the program
// has chosen.
void driver_lock(void);
void driver_unlock(void);
bool driver_is_locked_here(void);
// In a long wait: lets any other thread that wants the lock have it for a moment.
void driver_give_way(void);
// Without the lock meanwhile: until driver_wake, or a time of g_get_monotonic_time.
void driver_sleep(int64_t until);
void driver_wake(void);

// Unless this process has it already. A child of fork has none of its parent's threads.
void driver_start_thread(pid_t *started_in, GThreadFunc function);
