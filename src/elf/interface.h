// What the units of a program offer each other, from its DWARF: functions, variables and constants.
#pragma once

#include "elf/constants.h"
#include "elf/image.h"
#include "elf/types.h"

typedef struct {
    const char *name;   // as in its source
    const char *symbol; // as the linker knows it
    uint32_t address;   // 0 for a function that is only declared
    CType *type;
    bool is_const;
} Declaration;

typedef struct {
    VEC(Declaration) definitions; // external ones, with names that C could call, by name
    VEC(Declaration) declarations;
    Constants constants; // enumerators, and macros if it was built with -g3
} ElfInterface;

// Reads the units in the order that they were linked, up to and with one that has the name `last_unit`.
ElfInterface elf_interface_read(const ElfImage *image, Arena *arena, const char *last_unit);
