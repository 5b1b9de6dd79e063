// The `#define`s of a unit that was built with -g3.
#pragma once

#include "elf/constants.h"

#include <elfutils/libdw.h>

// Adds those that a file defines, and that are constants at the unit's end.
void macros_read(Arena *arena, Dwarf_Die *unit, Constants *constants);
