// Loops, and a guess at how often each block runs, made from the shape of the code alone.
#pragma once

#include "ir/dominators.h"

// Frequencies are integers, so that every host makes the same decisions.
enum { IR_ENTRY_FREQUENCY = 1 << 16 };

typedef struct {
    IrBlockId *loop;     // by block: the header of its innermost natural loop, or IR_NO_BLOCK
    IrBlockId *outer;    // by header: the header of the loop around its own, or IR_NO_BLOCK
    uint64_t *frequency; // by block: how often it runs
    uint64_t *entries;   // by block: how often it is entered from blocks that it doesn't dominate
} IrProfile;

IrProfile ir_estimate_profile(const IrFunction *fn, const IrDominators *tree, Arena *arena);
// Only `loop` and `outer`.
IrProfile ir_find_loops(const IrFunction *fn, const IrDominators *tree, Arena *arena);
bool ir_in_loop(const IrProfile *profile, IrBlockId id, IrBlockId header);
