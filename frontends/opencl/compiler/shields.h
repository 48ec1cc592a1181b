// Opaque calls that keep LLVM from hiding a kernel's faults, and from changing its real arithmetic.
#pragma once

#include "frontends/opencl/compiler/kernel.h"

// An array that goes to registers would lose an access outside it in silence. So it stays for good.
void shields_keep_overrun_arrays(Kernel *kernel);
// The rest are for the passes that rewrite instructions and remove stores, and come off after them.
void shields_add(Kernel *kernel);
void shields_remove(Kernel *kernel);
