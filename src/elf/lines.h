// The source file and line of each code address, from DWARF.
#pragma once

#include "elf/image.h"

// Holds from its address up to the next row's. Line 0 marks code with no known source.
typedef struct {
    uint32_t address;
    uint32_t file; // index into `files`
    uint32_t line;
} ElfLine;

typedef struct {
    VEC(const char *) files; // as the compiler was given them
    VEC(ElfLine) rows;       // by address, one per address; neighbours differ in file or line
} ElfLines;

// Empty without debug information. Units that can't be read are left out: lines only improve messages.
ElfLines elf_lines_read(const ElfImage *image, Arena *arena);
// Null when the address has no line.
const ElfLine *elf_lines_find(const ElfLines *lines, uint32_t address);
