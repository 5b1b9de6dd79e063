// Calling `zig cc`, which is Clang with musl and libc++.
#pragma once

#include "toolchain/job.h"

bool zig_is_installed(Arena *arena);
// Makes the command line, less the output.
bool zig_command(Arena *arena, const Job *job, Arguments *command, Error *error);
