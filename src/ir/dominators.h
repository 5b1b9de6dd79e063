// The dominator tree, by the iterative method of Cooper, Harvey and Kennedy.
#pragma once

#include "ir/ir.h"

// The arrays by block say nothing of unreachable blocks.
typedef struct {
    U32Vec order;        // reverse postorder of the graph
    uint32_t *rank;      // by block: its index in `order`
    IrBlockId *parent;   // by block; the entry is its own
    IrBlockId *preorder; // of the tree, so that a block is followed by all that it dominates, in reverse postorder
    uint32_t *first;     // by block: its index in `preorder`
    uint32_t *dominated; // by block: how many it dominates, itself included
} IrDominators;

IrDominators ir_dominators(const IrFunction *fn, Arena *arena);

static inline bool ir_dominates(const IrDominators *tree, IrBlockId a, IrBlockId b) {
    return tree->first[b] - tree->first[a] < tree->dominated[a];
}

// Declares `at` as the index in `preorder` of each child of a block.
#define IR_EACH_CHILD(at, tree, id)                                                                                    \
    for (uint32_t at = (tree)->first[id] + 1; at < (tree)->first[id] + (tree)->dominated[id];                          \
         at += (tree)->dominated[(tree)->preorder[at]])
