// The commands that a job can run. Each does what its namesake in cli/commands/ does, but its
// results go into a reply, and nothing is printed.
#pragma once

#include "api/job/parcel.h"

// Adds all but the exit code and the message to the reply. As in a command, the error's code wins
// over the result.
Status work_do(const Parcel *request, FILE *reply, GError **error);
