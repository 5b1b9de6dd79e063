// Removes values that no effect depends on, cycles of phis included. A load stays if it may fault.
// Needs no aliases. Keeps the control flow graph.
#include "ir/passes.h"

static void keep_live(U32Vec *values, const bool *live) {
    uint32_t kept = 0;
    VEC_EACH(value, values) {
        if (live[*value]) {
            values->items[kept++] = *value;
        }
    }
    values->count = kept;
}

void ir_remove_dead(IrFunction *fn) {
    bool *live = ARENA_ARRAY(fn->arena, bool, fn->insts.count);
    IrValue *stack = ARENA_ARRAY(fn->arena, IrValue, fn->insts.count);
    uint32_t depth = 0;
    VEC_EACH(block, &fn->blocks) {
        VEC_EACH(value, &block->insts) {
            if (ir_must_run(ir_inst(fn, *value))) {
                live[*value] = true;
                stack[depth++] = *value;
            }
        }
    }
    while (depth) {
        const IrInst *inst = ir_inst(fn, stack[--depth]);
        IR_EACH_ARG(arg, inst) {
            if (!live[*arg]) {
                live[*arg] = true;
                stack[depth++] = *arg;
            }
        }
    }
    VEC_EACH(block, &fn->blocks) {
        keep_live(&block->phis, live);
        keep_live(&block->insts, live);
    }
}
