// What the compiler's and the machine's commands share.
#pragma once

#include "limbo/compile.h"

enum { EXIT_USAGE_ERROR = 2 };

// A folder below lib/ferry/inferno.
const char *installed_folder(Arena *arena, const char *name);
bool has_extension(const char *path, const char *extension);
// Takes `-X VALUE` or `-XVALUE`, or `--name VALUE` or `--name=VALUE`, and moves past it.
bool take_option(char ***arguments, const char *name, const char **value);
// Compiles or assembles, and prints any errors. Only Limbo gives symbols.
bool build_module(Arena *arena, const char *path, const Folders *folders, DisModule *module, Symbols *symbols);
// Prints an error, and returns false.
bool complain(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
