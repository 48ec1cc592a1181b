// The profiles of compiled code, as text.
#pragma once

#include "study/exec/host_report.h"
#include "study/experiment/stage/stage.h"

void profile_print(const Stage *stage);
// On standard error, because standard output is the program's own. If it ran nothing, nothing.
void profile_print_host(const HostReport *report);
