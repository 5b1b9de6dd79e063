// Applies the local rules, removes phis with one value and decides branches on constants, until nothing changes.
// Needs nothing. Leaves no unreachable blocks, but leaves dead values.
#include "ir/cfg.h"
#include "ir/fold.h"
#include "ir/passes.h"
#include "ir/rules.h"

// The one value that a phi can have, if there is one.
static IrValue only_value(IrFunction *fn, IrValue phi) {
    IrValue only = IR_NONE;
    bool partly_undefined = false;
    IR_EACH_ARG(arg, ir_inst(fn, phi)) {
        *arg = ir_resolve(fn, *arg);
        if (ir_inst(fn, *arg)->op == IR_UNDEF) {
            partly_undefined = true;
        } else if (*arg != phi && *arg != only) {
            if (only) {
                return IR_NONE;
            }
            only = *arg;
        }
    }
    if (!only) {
        return ir_undef(fn, ir_type(fn, phi));
    }
    // Where some paths have no value, the other's must be at hand on all of them.
    return !partly_undefined || ir_inst(fn, only)->op == IR_CONST ? only : IR_NONE;
}

static bool simplify_phis(IrFunction *fn, IrBlockId id) {
    U32Vec *phis = &ir_block(fn, id)->phis;
    uint32_t kept = 0;
    VEC_EACH(phi, phis) {
        IrValue only = only_value(fn, *phi);
        if (only) {
            ir_replace(fn, *phi, only);
        } else {
            phis->items[kept++] = *phi;
        }
    }
    bool changed = kept != phis->count;
    phis->count = kept;
    return changed;
}

// Refills the block, so that what the rules emit comes before the instruction that needed it.
static void simplify_insts(IrFunction *fn, IrBlockId id, U32Vec *scratch) {
    IrBuilder b = {.fn = fn, .block = id};
    U32Vec *insts = &ir_block(fn, id)->insts;
    scratch->count = 0;
    VEC_EACH(value, insts) {
        VEC_PUSH(fn->arena, scratch, *value);
    }
    insts->count = 0;
    VEC_EACH(value, scratch) {
        IrInst inst = *ir_inst(fn, *value);
        IR_EACH_ARG(arg, &inst) {
            *arg = ir_resolve(fn, *arg);
        }
        b.position = inst.position;
        IrValue equal = ir_apply_rules(&b, &inst);
        if (equal) {
            ir_replace(fn, *value, equal);
        } else {
            *ir_inst(fn, *value) = inst;
            VEC_PUSH(fn->arena, insts, *value);
        }
    }
}

// The index of the only successor that can be taken, if that is known.
static uint32_t decided_successor(const IrFunction *fn, const IrInst *end) {
    if (end->op == IR_BRANCH && !ir_is_float(ir_type(fn, end->args[0]))) {
        const IrInst *x = ir_inst(fn, end->args[0]);
        const IrInst *y = ir_inst(fn, end->args[1]);
        if (x == y || (x->op == IR_CONST && y->op == IR_CONST)) {
            return !ir_condition_holds(end->variant, x == y ? 0 : x->number, x == y ? 0 : y->number);
        }
    }
    if (end->op == IR_SWITCH && (ir_inst(fn, end->args[0])->op == IR_CONST || !end->cases->count)) {
        VEC_EACH(entry, end->cases) {
            if (entry->key == ir_inst(fn, end->args[0])->number) {
                return entry->successor;
            }
        }
        return 0;
    }
    return IR_NOT_FOUND;
}

// `branch (cmp) == 0` is the opposite branch on the comparison itself, which floats can't say with a condition.
static void branch_on_comparison(IrFunction *fn, IrBlockId id) {
    IrInst *end = ir_terminator(fn, id);
    if (end->op != IR_BRANCH || end->variant != IR_EQ || end->args[1] != ir_const(fn, IR_I32, 0)) {
        return;
    }
    end = ir_terminator(fn, id);
    const IrInst *compare = ir_inst(fn, end->args[0]);
    if (compare->op == IR_CMP) {
        IrBlockId *succs = ir_block(fn, id)->succs.items;
        IrBlockId taken = succs[0];
        succs[0] = succs[1];
        succs[1] = taken;
        end->variant = compare->variant;
        end->args[0] = ir_resolve(fn, compare->args[0]);
        end->args[1] = ir_resolve(fn, compare->args[1]);
    }
}

static bool simplify_edges(IrFunction *fn, IrBlockId id) {
    branch_on_comparison(fn, id);
    uint32_t decided = decided_successor(fn, ir_terminator(fn, id));
    if (decided != IR_NOT_FOUND) {
        ir_keep_one_edge(fn, id, ir_block(fn, id)->succs.items[decided]);
    }
    return decided != IR_NOT_FOUND;
}

static bool simplify_all_phis(IrFunction *fn, const U32Vec *order) {
    bool any = false;
    for (bool changed = true; changed; any |= changed) {
        changed = false;
        VEC_EACH(id, order) {
            changed |= simplify_phis(fn, *id);
        }
    }
    return any;
}

void ir_simplify(IrFunction *fn) {
    U32Vec scratch = {0};
    U32Vec order = {0};
    bool edges_changed = true;
    for (bool again = true; again;) {
        if (edges_changed) {
            ir_remove_unreachable(fn);
            order = ir_reverse_postorder(fn, fn->arena);
            simplify_all_phis(fn, &order);
        }
        edges_changed = false;
        VEC_EACH(id, &order) {
            simplify_insts(fn, *id, &scratch);
            edges_changed |= simplify_edges(fn, *id);
        }
        again = edges_changed || simplify_all_phis(fn, &order);
    }
    ir_drop_aliases(fn);
}
