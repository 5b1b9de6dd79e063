// Guest registers as variables.
#include "translate/lifter.h"

#include <string.h>

enum { FP_PAIRS = 32 };

void lifter_start(Lifter *l, Arena *arena, IrSymbol symbol, bool uses_fp) {
    IrFunction *fn = ir_function_new(arena, symbol);
    fn->constant_memory = (IrConstantMemory){guest_read_constant, l->guest};
    fn->big_endian = l->guest->image.big_endian;
    l->b = (IrBuilder){.fn = fn};
    l->first_index_variable = VAR_SLOTS + l->function->slots.count;
    uint32_t count = l->first_index_variable + l->table_loads.count;
    l->first_fp_variable = uses_fp ? count : 0;
    uint8_t *types = arena_alloc(arena, count + FP_PAIRS * VIEW_COUNT, 1);
    memset(types, IR_I32, count + FP_PAIRS * VIEW_COUNT);
    types[VAR_ACCUMULATOR] = IR_I64;
    for (uint32_t pair = 0; pair < FP_PAIRS && uses_fp; pair++, count += VIEW_COUNT) {
        types[count + VIEW_SINGLE] = IR_F32;
        types[count + VIEW_DOUBLE] = IR_F64;
    }
    l->vars = (IrVariables){.fn = fn, .types = types, .count = count};
}

IrValue read_reg(Lifter *l, unsigned reg) {
    return reg == MIPS_REG_ZERO ? ir_i32(&l->b, 0) : ir_read(&l->vars, l->b.block, reg);
}

void write_reg(Lifter *l, unsigned reg, IrValue value) {
    ir_write(&l->vars, l->b.block, reg, value);
    if (reg == REG_LO || reg == REG_HI) {
        ir_write(&l->vars, l->b.block, VAR_ACCUMULATOR, ir_pair(&l->b, read_reg(l, REG_LO), read_reg(l, REG_HI)));
    }
}

IrValue read_accumulator(Lifter *l) { return read_reg(l, VAR_ACCUMULATOR); }

void write_accumulator(Lifter *l, IrValue value) {
    ir_write(&l->vars, l->b.block, VAR_ACCUMULATOR, value);
    ir_write(&l->vars, l->b.block, REG_LO, ir_unary(&l->b, IR_LOW, IR_I32, value));
    ir_write(&l->vars, l->b.block, REG_HI, ir_unary(&l->b, IR_HIGH, IR_I32, value));
}

static IrValue cast(Lifter *l, IrType type, IrValue value) {
    return ir_type(l->b.fn, value) == type ? value : ir_unary(&l->b, IR_BITCAST, type, value);
}

static uint32_t views_of(const Lifter *l, unsigned reg) {
    return l->first_fp_variable + (reg - REG_FP_WORDS) / 2 * VIEW_COUNT;
}

IrValue read_as(Lifter *l, unsigned reg, IrType type) {
    if (reg < REG_FP_WORDS) {
        return read_reg(l, reg);
    }
    if (!l->first_fp_variable) {
        return ir_undef(l->b.fn, type);
    }
    unsigned view = ir_is_wide(type) ? VIEW_DOUBLE : reg & 1 ? VIEW_HIGH : type == IR_F32 ? VIEW_SINGLE : VIEW_LOW;
    return cast(l, type, read_reg(l, views_of(l, reg) + view));
}

static void write_fp(Lifter *l, unsigned reg, IrValue value) {
    uint32_t views = views_of(l, reg);
    if (ir_is_wide(ir_type(l->b.fn, value))) {
        IrValue bits = cast(l, IR_I64, value);
        write_reg(l, views + VIEW_LOW, ir_unary(&l->b, IR_LOW, IR_I32, bits));
        write_reg(l, views + VIEW_HIGH, ir_unary(&l->b, IR_HIGH, IR_I32, bits));
        write_reg(l, views + VIEW_DOUBLE, cast(l, IR_F64, value));
    } else {
        write_reg(l, views + (reg & 1 ? VIEW_HIGH : VIEW_LOW), cast(l, IR_I32, value));
        IrValue bits = ir_pair(&l->b, read_reg(l, views + VIEW_LOW), read_reg(l, views + VIEW_HIGH));
        write_reg(l, views + VIEW_DOUBLE, cast(l, IR_F64, bits));
    }
    if (!(reg & 1) || ir_is_wide(ir_type(l->b.fn, value))) {
        write_reg(l, views + VIEW_SINGLE, cast(l, IR_F32, read_reg(l, views + VIEW_LOW)));
    }
}

void write_as(Lifter *l, unsigned reg, IrValue value) {
    if (reg < REG_FP_WORDS) {
        write_reg(l, reg, value);
    } else if (l->first_fp_variable) {
        write_fp(l, reg, value);
    }
}
