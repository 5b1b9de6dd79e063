// Turns a front end's variables into SSA values. Blocks can be filled in any order, and edges added at any time:
// a read that its block can't answer makes a phi, which gets its arguments at the end.
#pragma once

#include "ir/builder.h"

typedef struct {
    IrValue phi;
    uint32_t variable;
} IrOpenPhi;

typedef struct {
    IrFunction *fn;
    const uint8_t *types; // IrType, by variable
    uint32_t count;
    VEC(IrValue *) values; // by block, then by variable: the value so far
    VEC(IrOpenPhi) open;
} IrVariables;

void ir_write(IrVariables *vars, IrBlockId block, uint32_t variable, IrValue value);
// A variable that was never written is undefined.
IrValue ir_read(IrVariables *vars, IrBlockId block, uint32_t variable);
// Says that `block` has no other predecessor than `pred`, which is filled, so that no phis are needed.
void ir_inherit(IrVariables *vars, IrBlockId block, IrBlockId pred);
// Call when all blocks and edges are there. Leaves needless phis for ir_simplify.
void ir_close_phis(IrVariables *vars);
