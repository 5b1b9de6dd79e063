// Guesses the size of code before it is written, and cuts up what is too big to move about.
#include "bytecode/method.h"
#include "bytecode/split.h"
#include "ir/builder.h"
#include "ir/cfg.h"

enum { PIECES_PER_METHOD = 5, BYTES_PER_CASE = 8 };

static uint32_t cases_size(const IrCases *cases) {
    int64_t span = cases->count ? VEC_LAST(cases).key - (int64_t)cases->items[0].key + 1 : 0;
    return span <= 3 * (int64_t)cases->count ? 4 * (uint32_t)span : BYTES_PER_CASE * cases->count;
}

static uint32_t operation_size(const IrFunction *fn, const IrInst *inst) {
    switch (inst->op) {
    case IR_PARAM:
    case IR_RESULT: return 0;
    case IR_JUMP: return 2;
    case IR_LOAD:
    case IR_STORE: return memory_access_size(fn, inst);
    case IR_CALL: return ir_effects(inst) & IR_MOVES_MEMORY ? 10 : 4;
    case IR_BRANCH: return inst->variant <= IR_NE ? 4 : 11;
    case IR_CMP: return 12;
    case IR_SWITCH: return 16 + cases_size(inst->cases);
    case IR_TRY: return 16;
    case IR_PAIR:
    case IR_UDIV:
    case IR_UREM: return 12;
    case IR_RETURN: return 1 + 4 * inst->arg_count;
    default: return inst->op >= IR_ADD && inst->op <= IR_SAR ? 1 : 4;
    }
}

// A value with one use is taken to need no local.
static bool is_nested(const IrFunction *fn, const uint32_t *uses, IrValue value) {
    IrOp op = ir_inst(fn, value)->op;
    return uses[value] == 1 && op > IR_PHI && op != IR_CALL;
}

static uint32_t inst_size(const IrFunction *fn, const uint32_t *uses, IrValue value) {
    const IrInst *inst = ir_inst(fn, value);
    uint32_t size = operation_size(fn, inst) + (inst->type == IR_VOID || is_nested(fn, uses, value) ? 0 : 2);
    IR_EACH_ARG(arg, inst) {
        size += !is_nested(fn, uses, *arg) ? 2 : ir_inst(fn, *arg)->block != inst->block ? 4 : 0;
    }
    return size;
}

uint32_t *estimate_sizes(const IrFunction *fn, Arena *arena) {
    uint32_t *sizes = ARENA_ARRAY(arena, uint32_t, fn->blocks.count);
    const uint32_t *uses = ir_count_uses(fn, arena);
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        const IrBlock *block = ir_block(fn, id);
        VEC_EACH(value, &block->insts) {
            sizes[id] += inst_size(fn, uses, *value);
        }
        // Most arguments of a phi share its local, but a constant has to be stored.
        VEC_EACH(phi, &block->phis) {
            const IrInst *inst = ir_inst(fn, *phi);
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                const IrInst *arg = ir_inst(fn, inst->args[i]);
                sizes[block->preds.items[i]] += arg->op == IR_CONST ? 5 : is_nested(fn, uses, inst->args[i]) ? 2 : 0;
            }
        }
    }
    return sizes;
}

uint32_t estimate_total_size(const IrFunction *fn) {
    Arena arena = {0};
    const uint32_t *sizes = estimate_sizes(fn, &arena);
    uint32_t total = 0;
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        total += sizes[id];
    }
    arena_free(&arena);
    return total;
}

static bool can_start_block(const IrInst *inst) { return inst->op != IR_RESULT && inst->op != IR_TRY; }

static void cut_block(IrFunction *fn, const uint32_t *uses, IrBlockId id, uint32_t piece) {
    uint32_t first_cut = 1;
    for (uint32_t i = 0; id == 0 && i < ir_block(fn, id)->insts.count; i++) {
        first_cut = ir_inst(fn, ir_block(fn, id)->insts.items[i])->op == IR_PARAM ? i + 1 : first_cut;
    }
    uint32_t size = 0;
    for (uint32_t i = ir_block(fn, id)->insts.count; i-- > first_cut;) {
        IrValue value = ir_block(fn, id)->insts.items[i];
        size += inst_size(fn, uses, value);
        if (size > piece && can_start_block(ir_inst(fn, value))) {
            ir_append_jump(fn, id, ir_split_block(fn, id, i));
            size = 0;
        }
    }
}

static void halve_switch(IrFunction *fn, IrBlockId id) {
    IrInst end = *ir_terminator(fn, id);
    uint32_t count = end.cases->count;
    IrCase *cases = arena_copy(fn->arena, end.cases->items, count * sizeof(IrCase));
    for (uint32_t i = 0; i < count; i++) {
        cases[i].successor = ir_block(fn, id)->succs.items[cases[i].successor];
    }
    IrBlockId otherwise = ir_block(fn, id)->succs.items[0];
    IrBlockId low = copy_switch(fn, id, cases, count / 2, otherwise);
    IrBlockId high = copy_switch(fn, id, cases + count / 2, count - count / 2, otherwise);
    reopen_block(fn, id);
    IrValue args[] = {end.args[0], ir_const(fn, IR_I32, cases[count / 2].key)};
    ir_append(fn, id, (IrInst){.op = IR_BRANCH, .variant = IR_LT, .arg_count = 2, .args = args});
    ir_add_edge(fn, id, low);
    ir_add_edge(fn, id, high);
}

static void merge_returns(IrFunction *fn) {
    IrTypes results = fn->symbol.results;
    IrBuilder b = {.fn = fn, .block = ir_block_new(fn)};
    IrValue *phis = ARENA_ARRAY(fn->arena, IrValue, results.count);
    for (uint32_t i = 0; i < results.count; i++) {
        phis[i] = ir_phi_new(fn, b.block, results.items[i]);
    }
    for (IrBlockId id = 0; id < b.block; id++) {
        if (ir_block(fn, id)->insts.count && ir_terminator(fn, id)->op == IR_RETURN) {
            const IrValue *values = ir_terminator(fn, id)->args;
            reopen_block(fn, id);
            ir_append_jump(fn, id, b.block);
            for (uint32_t i = 0; i < results.count; i++) {
                ir_inst(fn, phis[i])->args[ir_block(fn, b.block)->preds.count - 1] = values[i];
            }
        }
    }
    ir_return(&b, phis);
}

void return_through_phis(IrFunction *fn) {
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        if (!ir_block(fn, id)->insts.count || ir_terminator(fn, id)->op != IR_RETURN) {
            continue;
        }
        IR_EACH_ARG(result, ir_terminator(fn, id)) {
            if (ir_inst(fn, *result)->block != id) {
                IrValue phi = ir_phi_new(fn, id, ir_type(fn, *result));
                IR_EACH_ARG(arg, ir_inst(fn, phi)) {
                    *arg = *result;
                }
                *result = phi;
            }
        }
    }
}

void make_divisible(IrFunction *fn, uint32_t limit, uint32_t switch_limit) {
    const uint32_t *uses = ir_count_uses(fn, fn->arena);
    for (IrBlockId id = fn->blocks.count; id-- > 0;) {
        cut_block(fn, uses, id, limit / PIECES_PER_METHOD);
    }
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        const IrInst *end = ir_block(fn, id)->insts.count ? ir_terminator(fn, id) : NULL;
        if (end && end->op == IR_SWITCH && end->cases->count > 4 &&
            end->cases->count * BYTES_PER_CASE > switch_limit * 2 / 3) {
            halve_switch(fn, id);
        }
    }
    merge_returns(fn);
    ir_remove_unreachable(fn);
}
