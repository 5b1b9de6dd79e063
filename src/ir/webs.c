// Removes webs of phis that all carry one value. Simplifying phis one at a time can't, where loops have several
// entries. Needs no unreachable blocks. Keeps the control flow graph.
#include "ir/dominators.h"
#include "ir/passes.h"

enum { MAX_WEB = 1000 };

typedef struct {
    IrFunction *fn;
    IrDominators tree;
    IrValue *seen_from; // by value: the phi whose search last met it
    U32Vec web;
} Search;

static bool is_irreducible(const IrFunction *fn, const IrDominators *tree) {
    VEC_EACH(id, &tree->order) {
        VEC_EACH(succ, &ir_block(fn, *id)->succs) {
            if (tree->rank[*succ] <= tree->rank[*id] && !ir_dominates(tree, *succ, *id)) {
                return true;
            }
        }
    }
    return false;
}

// Follows arguments through other phis, as far as values that are defined before the phi's own block.
static IrValue only_source(Search *s, IrValue phi) {
    IrBlockId home = ir_inst(s->fn, phi)->block;
    IrValue only = IR_NONE;
    s->web.count = 0;
    s->seen_from[phi] = phi;
    VEC_PUSH(s->fn->arena, &s->web, phi);
    for (uint32_t next = 0; next < s->web.count; next++) {
        IR_EACH_ARG(arg, ir_inst(s->fn, s->web.items[next])) {
            IrValue value = ir_resolve(s->fn, *arg);
            const IrInst *def = ir_inst(s->fn, value);
            if (s->seen_from[value] == phi) {
                continue;
            }
            s->seen_from[value] = phi;
            bool is_earlier = ir_is_literal(def) || (def->block != home && ir_dominates(&s->tree, def->block, home));
            if (is_earlier && !only) {
                only = value;
            } else if (!is_earlier && def->op == IR_PHI && s->web.count < MAX_WEB) {
                VEC_PUSH(s->fn->arena, &s->web, value);
            } else {
                return IR_NONE;
            }
        }
    }
    return only;
}

static bool remove_webs_in(Search *s, IrBlockId id) {
    bool any = false;
    VEC_EACH(phi, &ir_block(s->fn, id)->phis) {
        IrValue only = ir_inst(s->fn, *phi)->op == IR_PHI ? only_source(s, *phi) : IR_NONE;
        for (uint32_t i = 0; only && i < s->web.count; i++) {
            ir_replace(s->fn, s->web.items[i], only);
            any = true;
        }
    }
    return any;
}

void ir_remove_phi_webs(IrFunction *fn) {
    Search s = {.fn = fn, .tree = ir_dominators(fn, fn->arena)};
    if (!is_irreducible(fn, &s.tree)) {
        return;
    }
    s.seen_from = ARENA_ARRAY(fn->arena, IrValue, fn->insts.count);
    bool any = false;
    VEC_EACH(id, &s.tree.order) {
        any |= remove_webs_in(&s, *id);
    }
    if (any) {
        ir_drop_aliases(fn);
        ir_simplify(fn);
    }
}
