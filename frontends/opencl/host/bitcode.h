// Compiled sources, as LLVM's bitcode. They suit any machine, and are what a binary holds.
#pragma once

#include "frontends/opencl/host/sources.h"
#include "frontends/toolchain/build.h"

typedef struct {
    GPtrArray *opencl, *natives;        // of GBytes: a module for each file
    const char *relaxed, *relaxed_in_c; // as in Sources
    char *warnings;
} Bitcode;

// With no modules.
Bitcode *bitcode_new(void);
void bitcode_free(Bitcode *bitcode);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bitcode, bitcode_free)

// Compiles the sources, unless the cache on disk has them.
Bitcode *bitcode_compile(const Sources *sources, GError **error);
// Adds the modules of another. Arithmetic stays relaxed only if it is so in both.
void bitcode_add(Bitcode *bitcode, const Bitcode *more);
// Makes one module of all the OpenCL C, and returns the names of its kernels.
GStrv bitcode_link(Bitcode *bitcode, GError **error);

// Puts modules in a build's folder, as NAME0.bc and so on, and adds those names to `files`.
bool bitcode_write(Build *build, const GPtrArray *modules, const char *name, GStrvBuilder *files,
                   GError **error);
// For a build's key.
char *bitcode_digest(const GPtrArray *modules);
