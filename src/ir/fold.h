// What integer operations give on constants. Floating-point arithmetic is left to the target.
#pragma once

#include "ir/ir.h"

// Returns false where there is no value, as for a division by zero. Unary operations ignore `y`.
bool ir_fold(IrOp op, IrType type, int64_t x, int64_t y, int64_t *result);
// For integers of either width, given as the IR holds them.
bool ir_condition_holds(IrCondition condition, int64_t x, int64_t y);
