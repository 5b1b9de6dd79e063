// How a method's values travel: on the operand stack, as part of their user's expression, or in a local.
#pragma once

#include "ir/frequency.h"

#define NO_LOCAL UINT32_MAX

typedef struct {
    uint8_t type; // IrType
    bool crosses_blocks;
} Local;

typedef struct {
    const IrFunction *fn;
    Arena *arena;
    U32Vec order;       // of the blocks
    uint32_t *uses;     // by value
    bool *is_nested;    // by value: computed where it is used
    uint32_t *local_of; // by value, or NO_LOCAL
    VEC(Local) locals;  // the parameters, then those that cross blocks, then the rest
} Plan;

Plan plan_method(const IrFunction *fn, Arena *arena);
// Fills in the locals. Values that a phi joins share one wherever they can.
void plan_locals(Plan *plan);
// Whether the edge from this predecessor must put a value in the phi's local.
bool plan_needs_move(const Plan *plan, IrValue phi, uint32_t edge);
