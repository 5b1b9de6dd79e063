// Joins blocks that always run one after the other, and leads edges past empty blocks.
// Needs no unreachable blocks. Keeps the order of effects.
#include "ir/cfg.h"
#include "ir/passes.h"

static bool absorb_successor(IrFunction *fn, IrBlockId id) {
    IrBlock *block = ir_block(fn, id);
    if (!block->insts.count || ir_terminator(fn, id)->op != IR_JUMP) {
        return false;
    }
    IrBlockId next = block->succs.items[0];
    if (next == id || ir_block(fn, next)->preds.count != 1) {
        return false;
    }
    VEC_EACH(phi, &ir_block(fn, next)->phis) {
        ir_replace(fn, *phi, ir_inst(fn, *phi)->args[0]);
    }
    block->insts.count--;
    ir_move_tail(fn, next, 0, id);
    *ir_block(fn, next) = (IrBlock){0};
    return true;
}

static void bypass_if_empty(IrFunction *fn, IrBlockId id) {
    IrBlock *block = ir_block(fn, id);
    if (id == 0 || block->insts.count != 1 || block->phis.count || ir_terminator(fn, id)->op != IR_JUMP) {
        return;
    }
    IrBlockId next = block->succs.items[0];
    for (uint32_t i = block->preds.count; i-- > 0;) {
        IrBlockId pred = block->preds.items[i];
        if (ir_edge_index(&ir_block(fn, pred)->succs, next) != IR_NOT_FOUND) {
            continue;
        }
        ir_redirect_edge(fn, pred, id, next);
        uint32_t index = ir_edge_index(&ir_block(fn, next)->preds, id);
        VEC_EACH(phi, &ir_block(fn, next)->phis) {
            IrInst *inst = ir_inst(fn, *phi);
            inst->args[inst->arg_count - 1] = inst->args[index];
        }
    }
    if (!block->preds.count) {
        ir_remove_pred(fn, next, id);
        *block = (IrBlock){0};
    }
}

void ir_straighten(IrFunction *fn) {
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        bypass_if_empty(fn, id);
    }
    U32Vec order = ir_reverse_postorder(fn, fn->arena);
    VEC_EACH(id, &order) {
        while (absorb_successor(fn, *id)) {
        }
    }
    ir_drop_aliases(fn);
}
