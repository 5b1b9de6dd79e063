// The Limbo compiler.
#pragma once

#include "disfile/module.h"
#include "disfile/symbols.h"

typedef VEC(const char *) Folders;

// Included files are sought beside the source, and then in the folders. `symbols` may be null. Errors are printed to
// standard error, several to a run.
bool limbo_compile(Arena *arena, const char *path, const Folders *folders, DisModule *module, Symbols *symbols);

// Reads a whole file, and adds a terminator. On failure, `errno` says why.
bool read_whole_file(Arena *arena, const char *path, Bytes *bytes);
