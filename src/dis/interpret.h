// The interpreter.
#pragma once

#include "dis/module.h"

// A turn lasts this many jumps and calls.
enum { FUEL = 4096 };

// Chooses each instruction's handler.
void interpret_prepare(Instruction *code, uint32_t count);
// Runs the running thread for one turn.
void interpret(void);
// Runs the function whose frame has just been called. Returns the fuel that is left, or -1 if the turn ends first.
int32_t interpret_call(int32_t fuel);
// Goes on in the caller of a frame that had those flags.
void interpret_after_return(const Instruction *pc, uint8_t *fp, uint16_t flags, int32_t fuel);
