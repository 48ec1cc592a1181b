// Runs the user's program as a shell would, with its own input and output.
#pragma once

#include "sim/error.h"

// Returns when it has ended, with the status that waitpid gives. Meanwhile the signals that would
// end this process go to the program alone.
bool host_program_run(char *const *command, char *const *environment, int *wait_status,
                      GError **error);
