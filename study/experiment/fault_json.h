// What a script gets in place of a report when a run has failed.
#pragma once

#include "models/runtime/runtime.h"

// `runtime` may be NULL. If it has ended in a deadlock, it gives the waiters.
json_t *fault_to_json(const GError *error, const Runtime *runtime);

// For a program's last words, when it cannot trust its heap: these allocate nothing.
void fault_write_message(int descriptor, const char *message);
void fault_write_json(int descriptor, const char *message, Status status);
