// Frames that can be under a fork are able to leave the JVM's stack, and to go on later, once in each process.
//
// The runtime throws. Each frame catches, saves its live values and the number of its call, and throws again. The
// runtime then finishes the frames from the innermost outward, each through a second copy of its function that
// starts just after any such call, and hands each one's results to the next. The first copy pays only for handlers.
#pragma once

#include "bytecode/module.h"

typedef struct {
    Arena *arena;
    Module *module;
    uint32_t first_address;  // of the targets through which the runtime reaches the second copies
    VEC(IrSymbol *) symbols; // of all second copies
    Arena waiting_arena;
    VEC(IrFunction *) waiting; // for a class of their own
} Resumers;

// Adds the handlers to an optimised function, and makes its second copy, with `name`.
void resumers_add(Resumers *resumers, IrFunction *fn, const char *name);
// Writes the waiting copies. Call it between classes.
void resumers_flush(Resumers *resumers);
// Adds the targets, and returns the address past them.
uint32_t resumers_finish(Resumers *resumers);
