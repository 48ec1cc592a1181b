// Single operations issue in the order that they are called, several to a cycle where the PE has
// the units for them.
#pragma once

#include "models/pe/pe.h"

// Issues an instruction whose operands have been waited for. Returns the cycle of its issue.
Cycle bundle_issue(ts_task *task, InstructionKind kind);
