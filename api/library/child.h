// The process of a job. It is started afresh and not forked, since a copy of a program that has
// threads may inherit a lock that nobody will release.
#pragma once

#include "api/job/parcel.h"

#include <sys/types.h>

typedef struct {
    pid_t process; // which leads a group of its own; 0 once it has ended
    FILE *request; // to be written before the start
    int reply, printed, lifeline;
    int wait_status;
} Child;

Child *child_new(GError **error);
bool child_start(Child *child, GError **error);
// Whether it has ended. A signal cuts the wait short.
bool child_wait(Child *child, double seconds);
// All that it wrote to standard output and standard error, up to a limit.
char *child_printed(const Child *child);
// Kills it, and all that it has started.
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)
