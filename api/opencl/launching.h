// The work of a command that runs a kernel. A launch has all of its device's clusters to itself,
// and each cluster takes its launches in the order in which they were submitted.
#pragma once

#include "api/opencl/commands.h"

// The call has its NDRange and its mode. The rest is taken from the kernel and the device as they
// are now.
Work *launching_new(cl_kernel kernel, cl_device_id device, KernelCall call);
// Whether a launch has the cluster, or waits for it.
bool launching_uses_cluster(int cluster);
// How many have been enqueued, and have not ended.
int launching_unfinished(void);
