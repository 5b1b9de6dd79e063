// Picks and runs the compiler for a job.
#pragma once

#include "toolchain/job.h"

// Returns the compiler's status, and sets `error` if it couldn't start. `folder` is for files made on the way.
int toolchain_run(Arena *arena, const Job *job, const char *folder, Error *error);
