// The part of `ferry inspect` for ELF files.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Prints the header, segments, sections, symbols and disassembly of a 32-bit MIPS executable or object file.
bool inspect_elf(Arena *arena, const char *path, FILE *out, Error *error);
