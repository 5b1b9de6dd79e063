// Calling the Free Pascal cross compiler that `make languages` builds.
#pragma once

#include "toolchain/job.h"

// Returns the compiler's status. Compiled units go to `folder`.
int pascal_build(Arena *arena, const Job *job, const char *folder, Error *error);
