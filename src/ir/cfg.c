#include "ir/cfg.h"

#include <assert.h>

uint32_t ir_edge_index(const U32Vec *edges, IrBlockId id) {
    for (uint32_t i = 0; i < edges->count; i++) {
        if (edges->items[i] == id) {
            return i;
        }
    }
    return IR_NOT_FOUND;
}

static void rename_edge(U32Vec *edges, IrBlockId old, IrBlockId replacement) {
    uint32_t index = ir_edge_index(edges, old);
    assert(index != IR_NOT_FOUND);
    edges->items[index] = replacement;
}

// A phi's `number` is the room in its arguments, once they have grown.
static void add_pred(IrFunction *fn, IrBlockId id, IrBlockId pred) {
    IrBlock *block = ir_block(fn, id);
    VEC_PUSH(fn->arena, &block->preds, pred);
    VEC_EACH(phi, &block->phis) {
        IrInst *inst = ir_inst(fn, *phi);
        if (inst->arg_count >= inst->number) {
            uint32_t capacity = inst->arg_count;
            inst->args = vec_grow(fn->arena, inst->args, &capacity, capacity + 1, sizeof(IrValue));
            inst->number = capacity;
        }
        inst->args[inst->arg_count++] = IR_NONE;
    }
}

void ir_add_edge(IrFunction *fn, IrBlockId from, IrBlockId to) {
    VEC_PUSH(fn->arena, &ir_block(fn, from)->succs, to);
    add_pred(fn, to, from);
}

void ir_remove_pred(IrFunction *fn, IrBlockId block, IrBlockId pred) {
    U32Vec *preds = &ir_block(fn, block)->preds;
    uint32_t index = ir_edge_index(preds, pred);
    assert(index != IR_NOT_FOUND);
    uint32_t last = --preds->count;
    preds->items[index] = preds->items[last];
    VEC_EACH(phi, &ir_block(fn, block)->phis) {
        IrInst *inst = ir_inst(fn, *phi);
        if (inst->op == IR_PHI) {
            inst->args[index] = inst->args[last];
            inst->arg_count = last;
        }
    }
}

void ir_redirect_edge(IrFunction *fn, IrBlockId from, IrBlockId old, IrBlockId to) {
    rename_edge(&ir_block(fn, from)->succs, old, to);
    ir_remove_pred(fn, old, from);
    add_pred(fn, to, from);
}

void ir_append_jump(IrFunction *fn, IrBlockId from, IrBlockId to) {
    ir_append(fn, from, (IrInst){.op = IR_JUMP});
    ir_add_edge(fn, from, to);
}

void ir_keep_one_edge(IrFunction *fn, IrBlockId from, IrBlockId to) {
    U32Vec *succs = &ir_block(fn, from)->succs;
    VEC_EACH(succ, succs) {
        if (*succ != to) {
            ir_remove_pred(fn, *succ, from);
        }
    }
    succs->items[0] = to;
    succs->count = 1;
    *ir_terminator(fn, from) = (IrInst){.op = IR_JUMP, .block = from};
}

IrBlockId ir_split_edge(IrFunction *fn, IrBlockId from, IrBlockId to) {
    IrBlockId middle = ir_block_new(fn);
    ir_append(fn, middle, (IrInst){.op = IR_JUMP});
    VEC_PUSH(fn->arena, &ir_block(fn, middle)->preds, from);
    VEC_PUSH(fn->arena, &ir_block(fn, middle)->succs, to);
    rename_edge(&ir_block(fn, from)->succs, to, middle);
    rename_edge(&ir_block(fn, to)->preds, from, middle);
    return middle;
}

void ir_move_tail(IrFunction *fn, IrBlockId from, uint32_t index, IrBlockId to) {
    IrBlock *source = ir_block(fn, from);
    IrBlock *target = ir_block(fn, to);
    for (uint32_t i = index; i < source->insts.count; i++) {
        ir_inst(fn, source->insts.items[i])->block = to;
        VEC_PUSH(fn->arena, &target->insts, source->insts.items[i]);
    }
    source->insts.count = index;
    target->succs = source->succs;
    source->succs = (U32Vec){0};
    VEC_EACH(succ, &target->succs) {
        rename_edge(&ir_block(fn, *succ)->preds, from, to);
    }
}

IrBlockId ir_split_block(IrFunction *fn, IrBlockId id, uint32_t index) {
    IrBlockId tail = ir_block_new(fn);
    ir_move_tail(fn, id, index, tail);
    return tail;
}

IrBlockId ir_merge_edges(IrFunction *fn, IrBlockId block, const U32Vec *preds) {
    IrBlockId merge = ir_block_new(fn);
    ir_append_jump(fn, merge, block);
    uint32_t phi_count = ir_block(fn, block)->phis.count;
    for (uint32_t i = 0; i < phi_count; i++) {
        IrValue phi = ir_block(fn, block)->phis.items[i];
        IrValue merged = ir_phi_new(fn, merge, ir_type(fn, phi));
        ir_inst(fn, merged)->position = ir_inst(fn, phi)->position;
        ir_inst(fn, phi)->args[ir_inst(fn, phi)->arg_count - 1] = merged;
    }
    VEC_EACH(pred, preds) {
        uint32_t index = ir_edge_index(&ir_block(fn, block)->preds, *pred);
        rename_edge(&ir_block(fn, *pred)->succs, block, merge);
        add_pred(fn, merge, *pred);
        for (uint32_t i = 0; i < phi_count; i++) {
            IrInst *merged = ir_inst(fn, ir_block(fn, merge)->phis.items[i]);
            merged->args[merged->arg_count - 1] = ir_inst(fn, ir_block(fn, block)->phis.items[i])->args[index];
        }
        ir_remove_pred(fn, block, *pred);
    }
    return merge;
}

void ir_add_case(IrFunction *fn, IrBlockId block, int32_t key, IrBlockId target) {
    const U32Vec *succs = &ir_block(fn, block)->succs;
    const U32Vec *preds = &ir_block(fn, target)->preds;
    // The shorter list tells soonest that an edge is new.
    bool is_new = preds->count < succs->count && ir_edge_index(preds, block) == IR_NOT_FOUND;
    uint32_t successor = is_new ? IR_NOT_FOUND : ir_edge_index(succs, target);
    if (successor == IR_NOT_FOUND) {
        successor = succs->count;
        ir_add_edge(fn, block, target);
    }
    if (successor != 0) {
        VEC_PUSH(fn->arena, ir_terminator(fn, block)->cases, (IrCase){key, successor});
    }
}

U32Vec ir_reverse_postorder(const IrFunction *fn, Arena *arena) {
    uint32_t count = fn->blocks.count;
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *stack = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *visits = ARENA_ARRAY(arena, uint32_t, count); // one more than the successors tried
    uint32_t first = count;
    uint32_t depth = 1;
    visits[0] = 1;
    while (depth) {
        IrBlockId id = stack[depth - 1];
        const U32Vec *succs = &ir_block(fn, id)->succs;
        if (visits[id] > succs->count) {
            order[--first] = id;
            depth--;
            continue;
        }
        IrBlockId succ = succs->items[visits[id]++ - 1];
        if (!visits[succ]) {
            visits[succ] = 1;
            stack[depth++] = succ;
        }
    }
    return (U32Vec){order + first, count - first, count - first};
}

void ir_remove_unreachable(IrFunction *fn) {
    bool *reached = ARENA_ARRAY(fn->arena, bool, fn->blocks.count);
    U32Vec order = ir_reverse_postorder(fn, fn->arena);
    VEC_EACH(id, &order) {
        reached[*id] = true;
    }
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        if (reached[id]) {
            continue;
        }
        VEC_EACH(succ, &ir_block(fn, id)->succs) {
            if (reached[*succ]) {
                ir_remove_pred(fn, *succ, id);
            }
        }
        *ir_block(fn, id) = (IrBlock){0};
    }
}
