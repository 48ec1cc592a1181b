// What is to be compiled, and how: an OpenCL C file, and the files whose functions it calls.
#pragma once

#include "sim/error.h"

typedef struct {
    const char *path;
    GPtrArray *macros;   // -D, -U and -I, which linked files get too
    GPtrArray *language; // other options
    GPtrArray *c_options;
    // What a PE may approximate in each language: nothing, divides or all.
    const char *relaxed, *relaxed_in_c;
    GPtrArray *natives; // paths
} Sources;

// With no options, and no linked files. Paths are absolute.
Sources sources_of(const char *path);
void sources_clear(Sources *sources);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)

// Takes one option, or says why it does not. One that would let the host's compiler change results
// or counts is never passed on.
typedef bool OptionReader(Sources *sources, const char *option, GError **error);
// For those of clBuildProgram. An experiment may also have any other that starts with -cl-.
OptionReader sources_read_standard_option, sources_read_build_option;
bool option_matches(const char *option, const char *pattern);
// In quotes, if sources_read_options would otherwise split it.
void option_append(GString *options, const char *option);

// Splits the text as a shell would. A folder of -I is taken from `directory`, or with NULL from the
// working one. `shown`, which may be NULL, gets the options as they were understood.
bool sources_read_options(Sources *sources, const char *text, const char *directory,
                          OptionReader *read_option, GString *shown, GError **error);
