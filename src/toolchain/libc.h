// Choosing the compiler and the C library for a job.
#pragma once

#include "toolchain/job.h"

// Leaves neither open.
bool libc_choose(Arena *arena, Job *job, Error *error);
// What makes GCC use the musl that is installed with Ferry.
void libc_add_musl_flags(Arena *arena, Arguments *command);
