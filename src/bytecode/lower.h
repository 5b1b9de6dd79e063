// Passes that rewrite what the JVM has no instruction for.
#pragma once

#include "ir/ir.h"

// Turns each selection into a branch, which the JVM's compiler turns back where that pays.
void lower_selects(IrFunction *fn);
// Passes results after the first through the context. Afterwards a return has one value at most.
void lower_results(IrFunction *fn);
