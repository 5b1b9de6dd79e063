#include "ir/check.h"

#include "ir/cfg.h"
#include "ir/dominators.h"

#include <string.h>

typedef struct {
    const IrFunction *fn;
    IrDominators tree;
    uint32_t *index; // by value: 1 for a phi, 2 and up for the instructions of a block, 0 if it is in none
    Error *error;
    IrValue *culprit;
} Checker;

static bool is_reachable(const Checker *c, IrBlockId id) { return c->tree.dominated[id] != 0; }

static bool blame(const Checker *c, IrBlockId id, IrValue value, const char *fault) {
    *c->culprit = value;
    return FAIL(c->error, "in b%u, '%s' %s", id, ir_ops[ir_inst(c->fn, value)->op].text, fault);
}

static bool fits_letter(char letter, IrType type, IrType result, IrType *any) {
    switch (letter) {
    case '-': return type == IR_VOID;
    case 'i': return type == IR_I32;
    case 'l': return type == IR_I64;
    case 'r': return type == IR_REF;
    case 's': return type == IR_FRAME;
    case 'I': return type == result && (type == IR_I32 || type == IR_I64);
    case 'F': return type == result && ir_is_float(type);
    case 'T': return type == result && type != IR_VOID;
    default: *any = *any ? *any : type; return type == *any && type != IR_VOID;
    }
}

static bool fits_typing(const IrFunction *fn, const IrInst *inst, const char *typing) {
    IrType any = IR_VOID;
    bool fits = strlen(typing) == inst->arg_count + 2 && fits_letter(typing[0], inst->type, inst->type, &any);
    for (uint32_t i = 0; fits && i < inst->arg_count; i++) {
        fits = fits_letter(typing[i + 2], ir_type(fn, inst->args[i]), inst->type, &any);
    }
    return fits;
}

static bool args_have_types(const IrFunction *fn, const IrInst *inst, IrTypes types) {
    bool fits = inst->arg_count == types.count;
    for (uint32_t i = 0; fits && i < types.count; i++) {
        fits = ir_type(fn, inst->args[i]) == types.items[i];
    }
    return fits;
}

static IrType type_at(IrTypes types, int64_t index) {
    return index >= 0 && index < types.count ? types.items[index] : IR_VOID;
}

static bool has_address(const IrFunction *fn, const IrInst *inst, uint32_t arg_count) {
    if (inst->arg_count != arg_count) {
        return false;
    }
    IrType base = ir_type(fn, inst->args[0]);
    IrType index = ir_type(fn, inst->args[1]);
    return (base == IR_REF || base == IR_I64) && (index == IR_I32 || index == IR_I64);
}

static bool is_well_typed(const IrFunction *fn, const IrInst *inst) {
    const char *typing = ir_ops[inst->op].typing;
    if (*typing && !fits_typing(fn, inst, typing)) {
        return false;
    }
    const IrInst *first = ir_inst(fn, inst->arg_count ? inst->args[0] : IR_NONE);
    switch (inst->op) {
    case IR_PARAM: return inst->block == 0 && inst->type == type_at(fn->symbol.params, inst->number);
    case IR_CALL:
        return args_have_types(fn, inst, inst->symbol->params) && inst->type == type_at(inst->symbol->results, 0);
    case IR_RESULT:
        return inst->arg_count == 1 && first->op == IR_CALL && inst->number > 0 && inst->type != IR_VOID &&
               inst->type == type_at(first->symbol->results, inst->number);
    case IR_RETURN: return inst->type == IR_VOID && args_have_types(fn, inst, fn->symbol.results);
    case IR_GET: return inst->type == type_at(inst->symbol->results, 0);
    case IR_SET: return args_have_types(fn, inst, inst->symbol->results);
    case IR_LOAD: return inst->variant == IR_FULL || inst->type == IR_I32;
    case IR_STORE: return inst->variant == IR_FULL || ir_type(fn, inst->args[1]) == IR_I32;
    case IR_READ: return has_address(fn, inst, 2) && (inst->variant == IR_FULL || inst->type == IR_I32);
    case IR_WRITE: return has_address(fn, inst, 3) && inst->type == IR_VOID;
    case IR_EXCHANGE:
        return has_address(fn, inst, 4) && ir_type(fn, inst->args[2]) == inst->type &&
               ir_type(fn, inst->args[3]) == inst->type;
    case IR_STATE: return inst->type == IR_FRAME && first->type == IR_FRAME;
    case IR_BITCAST:
        return ir_is_wide(inst->type) == ir_is_wide(first->type) && ir_is_float(inst->type) != ir_is_float(first->type);
    case IR_CONVERT: return inst->type != first->type && (ir_is_float(inst->type) || ir_is_float(first->type));
    default: return *typing && !ir_is_literal(inst);
    }
}

// Whether `value` is at hand before the instruction at `index` of `block`.
static bool is_available(const Checker *c, IrValue value, IrBlockId block, uint32_t index) {
    if (value == IR_NONE || value >= c->fn->insts.count) {
        return false;
    }
    const IrInst *def = ir_inst(c->fn, value);
    if (ir_is_literal(def)) {
        return true;
    }
    return c->index[value] &&
           (def->block == block ? c->index[value] < index : ir_dominates(&c->tree, def->block, block));
}

static bool check_phi(const Checker *c, IrBlockId id, IrValue phi) {
    const IrInst *inst = ir_inst(c->fn, phi);
    const U32Vec *preds = &ir_block(c->fn, id)->preds;
    if (inst->op != IR_PHI || inst->block != id || inst->arg_count != preds->count) {
        return blame(c, id, phi, "needs one argument for each predecessor");
    }
    for (uint32_t i = 0; i < preds->count; i++) {
        if (is_reachable(c, preds->items[i]) && !is_available(c, inst->args[i], preds->items[i], UINT32_MAX)) {
            return blame(c, id, phi, "uses a value that doesn't dominate its edge");
        }
        if (ir_type(c->fn, inst->args[i]) != inst->type) {
            return blame(c, id, phi, "has the wrong types");
        }
    }
    return true;
}

static bool check_inst(const Checker *c, IrBlockId id, IrValue value) {
    const IrInst *inst = ir_inst(c->fn, value);
    bool is_last = value == VEC_LAST(&ir_block(c->fn, id)->insts);
    if (inst->block != id || is_last != !!(ir_ops[inst->op].flags & IR_ENDS_BLOCK)) {
        return blame(c, id, value, is_last ? "can't end a block" : "is out of place");
    }
    IR_EACH_ARG(arg, inst) {
        if (!is_available(c, *arg, id, c->index[value])) {
            return blame(c, id, value, "uses a value that doesn't dominate it");
        }
    }
    return is_well_typed(c->fn, inst) || blame(c, id, value, "has the wrong types");
}

static bool has_right_successors(const IrFunction *fn, IrBlockId id) {
    const IrBlock *block = ir_block(fn, id);
    const IrInst *end = ir_terminator(fn, id);
    uint32_t count = block->succs.count;
    switch (end->op) {
    case IR_JUMP: return count == 1;
    case IR_BRANCH: return count == 2;
    case IR_TRY:
        return count == 2 && block->insts.count > 1 &&
               ir_inst(fn, block->insts.items[block->insts.count - 2])->op == IR_CALL;
    case IR_SWITCH:
        VEC_EACH(entry, end->cases) {
            if (entry->successor >= count || (entry > end->cases->items && entry[-1].key >= entry->key)) {
                return false;
            }
        }
        return count > 0;
    default: return count == 0;
    }
}

static bool check_edges(const Checker *c, IrBlockId id) {
    const IrBlock *block = ir_block(c->fn, id);
    bool sound = has_right_successors(c->fn, id) && (id != 0 || !block->preds.count);
    VEC_EACH(succ, &block->succs) {
        sound &= ir_edge_index(&block->succs, *succ) == (uint32_t)(succ - block->succs.items) &&
                 ir_edge_index(&ir_block(c->fn, *succ)->preds, id) != IR_NOT_FOUND;
    }
    VEC_EACH(pred, &block->preds) {
        sound &= ir_edge_index(&ir_block(c->fn, *pred)->succs, id) != IR_NOT_FOUND;
    }
    return sound || blame(c, id, VEC_LAST(&block->insts), "has the wrong edges");
}

static bool check_block(const Checker *c, IrBlockId id) {
    const IrBlock *block = ir_block(c->fn, id);
    bool sound = block->insts.count || FAIL(c->error, "b%u is empty", id);
    VEC_EACH(phi, &block->phis) {
        sound = sound && check_phi(c, id, *phi);
    }
    VEC_EACH(value, &block->insts) {
        sound = sound && check_inst(c, id, *value);
    }
    return sound && check_edges(c, id);
}

bool ir_check_blaming(const IrFunction *fn, Error *error, IrValue *culprit) {
    Arena arena = {0};
    Checker c = {fn, ir_dominators(fn, &arena), ARENA_ARRAY(&arena, uint32_t, fn->insts.count), error, culprit};
    VEC_EACH(id, &c.tree.order) {
        const IrBlock *block = ir_block(fn, *id);
        VEC_EACH(phi, &block->phis) {
            c.index[*phi] = 1;
        }
        for (uint32_t i = 0; i < block->insts.count; i++) {
            c.index[block->insts.items[i]] = i + 2;
        }
    }
    bool sound = true;
    VEC_EACH(id, &c.tree.order) {
        sound = sound && check_block(&c, *id);
    }
    arena_free(&arena);
    return sound;
}

bool ir_check(const IrFunction *fn, Error *error) {
    IrValue culprit = IR_NONE;
    return ir_check_blaming(fn, error, &culprit);
}
