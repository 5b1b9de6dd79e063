// Calling Debian's MIPS cross GCC.
#pragma once

#include "toolchain/job.h"

bool gcc_is_installed(Arena *arena, const Job *job, Language language);
// Makes the command line, less the output. Fails if no compiler is installed for one of the job's languages.
bool gcc_command(Arena *arena, const Job *job, const char *folder, Arguments *command, Error *error);
