// What a C file can call when an OpenCL kernel links it. It is included before the file.
// Parameters have no names, because a user's macro may have any.
#pragma once

// Takes count, body and context. In native mode it calls body(0, context) to body(count - 1,
// context), in equal shares on the cluster's PEs, and returns when all have ended.
void parallel_for(long, void (*)(long, void *), void *) __asm__("tilesim_hook_fork");

// Marks the present cycle in the trace, with a name and a value.
void tracepoint(const char *, long) __asm__("tilesim_hook_mark");
