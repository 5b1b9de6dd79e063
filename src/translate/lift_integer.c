// Integer instructions, traps included.
#include "translate/lifter.h"

enum { TRAP_OVERFLOW = 6, CACHE_LINE_STEP = 32, HWR_SYNCI_STEP = 1, HWR_LAST_COUNTER = 3 };

// Where the operands are.
typedef enum { FROM_RT = 1, FROM_SIGNED, FROM_UNSIGNED, SHIFT_BY_SA, SHIFT_BY_RS } Form;

typedef struct {
    uint8_t operation; // an IrOp, or for a comparison or trap an IrCondition
    uint8_t form;
} Meaning;

static const Meaning plain[MIPS_OP_COUNT] = {
    [MIPS_ADDU] = {IR_ADD, FROM_RT},     [MIPS_ADDIU] = {IR_ADD, FROM_SIGNED},  [MIPS_ADD] = {IR_ADD, FROM_RT},
    [MIPS_ADDI] = {IR_ADD, FROM_SIGNED}, [MIPS_SUBU] = {IR_SUB, FROM_RT},       [MIPS_SUB] = {IR_SUB, FROM_RT},
    [MIPS_AND] = {IR_AND, FROM_RT},      [MIPS_ANDI] = {IR_AND, FROM_UNSIGNED}, [MIPS_OR] = {IR_OR, FROM_RT},
    [MIPS_ORI] = {IR_OR, FROM_UNSIGNED}, [MIPS_XOR] = {IR_XOR, FROM_RT},        [MIPS_XORI] = {IR_XOR, FROM_UNSIGNED},
    [MIPS_MUL] = {IR_MUL, FROM_RT},      [MIPS_SLL] = {IR_SHL, SHIFT_BY_SA},    [MIPS_SLLV] = {IR_SHL, SHIFT_BY_RS},
    [MIPS_SRL] = {IR_SHR, SHIFT_BY_SA},  [MIPS_SRLV] = {IR_SHR, SHIFT_BY_RS},   [MIPS_SRA] = {IR_SAR, SHIFT_BY_SA},
    [MIPS_SRAV] = {IR_SAR, SHIFT_BY_RS}, [MIPS_ROTR] = {IR_ROTR, SHIFT_BY_SA},  [MIPS_ROTRV] = {IR_ROTR, SHIFT_BY_RS},
};

static const Meaning tests[MIPS_OP_COUNT] = {
    [MIPS_SLT] = {IR_LT, FROM_RT},        [MIPS_SLTI] = {IR_LT, FROM_SIGNED},   [MIPS_SLTU] = {IR_ULT, FROM_RT},
    [MIPS_SLTIU] = {IR_ULT, FROM_SIGNED}, [MIPS_TEQ] = {IR_EQ, FROM_RT},        [MIPS_TEQI] = {IR_EQ, FROM_SIGNED},
    [MIPS_TNE] = {IR_NE, FROM_RT},        [MIPS_TNEI] = {IR_NE, FROM_SIGNED},   [MIPS_TLT] = {IR_LT, FROM_RT},
    [MIPS_TLTI] = {IR_LT, FROM_SIGNED},   [MIPS_TGE] = {IR_GE, FROM_RT},        [MIPS_TGEI] = {IR_GE, FROM_SIGNED},
    [MIPS_TLTU] = {IR_ULT, FROM_RT},      [MIPS_TLTIU] = {IR_ULT, FROM_SIGNED}, [MIPS_TGEU] = {IR_UGE, FROM_RT},
    [MIPS_TGEIU] = {IR_UGE, FROM_SIGNED},
};

static IrValue rs(Lifter *l, const Step *step) { return read_reg(l, mips_rs(step->word)); }

static IrValue rt(Lifter *l, const Step *step) { return read_reg(l, mips_rt(step->word)); }

static IrValue right_operand(Lifter *l, const Step *step, Form form) {
    switch (form) {
    case FROM_SIGNED: return ir_i32(&l->b, mips_simm(step->word));
    case FROM_UNSIGNED: return ir_i32(&l->b, mips_uimm(step->word));
    case SHIFT_BY_SA: return ir_i32(&l->b, mips_sa(step->word));
    case SHIFT_BY_RS: return rs(l, step);
    default: return rt(l, step);
    }
}

static IrValue lift_plain(Lifter *l, const Step *step) {
    IrBuilder *b = &l->b;
    IrOp op = plain[step->op].operation;
    Form form = plain[step->op].form;
    IrValue x = form >= SHIFT_BY_SA ? rt(l, step) : rs(l, step);
    IrValue y = right_operand(l, step, form);
    IrValue result = ir_binary(b, op, x, y);
    if (mips_flags(step->op) & MIPS_MAY_TRAP) {
        // The sign of the result differs from x's, where y's sign should have kept it.
        IrValue unlike_x = ir_binary(b, IR_XOR, x, result);
        IrValue overflow = ir_binary(b, IR_AND, unlike_x, ir_binary(b, IR_XOR, y, op == IR_ADD ? result : x));
        lift_fault_if(l, ir_compare(b, IR_LT, overflow, ir_i32(b, 0)), FAULT_TRAP, TRAP_OVERFLOW);
    }
    return result;
}

static IrValue lift_test(Lifter *l, const Step *step) {
    Form form = tests[step->op].form;
    IrValue x = rs(l, step);
    IrValue test = ir_compare(&l->b, tests[step->op].operation, x, right_operand(l, step, form));
    if (mips_flags(step->op) & MIPS_MAY_TRAP) {
        lift_fault_if(l, test, FAULT_TRAP, form == FROM_RT ? mips_trap_code(step->word) : 0);
    }
    return test;
}

static IrValue wide_product(Lifter *l, const Step *step, IrOp extend) {
    IrValue x = ir_unary(&l->b, extend, IR_I64, rs(l, step));
    return ir_binary(&l->b, IR_MUL, x, ir_unary(&l->b, extend, IR_I64, rt(l, step)));
}

static void accumulate(Lifter *l, const Step *step, IrOp op, IrOp extend) {
    IrValue product = wide_product(l, step, extend);
    write_accumulator(l, ir_binary(&l->b, op, read_accumulator(l), product));
}

// The trap that compilers put straight after a division, for a zero divisor.
static const Step *zero_check_after(const Lifter *l, const Step *step) {
    const Step *next = step + 1;
    bool checks = next < l->block->steps + l->block->step_count && next->op == MIPS_TEQ &&
                  mips_rs(next->word) == mips_rt(step->word) && mips_rt(next->word) == MIPS_REG_ZERO;
    return checks ? next : NULL;
}

// Division by zero doesn't trap by itself, and gives what qemu gives.
static void divide(Lifter *l, const Step *step, IrOp quotient, IrOp remainder) {
    IrValue x = rs(l, step);
    IrValue y = rt(l, step);
    const Step *check = zero_check_after(l, step);
    if (check) {
        lift_test(l, check);
    } else {
        y = ir_select(&l->b, y, y, ir_i32(&l->b, 1));
    }
    IrValue low = ir_binary(&l->b, quotient, x, y);
    write_accumulator(l, ir_pair(&l->b, low, ir_binary(&l->b, remainder, x, y)));
}

static bool lift_accumulator(Lifter *l, const Step *step) {
    switch (step->op) {
    case MIPS_MULT: write_accumulator(l, wide_product(l, step, IR_SEXT)); break;
    case MIPS_MULTU: write_accumulator(l, wide_product(l, step, IR_ZEXT)); break;
    case MIPS_MADD: accumulate(l, step, IR_ADD, IR_SEXT); break;
    case MIPS_MADDU: accumulate(l, step, IR_ADD, IR_ZEXT); break;
    case MIPS_MSUB: accumulate(l, step, IR_SUB, IR_SEXT); break;
    case MIPS_MSUBU: accumulate(l, step, IR_SUB, IR_ZEXT); break;
    case MIPS_DIV: divide(l, step, IR_DIV, IR_REM); break;
    case MIPS_DIVU: divide(l, step, IR_UDIV, IR_UREM); break;
    case MIPS_MTHI: write_reg(l, REG_HI, rs(l, step)); break;
    case MIPS_MTLO: write_reg(l, REG_LO, rs(l, step)); break;
    default: return false;
    }
    return true;
}

static int64_t low_bits(int size) { return size > 0 ? ((int64_t)1 << size) - 1 : 0; }

static IrValue insert_bits(Lifter *l, const Step *step) {
    IrBuilder *b = &l->b;
    unsigned position = mips_sa(step->word);
    int64_t mask = low_bits(mips_ins_size(step->word)) << position;
    IrValue field = ir_immediate(b, IR_AND, ir_immediate(b, IR_SHL, rs(l, step), position), mask);
    return ir_binary(b, IR_OR, ir_immediate(b, IR_AND, rt(l, step), ~mask), field);
}

static IrValue read_hardware_register(Lifter *l, const Step *step) {
    unsigned number = mips_rd(step->word);
    if (number == MIPS_HWR_USER_LOCAL) {
        return ir_get(&l->b, &runtime.thread_pointer);
    }
    lift_fault_if(l, ir_i32(&l->b, number > HWR_LAST_COUNTER), FAULT_INSTRUCTION, step->word);
    return ir_i32(&l->b, number == HWR_SYNCI_STEP ? CACHE_LINE_STEP : number == HWR_LAST_COUNTER);
}

static IrValue move_if(Lifter *l, const Step *step, unsigned tested, bool if_set) {
    IrValue test = read_reg(l, tested);
    IrValue moved = rs(l, step);
    IrValue old = read_reg(l, mips_rd(step->word));
    return ir_select(&l->b, test, if_set ? moved : old, if_set ? old : moved);
}

static IrValue lift_result(Lifter *l, const Step *step) {
    IrBuilder *b = &l->b;
    uint32_t word = step->word;
    IrValue x = IR_NONE;
    switch (step->op) {
    case MIPS_LUI: return ir_i32(b, mips_uimm(word) << 16);
    case MIPS_NOR: x = rs(l, step); return ir_immediate(b, IR_XOR, ir_binary(b, IR_OR, x, rt(l, step)), -1);
    case MIPS_MFHI: return read_reg(l, REG_HI);
    case MIPS_MFLO: return read_reg(l, REG_LO);
    case MIPS_MOVN:
    case MIPS_MOVZ: return move_if(l, step, mips_rt(word), step->op == MIPS_MOVN);
    case MIPS_MOVT:
    case MIPS_MOVF: return move_if(l, step, REG_CC0 + mips_tested_cc(word), step->op == MIPS_MOVT);
    case MIPS_CLZ: return ir_unary(b, IR_CLZ, IR_I32, rs(l, step));
    case MIPS_CLO: return ir_unary(b, IR_CLZ, IR_I32, ir_immediate(b, IR_XOR, rs(l, step), -1));
    case MIPS_EXT:
        x = ir_immediate(b, IR_SHR, rs(l, step), mips_sa(word));
        return ir_immediate(b, IR_AND, x, low_bits(mips_ext_size(word)));
    case MIPS_INS: return insert_bits(l, step);
    case MIPS_WSBH: return ir_immediate(b, IR_ROTR, ir_unary(b, IR_BSWAP, IR_I32, rt(l, step)), 16);
    case MIPS_SEB: return ir_unary(b, IR_SEXT8, IR_I32, rt(l, step));
    case MIPS_SEH: return ir_unary(b, IR_SEXT16, IR_I32, rt(l, step));
    case MIPS_RDHWR: return read_hardware_register(l, step);
    default: return plain[step->op].form ? lift_plain(l, step) : tests[step->op].form ? lift_test(l, step) : IR_NONE;
    }
}

bool lift_integer(Lifter *l, const Step *step) {
    bool was_lifted = step > l->block->steps && (step[-1].op == MIPS_DIV || step[-1].op == MIPS_DIVU) &&
                      zero_check_after(l, step - 1);
    if (was_lifted) {
        return true;
    }
    IrValue result = lift_result(l, step);
    MipsFlags flags = mips_flags(step->op);
    if (result && (flags & (MIPS_WRITES_RD | MIPS_WRITES_RT))) {
        write_reg(l, flags & MIPS_WRITES_RD ? mips_rd(step->word) : mips_rt(step->word), result);
    }
    return result || lift_accumulator(l, step);
}
