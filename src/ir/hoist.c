// Moves what doesn't change in a loop to the block before it, and replaces range checks on its counter by checks there.
//
// A guard moves only if that block ends with an IR_BEFORE_LOOP state and a jump, and it runs on every turn. It may then
// fail where the loop would not have, so a front end stops giving the state once that happens. A read can't pass the
// guard that makes it safe, since it takes its base or index from that guard; ir_unpin undoes those ties afterwards.
// Needs no unreachable blocks. Keeps the control flow graph.
#include "ir/builder.h"
#include "ir/frequency.h"
#include "ir/passes.h"

// A phi that goes up by one, and is below `limit` (an i64) from here to the end of the turn.
typedef struct {
    IrValue phi;
    IrValue limit;
} Counter;

typedef struct {
    IrFunction *fn;
    IrDominators tree;
    IrProfile loops;
    IrBlockId header;
    IrBuilder before;
    uint32_t entry_edge;
    IrValue state;
    uint64_t written;
    Counter counter;
} Hoister;

static bool is_invariant(const Hoister *h, IrValue value) {
    const IrInst *inst = ir_inst(h->fn, value);
    return ir_is_literal(inst) || !ir_in_loop(&h->loops, inst->block, h->header);
}

static bool runs_every_turn(const Hoister *h, IrBlockId id) {
    VEC_EACH(pred, &ir_block(h->fn, h->header)->preds) {
        if (*pred != h->before.block && !ir_dominates(&h->tree, id, *pred)) {
            return false;
        }
    }
    return true;
}

static bool can_move(const Hoister *h, const IrInst *inst, bool is_every_turn) {
    bool is_steady_read =
        inst->op == IR_READ && !(inst->access.flags & IR_UNSTABLE) && !(h->written >> inst->access.alias & 1);
    if (!ir_is_arithmetic(inst) && !is_steady_read && !(inst->op == IR_GUARD && h->state && is_every_turn)) {
        return false;
    }
    IR_EACH_ARG(arg, inst) {
        if (ir_type(h->fn, *arg) != IR_FRAME && !is_invariant(h, *arg)) {
            return false;
        }
    }
    return true;
}

// Whether `value` is `base` plus a constant.
static bool is_offset_from(const IrFunction *fn, IrValue value, IrValue base, int64_t *offset) {
    const IrInst *inst = ir_inst(fn, value);
    bool adds = inst->op == IR_ADD && inst->args[0] == base && ir_inst(fn, inst->args[1])->op == IR_CONST;
    *offset = adds ? ir_inst(fn, inst->args[1])->number : 0;
    return adds || value == base;
}

static IrValue widened(Hoister *h, IrValue value, int64_t offset) {
    return ir_immediate(&h->before, IR_ADD, ir_unary(&h->before, IR_SEXT, IR_I64, value), offset);
}

static void note_counter(Hoister *h, IrCondition condition, IrValue x, IrValue y) {
    const IrInst *phi = ir_inst(h->fn, x);
    if (condition != IR_LT || phi->op != IR_PHI || phi->block != h->header || phi->type != IR_I32 ||
        !is_invariant(h, y)) {
        return;
    }
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        int64_t step = 0;
        if (i != h->entry_edge && (!is_offset_from(h->fn, phi->args[i], x, &step) || step < 0 || step > 1)) {
            return;
        }
    }
    h->counter = (Counter){x, widened(h, y, 0)};
}

static void note_exit(Hoister *h, IrBlockId id) {
    const IrInst *end = ir_terminator(h->fn, id);
    const IrBlockId *succs = ir_block(h->fn, id)->succs.items;
    if (end->op != IR_BRANCH || ir_type(h->fn, end->args[0]) != IR_I32) {
        return;
    }
    bool stays = ir_in_loop(&h->loops, succs[0], h->header);
    if (stays != ir_in_loop(&h->loops, succs[1], h->header)) {
        note_counter(h, end->variant ^ !stays, end->args[0], end->args[1]);
    }
}

// The guard stays, with a test that always holds, to give its value.
static void check_range_once(Hoister *h, IrValue guard) {
    IrInst inst = *ir_inst(h->fn, guard);
    int64_t offset = 0;
    if (inst.variant != IR_ULT || !h->counter.phi || !is_invariant(h, inst.args[1]) ||
        !is_offset_from(h->fn, inst.args[0], h->counter.phi, &offset)) {
        note_counter(h, inst.variant, inst.args[0], inst.args[1]);
        return;
    }
    IrBuilder *b = &h->before;
    IrValue zero = ir_i32(b, 0);
    IrValue first = ir_inst(h->fn, h->counter.phi)->args[h->entry_edge];
    ir_guard(b, IR_GE, widened(h, first, offset), ir_const(h->fn, IR_I64, 0), h->state, zero);
    ir_guard(b, IR_LE, ir_immediate(b, IR_ADD, h->counter.limit, offset), widened(h, inst.args[1], 0), h->state, zero);
    ir_inst(h->fn, guard)->variant = IR_EQ;
    inst.args[0] = inst.args[1] = zero;
}

static void hoist_from(Hoister *h, IrBlockId id) {
    IrFunction *fn = h->fn;
    bool is_every_turn = runs_every_turn(h, id);
    if (!is_every_turn && ir_block(fn, id)->frequency <= ir_block(fn, h->before.block)->frequency) {
        return;
    }
    U32Vec *insts = &ir_block(fn, id)->insts;
    uint32_t kept = 0;
    VEC_EACH(value, insts) {
        IrInst *inst = ir_inst(fn, *value);
        if (can_move(h, inst, is_every_turn)) {
            inst->block = h->before.block;
            if (inst->op == IR_GUARD) {
                inst->args[2] = h->state;
            }
            VEC_PUSH(fn->arena, &ir_block(fn, h->before.block)->insts, *value);
            continue;
        }
        insts->items[kept++] = *value;
        if (inst->op == IR_GUARD && is_every_turn && h->state) {
            check_range_once(h, *value);
        }
    }
    insts->count = kept;
    if (is_every_turn && h->state) {
        note_exit(h, id);
    }
}

static bool find_entry(Hoister *h) {
    const U32Vec *preds = &ir_block(h->fn, h->header)->preds;
    uint32_t entries = 0;
    for (uint32_t i = 0; i < preds->count; i++) {
        if (!ir_dominates(&h->tree, h->header, preds->items[i])) {
            h->entry_edge = i;
            entries++;
        }
    }
    h->before = (IrBuilder){.fn = h->fn, .block = preds->items[h->entry_edge]};
    return entries == 1 && ir_terminator(h->fn, h->before.block)->op == IR_JUMP;
}

static void hoist_loop(Hoister *h, U32Vec *blocks) {
    IrFunction *fn = h->fn;
    blocks->count = 0;
    h->written = 0;
    h->counter = (Counter){0};
    for (uint32_t i = h->tree.rank[h->header]; i < h->tree.order.count; i++) {
        IrBlockId id = h->tree.order.items[i];
        if (ir_in_loop(&h->loops, id, h->header)) {
            VEC_PUSH(fn->arena, blocks, id);
            VEC_EACH(value, &ir_block(fn, id)->insts) {
                h->written |= ir_written_aliases(ir_inst(fn, *value));
            }
        }
    }
    U32Vec *insts = &ir_block(fn, h->before.block)->insts;
    IrValue jump = VEC_POP(insts);
    const IrInst *last = insts->count ? ir_inst(fn, VEC_LAST(insts)) : NULL;
    h->state = last && last->op == IR_STATE && last->variant == IR_BEFORE_LOOP ? VEC_LAST(insts) : IR_NONE;
    VEC_EACH(id, blocks) {
        hoist_from(h, *id);
    }
    VEC_PUSH(fn->arena, insts, jump);
}

void ir_hoist(IrFunction *fn) {
    Hoister h = {.fn = fn, .tree = ir_dominators(fn, fn->arena)};
    h.loops = ir_find_loops(fn, &h.tree, fn->arena);
    U32Vec blocks = {0};
    for (uint32_t i = h.tree.order.count; i-- > 0;) {
        h.header = h.tree.order.items[i];
        if (h.loops.loop[h.header] == h.header && find_entry(&h)) {
            hoist_loop(&h, &blocks);
        }
    }
}

static void unpin_args(IrFunction *fn, const U32Vec *values) {
    VEC_EACH(value, values) {
        IR_EACH_ARG(arg, ir_inst(fn, *value)) {
            while (ir_inst(fn, *arg)->op == IR_GUARD) {
                *arg = ir_inst(fn, *arg)->args[3];
            }
        }
    }
}

// Nothing uses a guard's value afterwards, so no read may move any more.
void ir_unpin(IrFunction *fn) {
    VEC_EACH(block, &fn->blocks) {
        unpin_args(fn, &block->phis);
        unpin_args(fn, &block->insts);
    }
    IrValue zero = ir_const(fn, IR_I32, 0);
    VEC_EACH(inst, &fn->insts) {
        if (inst->op == IR_GUARD) {
            inst->type = IR_I32;
            inst->args[3] = zero;
        }
    }
}
