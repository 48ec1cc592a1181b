// What a file of C or C++ can call when an OpenCL kernel links it. It is included before the file.
// Parameters have no names, because a user's macro may have any.
#pragma once

// What libstdc++ would leave to its compiled library, such as std::string, comes from its headers.
#if defined __cplusplus && __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0 // NOLINT(*-reserved-*identifier)
#endif

// Takes count, body and context. In native mode it calls body(0, context) to body(count - 1,
// context), in equal shares on the cluster's PEs, and returns when all have ended.
void parallel_for(long, void (*)(long, void *), void *) __asm__("tilesim_parallel_for");

// Marks the present cycle in the trace, with a name and a value.
void tracepoint(const char *, long) __asm__("tilesim_hook_mark");
