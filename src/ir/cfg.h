// Edits to the control flow graph that keep phis in step with predecessors.
#pragma once

#include "ir/ir.h"

#define IR_NOT_FOUND UINT32_MAX

// The index of `id` in a list of predecessors or successors.
uint32_t ir_edge_index(const U32Vec *edges, IrBlockId id);

// Adds a last successor to `from`, and a last argument, yet to be set, to each phi of `to`.
void ir_add_edge(IrFunction *fn, IrBlockId from, IrBlockId to);
// Takes `pred` out of a block's predecessors and phis. The caller sees to the successors of `pred`.
void ir_remove_pred(IrFunction *fn, IrBlockId block, IrBlockId pred);
// Points the edge from `from` to `old` at `to`, whose phis get a last argument that is yet to be set.
void ir_redirect_edge(IrFunction *fn, IrBlockId from, IrBlockId old, IrBlockId to);
// Ends a block that has no successors yet.
void ir_append_jump(IrFunction *fn, IrBlockId from, IrBlockId to);
// Replaces a block's terminator by a jump to one of its successors.
void ir_keep_one_edge(IrFunction *fn, IrBlockId from, IrBlockId to);

// Puts a new, empty block on an edge.
IrBlockId ir_split_edge(IrFunction *fn, IrBlockId from, IrBlockId to);
// Moves the instructions from `index` on, and the successors, to a new block. The old one is left without an end.
IrBlockId ir_split_block(IrFunction *fn, IrBlockId id, uint32_t index);
// Moves all that `from` holds to the end of `to`, which has no end and no successors.
void ir_move_tail(IrFunction *fn, IrBlockId from, uint32_t index, IrBlockId to);
// Leads the edges from `preds` to `block` through one new block, which merges their values.
IrBlockId ir_merge_edges(IrFunction *fn, IrBlockId block, const U32Vec *preds);

// Adds a case, above those it has, to the switch that ends a block. Adds the edge too, if it is new.
void ir_add_case(IrFunction *fn, IrBlockId block, int32_t key, IrBlockId target);

// Empties the blocks that the entry doesn't reach.
void ir_remove_unreachable(IrFunction *fn);
// The reachable blocks in reverse postorder.
U32Vec ir_reverse_postorder(const IrFunction *fn, Arena *arena);
