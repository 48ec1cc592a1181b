// What a C file can call when an OpenCL kernel links it. It is included before the file.
#pragma once

// In native mode: calls body(0, context) to body(count - 1, context), in equal shares on the
// cluster's PEs, and returns when all have ended.
void parallel_for(long count, void (*body)(long index, void *context),
                  void *context) __asm__("tilesim_hook_fork");

// Marks the present cycle in the trace.
void tracepoint(const char *name, long value) __asm__("tilesim_hook_mark");
