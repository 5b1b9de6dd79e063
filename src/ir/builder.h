// Appends instructions to a block, simplifying each as it is made.
#pragma once

#include "ir/ir.h"

typedef struct {
    IrFunction *fn;
    IrBlockId block;
    uint32_t position; // given to each new instruction
} IrBuilder;

// Returns the new instruction, or an existing value that is equal to it.
IrValue ir_emit(IrBuilder *b, IrInst inst);

static inline IrValue ir_i32(const IrBuilder *b, int64_t bits) { return ir_const(b->fn, IR_I32, bits); }

IrValue ir_unary(IrBuilder *b, IrOp op, IrType type, IrValue x);
// The result has the type of `x`.
IrValue ir_binary(IrBuilder *b, IrOp op, IrValue x, IrValue y);
// The same, with a constant on the right.
IrValue ir_immediate(IrBuilder *b, IrOp op, IrValue x, int64_t y);
IrValue ir_pair(IrBuilder *b, IrValue low, IrValue high);
IrValue ir_compare(IrBuilder *b, IrCondition condition, IrValue x, IrValue y);
// `chosen` if the i32 `test` is not zero.
IrValue ir_select(IrBuilder *b, IrValue test, IrValue chosen, IrValue otherwise);
IrValue ir_param(IrBuilder *b, uint32_t index);

IrValue ir_load(IrBuilder *b, IrType type, IrWidth width, IrValue address, int32_t offset);
void ir_store(IrBuilder *b, IrWidth width, IrValue address, int32_t offset, IrValue value);
IrValue ir_read_memory(IrBuilder *b, IrType type, IrWidth width, IrValue base, IrValue index, IrAccess access);
void ir_write_memory(IrBuilder *b, IrWidth width, IrValue base, IrValue index, IrAccess access, IrValue value);
// Gives `value`, for uses that are safe only where the condition holds.
IrValue ir_guard(IrBuilder *b, IrCondition condition, IrValue x, IrValue y, IrValue state, IrValue value);
IrValue ir_get(IrBuilder *b, const IrSymbol *cell);
void ir_set(IrBuilder *b, const IrSymbol *cell, IrValue value);
// Takes as many arguments as the callee has parameters.
IrValue ir_call(IrBuilder *b, const IrSymbol *callee, const IrValue *args);
// Results must be taken before anything else runs: in the call's block, or at the top of those that follow it.
IrValue ir_result(IrBuilder *b, IrValue call, uint32_t index);

void ir_jump(IrBuilder *b, IrBlockId target);
// Goes to `taken` if the i32 `test` is not zero.
void ir_branch(IrBuilder *b, IrValue test, IrBlockId taken, IrBlockId otherwise);
// Add the cases with ir_add_case.
void ir_switch(IrBuilder *b, IrValue key, IrBlockId otherwise);
void ir_try(IrBuilder *b, IrBlockId returned, IrBlockId threw);
// Takes as many values as the function has results.
void ir_return(IrBuilder *b, const IrValue *values);
void ir_unreachable(IrBuilder *b);
