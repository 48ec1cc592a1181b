// Makes a program from its profile.
#pragma once

#include "study/partition/operations.h"

Program *program_new(const Profile *profile);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

static inline int64_t program_count_of(const Program *program, int operation) {
    return program->regions[program->operations[operation].region].count;
}
