// Local simplification: small rules that look at one instruction and the definitions of its arguments.
#pragma once

#include "ir/builder.h"

// Returns a value that can stand for `inst`, emitting what that needs. Otherwise returns IR_NONE, and may have
// rewritten `inst` and its arguments. `inst` is a copy, not a pointer into the function.
IrValue ir_apply_rules(IrBuilder *b, IrInst *inst);
