// Leads an edge past a block that only branches on a phi, where the edge gives that phi a constant.
// Needs straightened blocks and no dead values. May leave unreachable blocks.
#include "ir/cfg.h"
#include "ir/fold.h"
#include "ir/passes.h"

static void lead_past(IrFunction *fn, IrBlockId pred, IrBlockId id, IrBlockId target) {
    if (target == id || ir_edge_index(&ir_block(fn, pred)->succs, target) != IR_NOT_FOUND) {
        return;
    }
    ir_redirect_edge(fn, pred, id, target);
    uint32_t index = ir_edge_index(&ir_block(fn, target)->preds, id);
    VEC_EACH(phi, &ir_block(fn, target)->phis) {
        IrInst *inst = ir_inst(fn, *phi);
        inst->args[inst->arg_count - 1] = inst->args[index];
    }
}

void ir_thread_jumps(IrFunction *fn) {
    const uint32_t *uses = ir_count_uses(fn, fn->arena);
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        const IrBlock *block = ir_block(fn, id);
        if (block->phis.count != 1 || block->insts.count != 1) {
            continue;
        }
        IrValue phi = block->phis.items[0];
        const IrInst *end = ir_terminator(fn, id);
        if (end->op != IR_BRANCH || end->args[0] != phi || uses[phi] != 1 || ir_is_float(ir_type(fn, phi)) ||
            ir_inst(fn, end->args[1])->op != IR_CONST) {
            continue;
        }
        for (uint32_t i = block->preds.count; i-- > 0;) {
            const IrInst *given = ir_inst(fn, ir_inst(fn, phi)->args[i]);
            if (given->op == IR_CONST) {
                bool holds = ir_condition_holds(end->variant, given->number, ir_inst(fn, end->args[1])->number);
                lead_past(fn, block->preds.items[i], id, block->succs.items[!holds]);
            }
        }
    }
}
