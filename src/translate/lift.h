// Turns a guest function into IR. Registers and frame slots become variables.
#pragma once

#include "elf/lines.h"
#include "translate/guest.h"

// An instruction's position is its row of `lines`, from 1.
IrFunction *lift_function(Arena *arena, const Guest *guest, const ElfLines *lines, const Function *function);
// What an indirect call runs: it takes sp and a0 to a3, calls the function, and gives v0.
IrFunction *lift_adapter(Arena *arena, const Guest *guest, const Function *function);
