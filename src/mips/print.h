// Instructions as assembly text.
#pragma once

#include "mips/table.h"

typedef struct {
    char text[48];
} MipsText;

// The o32 name of a general register.
const char *mips_register_name(unsigned reg);
// Spells out the instruction at `pc`, with every operand and no aliases. MIPS_INVALID gives a `.word`.
MipsText mips_print(MipsOp op, uint32_t word, uint32_t pc);
