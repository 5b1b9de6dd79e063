// The interpreter.
#pragma once

#include "dis/module.h"

// Chooses each instruction's handler.
void interpret_prepare(Instruction *code, uint32_t count);
// Runs the running thread for one turn.
void interpret(void);
