// Builds a file into the program. Its object needs the file as a prerequisite, in a build.mk.
#pragma once

// Defines `name`, the file's bytes and then a zero, and `name_end`, which points at that zero.
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" path "\"\n" #name           \
            "_end:\n.byte 0\n.popsection");                                                        \
    extern const char name[], name##_end[] // NOLINT(bugprone-macro-parentheses)
