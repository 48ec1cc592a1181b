// What a program asks of an operating system: output, which goes where printf's does, and the time,
// which is simulated.
#include "frontends/opencl/library/runtime/runtime.h"

#include <assert.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { THOUSAND = 1000, BILLION = 1000 * 1000 * 1000 };

FILE *stdout, *stderr;

int fputs(const char *text, FILE *stream) {
    return printf("%s", text);
}

int puts(const char *text) {
    return printf("%s\n", text);
}

int fputc(int letter, FILE *stream) {
    printf("%c", letter);
    return (unsigned char)letter;
}

int putc(int letter, FILE *stream) {
    return fputc(letter, stream);
}

int putchar(int letter) {
    return fputc(letter, NULL);
}

void perror(const char *text) {
    printf("%s: failed\n", text);
}

int fflush(FILE *stream) {
    return 0;
}

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    device_fault_with("it aborts, as an assertion fails: ", condition);
}

int *__errno_location(void) {
    static _Thread_local int number;
    return &number;
}

int clock_gettime(clockid_t which, struct timespec *now) {
    long long nanoseconds = device_nanoseconds();
    *now = (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
    return 0;
}

int gettimeofday(struct timeval *now, void *zone) {
    long long nanoseconds = device_nanoseconds();
    *now = (struct timeval){nanoseconds / BILLION, nanoseconds % BILLION / THOUSAND};
    return 0;
}

clock_t clock(void) {
    return device_nanoseconds() / (BILLION / CLOCKS_PER_SEC);
}

time_t time(time_t *place) {
    time_t now = device_nanoseconds() / BILLION;
    if (place)
        *place = now;
    return now;
}

int sched_yield(void) {
    device_yield();
    return 0;
}

// A PE has no timer to wake it, so it watches the clock.
int nanosleep(const struct timespec *length, struct timespec *left) {
    long long end = device_nanoseconds() + length->tv_sec * BILLION + length->tv_nsec;
    while (device_nanoseconds() < end)
        device_yield();
    return 0;
}

int usleep(useconds_t microseconds) {
    return nanosleep(&(struct timespec){0, (long)microseconds * THOUSAND}, NULL);
}

unsigned sleep(unsigned seconds) {
    return (unsigned)nanosleep(&(struct timespec){seconds, 0}, NULL);
}

long sysconf(int name) {
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? device_pe_count() : -1;
}
