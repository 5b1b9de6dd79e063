// Programs for the SPIM and MARS teaching simulators.
#pragma once

#include "toolchain/job.h"

// If the job is such a program, rewrites its sources into `folder` for GNU as, and changes the job to build those.
bool spim_prepare(Arena *arena, Job *job, const char *folder, Error *error);
