// A plan to compute pairs of words as i64 values, laid over a function that is not yet changed.
#pragma once

#include "ir/dominators.h"
#include "ir/pairs.h"

// Just before an instruction. Nodes at one point come in the order of their ids.
typedef struct {
    IrBlockId block;
    uint32_t index;
} IrPoint;

// A new instruction. Node 0 stands for none.
typedef struct {
    IrPair pair; // the words that it computes, or the two stores that it replaces
    IrShape shape;
    U32Vec operands; // a node for each of the shape's pairs, or for each predecessor of a phi
    IrPoint point;
    uint32_t group; // toward the leader of the nodes that are adopted or dropped together
} IrFused;

typedef struct {
    IrFunction *fn;
    IrDominators tree;
    uint32_t *index; // by value: its place among its block's instructions
    VEC(IrFused) nodes;
    uint32_t *half_of; // by value: the node that can stand in for a word or a store
    uint32_t *joined;  // by value: the node for the two words that a `pair` joins, or that a test compares with zero
} IrFusion;

// Has only node 0 if it finds nothing.
IrFusion ir_plan_fusion(IrFunction *fn);
uint32_t ir_fused_group(IrFusion *plan, uint32_t node);
// Where a phi in `block` takes its argument `index`.
IrPoint ir_edge_point(const IrFunction *fn, IrBlockId block, uint32_t index);
