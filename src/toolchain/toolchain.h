// Picks the compiler for a job.
#pragma once

#include "toolchain/job.h"

// Makes the command line, with a null at its end. The command may need files that this puts in `folder`.
bool toolchain_command(Arena *arena, const Job *job, const char *folder, Arguments *command, Error *error);
