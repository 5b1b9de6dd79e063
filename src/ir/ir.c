#include "ir/ir.h"

#include <assert.h>

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define X(name, text, flags, typing) {text, flags, typing},
    IR_OPS(X)
#undef X
};

IrFunction *ir_function_new(Arena *arena, IrSymbol symbol) {
    IrFunction *fn = ARENA_NEW(arena, IrFunction);
    fn->arena = arena;
    fn->symbol = symbol;
    VEC_RESERVE(arena, &fn->insts, 64);
    ir_value_new(fn, (IrInst){.op = IR_UNDEF}); // takes the id IR_NONE
    ir_block_new(fn);
    return fn;
}

static U32Vec copy_ids(Arena *arena, U32Vec ids) {
    return (U32Vec){ids.count ? arena_copy(arena, ids.items, ids.count * sizeof(uint32_t)) : NULL, ids.count,
                    ids.count};
}

static void copy_value(IrFunction *to, IrInst inst) {
    if (inst.op == IR_SWITCH) {
        const IrCases *cases = inst.cases;
        inst.cases = ARENA_NEW(to->arena, IrCases);
        VEC_EACH(entry, cases) {
            VEC_PUSH(to->arena, inst.cases, *entry);
        }
    } else if (inst.op == IR_PHI) {
        inst.number = 0; // the room in its arguments
    } else if (inst.op == IR_CONST) {
        int_map_put(to->arena, &to->constants[inst.type], (uint64_t)inst.number, to->insts.count);
    } else if (inst.op == IR_UNDEF) {
        to->undefs[inst.type] = to->insts.count;
    }
    ir_value_new(to, inst);
}

IrFunction *ir_function_copy(Arena *arena, const IrFunction *fn) {
    IrFunction *copy = ARENA_NEW(arena, IrFunction);
    *copy = (IrFunction){
        .arena = arena, .symbol = fn->symbol, .constant_memory = fn->constant_memory, .big_endian = fn->big_endian};
    VEC_EACH(frame, &fn->frames) {
        VEC_PUSH(arena, &copy->frames, *frame);
    }
    VEC_EACH(inst, &fn->insts) {
        copy_value(copy, *inst);
    }
    VEC_EACH(block, &fn->blocks) {
        IrBlock made = {copy_ids(arena, block->phis), copy_ids(arena, block->insts), copy_ids(arena, block->preds),
                        copy_ids(arena, block->succs), block->frequency};
        VEC_PUSH(arena, &copy->blocks, made);
    }
    return copy;
}

IrBlockId ir_block_new(IrFunction *fn) {
    VEC_PUSH(fn->arena, &fn->blocks, (IrBlock){0});
    return fn->blocks.count - 1;
}

IrValue ir_value_new(IrFunction *fn, IrInst inst) {
    inst.args = inst.arg_count ? arena_copy(fn->arena, inst.args, inst.arg_count * sizeof(IrValue)) : NULL;
    VEC_PUSH(fn->arena, &fn->insts, inst);
    return fn->insts.count - 1;
}

IrValue ir_append(IrFunction *fn, IrBlockId block, IrInst inst) {
    inst.block = block;
    IrValue value = ir_value_new(fn, inst);
    VEC_PUSH(fn->arena, &ir_block(fn, block)->insts, value);
    return value;
}

IrValue ir_phi_new(IrFunction *fn, IrBlockId block, IrType type) {
    IrValue phi = ir_value_new(fn, (IrInst){.op = IR_PHI, .type = type, .block = block});
    IrInst *inst = ir_inst(fn, phi);
    inst->arg_count = ir_block(fn, block)->preds.count;
    inst->args = ARENA_ARRAY(fn->arena, IrValue, inst->arg_count);
    VEC_PUSH(fn->arena, &ir_block(fn, block)->phis, phi);
    return phi;
}

IrValue ir_const(IrFunction *fn, IrType type, int64_t bits) {
    int64_t number = ir_is_wide(type) ? bits : (int32_t)bits;
    IrValue value = int_map_get(&fn->constants[type], (uint64_t)number);
    if (value == MAP_ABSENT) {
        value = ir_value_new(fn, (IrInst){.op = IR_CONST, .type = type, .block = IR_NO_BLOCK, .number = number});
        int_map_put(fn->arena, &fn->constants[type], (uint64_t)number, value);
    }
    return value;
}

IrValue ir_undef(IrFunction *fn, IrType type) {
    if (!fn->undefs[type]) {
        fn->undefs[type] = ir_value_new(fn, (IrInst){.op = IR_UNDEF, .type = type, .block = IR_NO_BLOCK});
    }
    return fn->undefs[type];
}

void ir_replace(IrFunction *fn, IrValue old, IrValue replacement) {
    assert(old != replacement && ir_type(fn, old) == ir_type(fn, replacement));
    IrInst *inst = ir_inst(fn, old);
    *inst = (IrInst){.op = IR_ALIAS, .type = inst->type, .block = IR_NO_BLOCK, .number = replacement};
}

static void drop_aliases_in(IrFunction *fn, U32Vec *values) {
    uint32_t kept = 0;
    VEC_EACH(value, values) {
        IrInst *inst = ir_inst(fn, *value);
        if (inst->op != IR_ALIAS) {
            IR_EACH_ARG(arg, inst) {
                *arg = ir_resolve(fn, *arg);
            }
            values->items[kept++] = *value;
        }
    }
    values->count = kept;
}

void ir_drop_aliases(IrFunction *fn) {
    VEC_EACH(block, &fn->blocks) {
        drop_aliases_in(fn, &block->phis);
        drop_aliases_in(fn, &block->insts);
    }
}

static void count_uses_in(const IrFunction *fn, const U32Vec *values, uint32_t *uses) {
    VEC_EACH(value, values) {
        IR_EACH_ARG(arg, ir_inst(fn, *value)) {
            uses[*arg]++;
        }
    }
}

uint32_t *ir_count_uses(const IrFunction *fn, Arena *arena) {
    uint32_t *uses = ARENA_ARRAY(arena, uint32_t, fn->insts.count);
    VEC_EACH(block, &fn->blocks) {
        count_uses_in(fn, &block->phis, uses);
        count_uses_in(fn, &block->insts, uses);
    }
    return uses;
}

uint32_t ir_access_size(const IrFunction *fn, const IrInst *access) {
    if (access->variant != IR_FULL) {
        return access->variant == IR_S8 || access->variant == IR_U8 ? 1 : 2;
    }
    return ir_is_wide(access->op == IR_LOAD ? access->type : ir_type(fn, access->args[1])) ? 8 : 4;
}

IrCondition ir_condition_swapped(IrCondition condition) {
    static const IrCondition swapped[] = {IR_EQ, IR_NE, IR_GT, IR_LE, IR_LT, IR_GE, IR_UGT, IR_ULE, IR_ULT, IR_UGE};
    return swapped[condition];
}
