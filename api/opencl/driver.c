#include "api/opencl/driver.h"

#include "api/host_state.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

Driver driver;

static GMutex lock;
static int contenders; // threads that are waiting for it

// Sleepers have a lock of their own, so that they count as contenders when they wake.
static struct {
    GMutex lock;
    GCond condition;
    uint64_t count;
} wakings;

static _Thread_local HostState programs_own;

void driver_lock(void) {
    g_atomic_int_inc(&contenders);
    g_mutex_lock(&lock);
    g_atomic_int_add(&contenders, -1);
    programs_own = host_state_reset();
}

void driver_unlock(void) {
    host_state_restore(&programs_own);
    programs_own.locale = (locale_t)0;
    g_mutex_unlock(&lock);
}

bool driver_is_locked_here(void) {
    return programs_own.locale != (locale_t)0;
}

// A mutex is not fair: without the pause, its holder would have it back before another had woken.
void driver_give_way(void) {
    enum { PAUSE_MICROSECONDS = 100 };
    if (!g_atomic_int_get(&contenders))
        return;
    driver_unlock();
    g_usleep(PAUSE_MICROSECONDS);
    driver_lock();
}

void driver_sleep(int64_t until) {
    uint64_t seen = wakings.count;
    driver_unlock();
    g_mutex_lock(&wakings.lock);
    if (wakings.count == seen && until == G_MAXINT64)
        g_cond_wait(&wakings.condition, &wakings.lock);
    else if (wakings.count == seen)
        g_cond_wait_until(&wakings.condition, &wakings.lock, until);
    g_mutex_unlock(&wakings.lock);
    driver_lock();
}

void driver_wake(void) {
    g_mutex_lock(&wakings.lock);
    wakings.count++;
    g_cond_broadcast(&wakings.condition);
    g_mutex_unlock(&wakings.lock);
}

// The program's signals are for its own threads.
void driver_start_thread(pid_t *started_in, GThreadFunc function) {
    if (*started_in == getpid())
        return;
    *started_in = getpid();
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    g_thread_unref(g_thread_new("tilesim", function, NULL));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
