// Checks that a function is well formed: its edges, its types, and that each definition dominates its uses.
#pragma once

#include "base/error.h"
#include "ir/ir.h"

bool ir_check(const IrFunction *fn, Error *error);
// The same, and gives the instruction at fault, if there is one.
bool ir_check_blaming(const IrFunction *fn, Error *error, IrValue *culprit);
