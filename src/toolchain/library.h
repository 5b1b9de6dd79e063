// Links the executable that stands for a library: all of the user's code, with its types, and an empty main.
#pragma once

#include "toolchain/job.h"

// As toolchain_run. The headers are those that tell what it exports.
int library_link(Arena *arena, const Job *job, const Arguments *headers, const char *folder, Error *error);
